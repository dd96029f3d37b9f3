"""How often `specc refine` asks a question that exposes a wrong program, which its ordinary spec accepts.

    python -m bench.questions DATA [--half first|second] [--accepted FILE] [--parts wrong,random,right,cost]

The reference plays the author. A question exposes a program if its call, run again in plain Python, breaks
the task's `oracle`. The tasks are split into two halves under a fixed seed.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from random import Random
from statistics import mean, median

from bench import random_calls
from bench.cases import Case, Program, load
from bench.catches import verify
from bench.output import log, print_table
from bench.replay import Replay, replaying
from bench.scorer import importable
from specc.gate.gate import Gate
from specc.gate.results import Candidate
from specc.progress import Progress
from specc.project.settings import Settings
from specc.review.questions.finder import module_questions
from specc.review.questions.results import ModuleQuestions
from specc.review.questions.run import DEFAULT_QUESTIONS
from specc.spec.unit_code import split

ASKED = {"other_models": 3, "one_model": 3, "none": 5}
"""For each source of opinions, how many of the first questions count."""
OPINIONS = 3
RANDOM_POOL = 500
COST_TASKS = 4


def halves(cases: Sequence[Case]) -> dict[str, list[Case]]:
    shuffled = Random(0).sample(list(cases), len(cases))
    return {"first": shuffled[: len(cases) // 2], "second": shuffled[len(cases) // 2 :]}


def accepted_programs(case: Case, cache: Path | None) -> list[Program]:
    """The wrong programs that pass the examples, the search and CrossHair."""
    known = json.loads(cache.read_text("utf-8")) if cache and cache.exists() else {}
    if case.task not in known:
        results = zip(case.wrong, verify(case, ["wrong"], "examples,properties,symbolic"), strict=True)
        known[case.task] = [program.id for program, result in results if result.verdict == "partial"]
        if cache:
            cache.write_text(json.dumps(known, indent=1), "utf-8")
    return [program for program in case.wrong if program.id in known[case.task]]


def opinions_on(case: Case, program: Program, source: str) -> list[Program]:
    """A seeded choice of recorded solutions, right or wrong, without the program itself."""
    recorded = {"other_models": case.other_models, "one_model": case.one_model, "none": ()}[source]
    others = [each for each in recorded if each.id != program.id and each.code != program.code]
    return Random(f"{case.task} {program.id}").sample(others, min(OPINIONS, len(others)))


def ask(gate: Gate, case: Case, program: Program, source: str, limit: int) -> ModuleQuestions:
    spec = case.spec()
    opinions = {each.id: split(spec, each.code) for each in opinions_on(case, program, source)}
    return module_questions(gate, Candidate(spec, program.code), opinions, limit, Progress())


def is_exposed(gate: Gate, replay: Replay, case: Case, program: Program, source: str) -> bool:
    """A call that `refine` reports as a bug in the code needs no question, and counts too."""
    found = ask(gate, case, program, source, ASKED[source])
    calls = [each.call for each in found.questions] + [each.call for each in found.findings if each.call]
    exposing = [replay(case.oracle(), program.code, call) for call in calls]
    marked = [f"{'*' if exposes else ''}{call}" for call, exposes in zip(calls, exposing, strict=True)]
    log(case.task, program.id, source, any(exposing), *marked, *(each.message for each in found.findings))
    return any(exposing)


def random_exposures(gate: Gate, replay: Replay, case: Case, programs: list[Program]) -> Iterator[list[bool]]:
    """For each program, whether each of five valid calls, drawn from those of a search, exposes it."""
    spec = case.spec()
    request = random_calls.CallsRequest(spec.functions[0].name, RANDOM_POOL)
    reply = gate.jobs(Candidate(spec, case.reference)).run(random_calls.VALID_CALLS, request)
    if not isinstance(reply, random_calls.CallsReply):
        raise SystemExit(f"no valid calls of {case.task}: {reply}")
    for program in programs:
        calls = Random(f"{case.task} {program.id}").choices(reply.calls, k=max(ASKED.values()))
        yield [replay(case.oracle(), program.code, call) for call in calls]


def print_exposures(gate: Gate, chosen: dict[str, list[Case]], args: argparse.Namespace) -> None:
    rows: dict[str, dict[str, list[bool]]] = defaultdict(lambda: {half: [] for half in chosen})
    with replaying() as replay:
        for half, case in ((half, case) for half, cases in chosen.items() for case in cases):
            programs = accepted_programs(case, args.accepted)
            for source in args.opinions if "wrong" in args.parts else ():
                exposed = (is_exposed(gate, replay, case, program, source) for program in programs)
                rows[f"{ASKED[source]} questions, opinions from {source}"][half] += exposed
            if programs and "random" in args.parts:
                for exposing in random_exposures(gate, replay, case, programs):
                    for count in sorted(set(ASKED.values())):
                        rows[f"{count} random valid calls"][half].append(any(exposing[:count]))
    table = []
    for name, by_half in rows.items():
        columns = [*by_half.values(), [each for column in by_half.values() for each in column]]
        table.append([name, *(f"{sum(column)} of {len(column)}" for column in columns)])
    print_table(["Exposed by", *(f"The {half} half" for half in chosen), "All"], table)


def print_right(gate: Gate, cases: Sequence[Case], sources: Sequence[str]) -> None:
    def row(source: str) -> list[object]:
        found = [
            ask(gate, case, Program("reference", case.reference), source, DEFAULT_QUESTIONS).questions
            for case in cases
        ]
        disagreements = [sum(each.reason == "disagreement" for each in asked) for asked in found]
        length = median(len(each.call) for asked in found for each in asked)
        return [source, f"{mean(map(len, found)):.1f}", f"{mean(disagreements):.1f}", length]

    heading = [f"Opinions on {len(cases)} references", "Mean questions", "Disagreements", "Median characters"]
    print_table(heading, map(row, sources))


def cpu_seconds(folder: str, *arguments: str) -> float:
    """The CPU time of one whole command. Exit code 1 only says that there are questions or gaps."""
    before = os.times()
    ran = subprocess.run(
        [sys.executable, "-m", "specc", *arguments], cwd=folder, capture_output=True, text=True
    )
    if ran.returncode > 1:
        raise SystemExit(ran.stdout + ran.stderr)
    after = os.times()
    return after.children_user + after.children_system - before.children_user - before.children_system


def cost_row(case: Case) -> list[object]:
    """`refine` with three files and `audit`, each against `adopt` of the reference."""
    others = opinions_on(case, Program("reference", case.reference), "other_models")
    against = {f"other_{index}.py": each.code for index, each in enumerate(others)}
    files = {"specs/task.yaml": case.text, "pyproject.toml": "[tool.specc]\n", "task.py": case.reference}
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "specs").mkdir()
        for name, text in (files | against).items():
            Path(folder, name).write_text(text, "utf-8")
        accept = cpu_seconds(folder, "adopt", "task", "task.py")
        if not Path(folder, "build/task.py").exists():
            return [case.task, "not adopted", "", ""]
        refine = cpu_seconds(folder, "refine", "--model=none", *(f"--against={name}" for name in against))
        audit = cpu_seconds(folder, "audit")
    return [case.task, f"{accept:.1f}", f"{refine / accept:.1f}", f"{audit / accept:.1f}"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--half", choices=("first", "second"))
    parser.add_argument("--accepted", type=Path, help="a JSON file that caches which programs are accepted")
    parser.add_argument("--parts", type=lambda text: text.split(","), default="wrong,random,right,cost")
    parser.add_argument("--opinions", type=lambda text: text.split(","), default=",".join(ASKED))
    args = parser.parse_args()
    chosen = {half: cases for half, cases in halves(load(args.data)).items() if args.half in (None, half)}
    cases = [case for each in chosen.values() for case in each]
    with (
        tempfile.TemporaryDirectory() as project,
        importable(random_calls),
        Gate(Settings(Path(project))) as gate,
    ):
        if {"wrong", "random"} & set(args.parts):
            print_exposures(gate, chosen, args)
        if "right" in args.parts:
            print_right(gate, cases, args.opinions)
    if "cost" in args.parts:
        heading = ["Task", "`adopt`, CPU seconds", "`refine`, times that", "`audit`, times that"]
        print_table(heading, map(cost_row, cases[:COST_TASKS]))


if __name__ == "__main__":
    main()
