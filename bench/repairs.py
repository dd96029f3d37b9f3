"""What the model-free repairs make of wrong programs, scored on inputs that specc never sees.

    python -m bench.repairs humaneval.jsonl.gz tasks.jsonl.gz [--every N] [--examples-only]

With `--examples-only`, a spec loses its postconditions and gains one example: the input that showed the
program to be wrong. That is where a search is likeliest to fit by luck.
"""

import argparse
import gzip
import inspect
import json
import sys
import tempfile
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path
from typing import Any

from bench.cases import Case, Program, load
from specc.emit.module import assemble
from specc.gate.gate import Gate
from specc.gate.results import Subject
from specc.project.settings import Settings
from specc.sandbox import Limits
from specc.spec.model import Code, Example, Spec
from specc.synth.repair.search import find_repair

MISSED, LEFT, REJECTED, RIGHT, WRONG, UNSCORED = OUTCOMES = (
    "Not rejected by the gate, so no repair was sought",
    "No repair found",
    "Repaired, and then not accepted",
    "Repaired, accepted, and right",
    "Repaired, accepted, and wrong",
    "Repaired, accepted, and out of time on the hidden inputs",
)


def score(payload, channel):
    """Send whether the code agrees with the task's solution on every input. No code of specc's has a part."""
    import copy
    import math

    def agrees(got, want):
        if isinstance(want, float) and isinstance(got, int | float):
            return math.isclose(got, want, rel_tol=1e-6, abs_tol=task["atol"] or 1e-6)
        if isinstance(want, list | tuple) and type(got) is type(want):
            return len(got) == len(want) and all(map(agrees, got, want))
        return got == want

    task, ours, theirs = payload["task"], {}, {}
    exec(payload["code"], ours)
    exec(task["prompt"] + task["canonical_solution"], theirs)
    for args in task["base_input"] + task["plus_input"]:
        want = theirs[task["entry_point"]](*copy.deepcopy(args))
        try:
            if not agrees(ours[task["entry_point"]](*args), want):
                return channel.send(False)
        except Exception:
            return channel.send(False)
    return channel.send(True)


def _outcome(gate: Gate, case: Case, program: Program, task: Any, examples_only: bool) -> tuple[str, str]:
    """One of `OUTCOMES`, and the repair's name."""
    spec, name = case.spec(), task["entry_point"]
    subject = Subject(spec, assemble(spec, {name: program.code}))
    report = gate.judge(subject)
    if examples_only and report.verdict == "rejected":
        spec = _with_examples_only(spec, report.errors[0].call)
        subject = replace(subject, spec=spec)
        report = gate.judge(subject)
    if report.verdict != "rejected":
        return MISSED, ""
    repair = find_repair(gate, subject, report, name)
    if repair is None:
        return LEFT, ""
    source = assemble(spec, {name: repair.code})
    if gate.judge(Subject(spec, source)).verdict != "accepted":
        return REJECTED, repair.name
    ended = gate.sandbox.run("scoring:score", {"task": task, "code": source}, limits=Limits(seconds=120))
    return {(True,): RIGHT, (False,): WRONG}.get(ended.messages, UNSCORED), repair.name


def _with_examples_only(spec: Spec, call: str | None) -> Spec:
    (function,) = spec.functions
    added = [Example(Code(f"agrees({call}, {call.replace(function.name, 'reference', 1)})"))] if call else []
    return replace(
        spec, functions=(replace(function, postconditions=(), examples=(*function.examples, *added)),)
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("programs", type=Path)
    parser.add_argument("tasks", type=Path)
    parser.add_argument("--every", type=int, default=1, metavar="N", help="take only every Nth program")
    parser.add_argument("--examples-only", action="store_true")
    args = parser.parse_args()
    with gzip.open(args.tasks, "rt", encoding="utf-8") as lines:
        tasks = {task["task_id"]: task for task in map(json.loads, lines)}
    programs = [(case, program) for case in load(args.programs) for program in case.wrong][:: args.every]
    with tempfile.TemporaryDirectory() as jobs, tempfile.TemporaryDirectory() as root:
        Path(jobs, "scoring.py").write_text(inspect.getsource(score))
        sys.path.append(jobs)
        with Gate(Settings(Path(root))) as gate, ThreadPoolExecutor(2 * gate.cores) as pool:

            def run(each: tuple[Case, Program]) -> str:
                outcome, repair = _outcome(gate, *each, tasks[each[0].task], args.examples_only)
                print(each[0].task, each[1].id, outcome, repair, sep=" | ", file=sys.stderr)
                return outcome

            counts = Counter(pool.map(run, programs))
    print(f"| Of {len(programs)} wrong programs | Count |\n|---|---|")
    print(*(f"| {outcome} | {counts[outcome]} |" for outcome in OUTCOMES), sep="\n")


if __name__ == "__main__":
    main()
