"""The time to judge a candidate, against a pytest and Hypothesis process and then `crosshair check`.

python -m bench.speed DATA_FILE [--candidates 20] [--only wrong|right] [--cold]
"""

import argparse
import multiprocessing
import os
import random
import subprocess
import sys
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import NamedTuple

from bench import baseline
from bench.cases import Case, load
from bench.machine import Cost, timed
from bench.output import log, print_table
from specc.findings import errors_in
from specc.gate.checks.static import check_rules, check_types
from specc.gate.gate import Gate
from specc.gate.results import Candidate, Report, Verdict
from specc.project.settings import Settings


class TimedProgram(NamedTuple):
    """A program, and the task that it is for."""

    case: Case
    code: str


class Row(NamedTuple):
    """What some candidates cost each side in all."""

    name: str
    size: int
    specc_is_right: int
    baseline_is_right: int
    specc: Cost
    baseline: Cost
    is_headline: bool = False
    """Whether both sides reached the same verdicts, so that the ratio compares the same work."""

    def cells(self) -> list[object]:
        cells: list[object] = [self.name, self.specc_is_right, self.baseline_is_right]
        for ours, theirs in zip(self.specc, self.baseline, strict=True):
            cells += [f"{ours / self.size:.2f} s", f"{theirs / self.size:.2f} s", f"{theirs / ours:.1f}"]
        return cells

    def headline(self) -> str:
        clock, cpu = self.baseline.clock / self.specc.clock, self.baseline.cpu / self.specc.cpu
        return f"On {self.name}, specc is {clock:.1f} times as fast as the baseline ({cpu:.1f} in CPU time)."


def chosen(cases: Sequence[Case], label: str, count: int) -> list[TimedProgram]:
    """One program from each of some tasks, at random. Each passes `static`, so none is a cheap catch."""
    shuffled = random.Random(0).sample
    found: list[TimedProgram] = []
    for case in shuffled(cases, len(cases)):
        if len(found) == count:
            break
        spec, programs = case.spec(), getattr(case, label)
        for program in shuffled(programs, len(programs)):
            if not errors_in(check_rules(spec, program.code)) and not errors_in(
                check_types(spec, program.code)
            ):
                found.append(TimedProgram(case, program.code))
                break
    return found


def in_one_process(folder: Path, candidates: Sequence[TimedProgram]) -> list[tuple[Report, Cost]]:
    """The whole gate on one candidate after another, as in a build, from a new interpreter."""
    parsed = [Candidate(each.case.spec(), each.code) for each in candidates]
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(_judged, folder, parsed).result()


def _judged(folder: Path, parsed: Sequence[Candidate]) -> list[tuple[Report, Cost]]:
    with Gate(Settings(folder)) as gate:
        gate.warm([])
        return [timed(gate.judge, candidate) for candidate in parsed]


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


def rows(folder: Path, label: str, candidates: Sequence[TimedProgram], cold: bool) -> Iterator[Row]:
    """A row for all candidates, then one for those on which both sides give the expected verdict.

    specc's whole start-up time is counted in each row.
    """
    expected: Verdict = "rejected" if label == "wrong" else "accepted"
    judged, whole = timed(in_one_process, folder, candidates)
    theirs = []
    for each, (report, cost) in zip(candidates, judged, strict=True):
        limits = budgets(Settings(folder), report)
        theirs.append(timed(baseline.check, folder, each.case.spec(), each.code, *limits))
        log(each.case.task, label, report.verdict, limits, cost, *theirs[-1])
    everyone = range(len(candidates))
    agreed = [index for index in everyone if theirs[index][0].ending == judged[index][0].verdict == expected]

    def row(name: str, indices: Sequence[int], ours: Cost) -> Row:
        return Row(
            name,
            size=len(indices),
            specc_is_right=sum(judged[index][0].verdict == expected for index in indices),
            baseline_is_right=sum(theirs[index][0].ending == expected for index in indices),
            specc=ours,
            baseline=_total(theirs[index][1] for index in indices),
        )

    yield row(f"{len(candidates)} {label}", everyone, whole)
    if agreed:
        # The first candidate waits for the start-up, so its cost is never taken off.
        others = _total(judged[index][1] for index in everyone[1:] if index not in agreed)
        ours = Cost(whole.clock - others.clock, whole.cpu - others.cpu)
        yield row(f"the {len(agreed)} {expected} by both", agreed, ours)._replace(is_headline=True)
    if agreed and cold:
        ours = timed(in_a_process_each, folder, [candidates[index] for index in agreed])[1]
        yield row("the same, with a `specc verify` each", agreed, ours)


def _total(costs: Iterable[Cost]) -> Cost:
    return Cost(*map(sum, zip(Cost(0, 0), *costs, strict=True)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", type=Path, metavar="DATA_FILE")
    parser.add_argument("--candidates", type=int, default=20, help="wrong ones, and as many right ones")
    parser.add_argument("--only", choices=("wrong", "right"))
    parser.add_argument("--cold", action="store_true", help="also start specc anew for each candidate")
    args = parser.parse_args()
    cases = load(args.file)
    measured: list[Row] = []
    with tempfile.TemporaryDirectory() as name:
        baseline.warm(Path(name))
        for label in [args.only] if args.only else ["wrong", "right"]:
            measured += rows(Path(name), label, chosen(cases, label, args.candidates), args.cold)
    heading = ["Candidates", "specc is right", "Baseline is right", "specc", "Baseline", "Ratio"]
    print_table([*heading, "specc, CPU", "Baseline, CPU", "Ratio"], [row.cells() for row in measured])
    print(f"\nPer candidate, on {os.cpu_count()} cores, at a load of {os.getloadavg()[1]:.1f}.")
    for row in measured:
        if row.is_headline:
            print(row.headline())


if __name__ == "__main__":
    main()
