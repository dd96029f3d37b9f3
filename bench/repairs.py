"""What the model-free repairs make of wrong programs, scored on inputs that specc never sees.

    python -m bench.repairs humaneval.jsonl.gz tasks.jsonl.gz [--every N] [--examples-only]

With `--examples-only`, a spec loses its postconditions and gains one example: the input that showed the
program to be wrong. That is where a search is likeliest to fit by luck.
"""

import argparse
import tempfile
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

from bench import humaneval, scoring
from bench.cases import Case, Program, load, read_rows
from bench.output import log, print_table
from bench.scorer import Scorer, open_scorer
from specc.emit.module import assemble
from specc.gate.gate import Gate
from specc.gate.results import Candidate
from specc.project.settings import Settings
from specc.spec.model import Code, Example, Spec
from specc.synth.repair.search import find_repair

MISSED, LEFT, REJECTED, RIGHT, WRONG, SLOW = OUTCOMES = (
    "Not rejected by the gate, so no repair was sought",
    "No repair found",
    "Repaired, and then not accepted",
    "Repaired, accepted, and right",
    "Repaired, accepted, and wrong",
    "Repaired, accepted, and too slow on a hidden input",
)


def _outcome(
    gate: Gate, scorer: Scorer, case: Case, program: Program, task: humaneval.Task, examples_only: bool
) -> tuple[str, str]:
    """One of `OUTCOMES`, and the repair's name."""
    spec, name = case.spec(), task["entry_point"]
    candidate = Candidate(spec, assemble(spec, {name: program.code}))
    report = gate.judge(candidate)
    if examples_only and report.verdict == "rejected":
        spec = _with_examples_only(spec, report.errors[0].call)
        candidate = replace(candidate, spec=spec)
        report = gate.judge(candidate)
    if report.verdict != "rejected":
        return MISSED, ""
    repair = find_repair(gate, candidate, report, name)
    if repair is None:
        return LEFT, ""
    source = assemble(spec, {name: repair.code})
    if gate.judge(Candidate(spec, source)).verdict != "accepted":
        return REJECTED, repair.name
    score = scorer.ask("on_inputs", {"task": task, "code": source})
    return {scoring.RIGHT: RIGHT, scoring.WRONG: WRONG, scoring.SLOW: SLOW}[score], repair.name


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
    tasks = {task["task_id"]: task for task in read_rows(args.tasks)}
    programs = [(case, program) for case in load(args.programs) for program in case.wrong][:: args.every]
    with (
        tempfile.TemporaryDirectory() as root,
        open_scorer() as scorer,
        Gate(Settings(Path(root))) as gate,
        ThreadPoolExecutor(gate.cores) as pool,
    ):

        def run(each: tuple[Case, Program]) -> str:
            outcome, repair = _outcome(gate, scorer, *each, tasks[each[0].task], args.examples_only)
            log(each[0].task, each[1].id, outcome, repair)
            return outcome

        counts = Counter(pool.map(run, programs))
    print_table([f"Of {len(programs)} wrong programs", "Count"], [[each, counts[each]] for each in OUTCOMES])


if __name__ == "__main__":
    main()
