"""The time to judge a candidate, against a pytest and Hypothesis process and then `crosshair check`.

python -m bench.speed DATA_FILE [--candidates 20] [--only wrong|right] [--cold]
"""

import argparse
import contextlib
import multiprocessing
import os
import random
import resource
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import NamedTuple, TypeVar

from bench import baseline
from bench.cases import Case, load
from specc.gate.checks.static import check_static
from specc.gate.gate import Gate
from specc.gate.results import Candidate, Report, Verdict
from specc.project.settings import Settings

T = TypeVar("T")


class TimedProgram(NamedTuple):
    """A program, and the task that it is for."""

    case: Case
    code: str


class Cost(NamedTuple):
    """Seconds on the clock, and of CPU time in all processes."""

    clock: float
    cpu: float


def chosen(cases: Sequence[Case], label: str, count: int) -> list[TimedProgram]:
    """One program from each of some tasks, at random. Each passes `static`, so none is a cheap catch."""
    shuffled = random.Random(0).sample
    found: list[TimedProgram] = []
    for case in shuffled(cases, len(cases)):
        programs = getattr(case, label)
        for program in shuffled(programs, len(programs)) if len(found) < count else ():
            if all(finding.severity != "error" for finding in check_static(case.spec(), program.code)):
                found.append(TimedProgram(case, program.code))
                break
    return found


def timed(function: Callable[..., T], *arguments: object) -> tuple[T, Cost]:
    """What a function returns, and what it costs."""
    start, result, end = _now(), function(*arguments), _now()
    return result, Cost(end.clock - start.clock, end.cpu - start.cpu)


def _now() -> Cost:
    """The CPU time is that of this process, of its ended children, and of those of its living children."""
    cpu = time.process_time() + sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    for path in Path("/proc").glob("[0-9]*/stat"):
        with contextlib.suppress(OSError):
            fields = path.read_text().rpartition(")")[2].split()
            if int(fields[1]) == os.getpid():
                cpu += (int(fields[13]) + int(fields[14])) / os.sysconf("SC_CLK_TCK")
    return Cost(time.perf_counter(), cpu)


def in_one_process(folder: Path, candidates: Sequence[TimedProgram]) -> list[tuple[Report, Cost]]:
    """The whole gate on one candidate after another, as in a build, from a new interpreter."""
    subjects = [Candidate(each.case.spec(), each.code) for each in candidates]
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(_judged, folder, subjects).result()


def _judged(folder: Path, subjects: Sequence[Candidate]) -> list[tuple[Report, Cost]]:
    with Gate(Settings(folder)) as gate:
        gate.warm([])
        return [timed(gate.judge, subject) for subject in subjects]


def in_a_process_each(folder: Path, candidates: Sequence[TimedProgram]) -> None:
    """`specc verify`, which also tries the spec for faults."""
    for each in candidates:
        (folder / "task.yaml").write_text(each.case.text, "utf-8")
        (folder / "given.py").write_text(each.code, "utf-8")
        command = [sys.executable, "-m", "specc", "verify", "task.yaml", "given.py"]
        ran = subprocess.run(command, cwd=folder, capture_output=True, text=True)
        if ran.returncode > 1:
            raise RuntimeError(ran.stdout + ran.stderr)


def budgets(settings: Settings, report: Report) -> tuple[int, int]:
    """As many inputs and paths as specc counted, or as it was allowed where it stopped at a failure."""
    if report.verdict != "accepted":
        return settings.inputs, settings.paths
    results = {result.check: result for result in report.by_check()}
    paths = results["symbolic"]
    return results["properties"].count, paths.count + paths.dropped + paths.expensive


def rows(folder: Path, label: str, candidates: Sequence[TimedProgram], cold: bool) -> Iterator[str]:
    """All candidates, then those on which both give the due verdict. Each row bears all the start-up."""
    due: Verdict = "rejected" if label == "wrong" else "accepted"
    judged, whole = timed(in_one_process, folder, candidates)
    theirs = []
    for each, (report, cost) in zip(candidates, judged, strict=True):
        limits = budgets(Settings(folder), report)
        theirs.append(timed(baseline.check, folder, each.case.spec(), each.code, *limits))
        print(each.case.task, label, report.verdict, limits, cost, *theirs[-1], file=sys.stderr)
    everyone = range(len(candidates))
    agreed = [index for index in everyone if theirs[index][0].ending == judged[index][0].verdict == due]

    def row(name: str, indices: Sequence[int], ours: Cost) -> str:
        verdicts = (
            [judged[index][0].verdict for index in indices],
            [theirs[index][0].ending for index in indices],
        )
        times = _compared(ours, _total(theirs[index][1] for index in indices), len(indices))
        return f"| {name} | {verdicts[0].count(due)} | {verdicts[1].count(due)} | {times} |"

    yield row(f"{len(candidates)} {label}", everyone, whole)
    if agreed:
        # The first candidate waits for the start-up, so its cost is never taken off.
        others = _total(judged[index][1] for index in everyone[1:] if index not in agreed)
        ours = Cost(whole.clock - others.clock, whole.cpu - others.cpu)
        yield row(f"the {len(agreed)} {due} by both", agreed, ours)
    if agreed and cold:
        ours = timed(in_a_process_each, folder, [candidates[index] for index in agreed])[1]
        yield row("the same, with a `specc verify` each", agreed, ours)


def _total(costs: Iterable[Cost]) -> Cost:
    return Cost(*map(sum, zip(Cost(0, 0), *costs, strict=True)))


def _compared(ours: Cost, theirs: Cost, count: int) -> str:
    pairs = zip(ours, theirs, strict=True)
    return " | ".join(
        f"{one / count:.2f} s | {other / count:.2f} s | {other / one:.1f}" for one, other in pairs
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", type=Path, metavar="DATA_FILE")
    parser.add_argument("--candidates", type=int, default=20, help="wrong ones, and as many right ones")
    parser.add_argument("--only", choices=("wrong", "right"))
    parser.add_argument("--cold", action="store_true", help="also start specc anew for each candidate")
    args = parser.parse_args()
    cases = load(args.file)
    print("| Candidates | specc is right | Baseline is right | specc | Baseline | Ratio ", end="")
    print("| specc, CPU | Baseline, CPU | Ratio |", "|---" * 9 + "|", sep="\n")
    with tempfile.TemporaryDirectory() as name:
        baseline.warm(Path(name))
        for label in [args.only] if args.only else ["wrong", "right"]:
            for row in rows(Path(name), label, chosen(cases, label, args.candidates), args.cold):
                print(row, flush=True)
    print(f"\nPer candidate, on {os.cpu_count()} cores, at a load of {os.getloadavg()[1]:.1f}.")


if __name__ == "__main__":
    main()
