"""One bare try, a retry loop on the examples, and specc, scored on inputs that none of them sees.

    python -m bench.synthesis tasks.jsonl.gz REPLIES [--tasks 30]

The retry loop has specc's prompts, feedback and attempts. It makes no repair, and takes the first code
that passes the examples. So the two share their replies up to the point where one of them stops.
"""

from collections.abc import Collection
from dataclasses import replace

from bench import humaneval
from bench.arms import NoGate, Run, arguments, chosen, open_bench
from bench.cases import read_rows
from bench.output import log, print_table
from bench.scoring import RIGHT, SLOW
from specc.gate.gate import Gate
from specc.gate.results import Candidate, Report


class ExamplesGate(Gate):
    """Takes what passes the examples, with no condition and no type held against it."""

    def judge(
        self, candidate: Candidate, only: Collection[str] | None = None, on_check: object = None
    ) -> Report:
        if passes_examples(self, candidate):
            return Report("accepted", ())
        return super().judge(candidate, only)


def passes_examples(gate: Gate, candidate: Candidate) -> bool:
    (function,) = candidate.spec.functions
    signature = replace(function.signature, text=f"{function.signature.text.rpartition('->')[0]}-> object")
    mutates = tuple(each.arg for each in function.node.args.args)
    loose = replace(function, signature=signature, preconditions=(), postconditions=(), mutates=mutates)
    candidate = replace(candidate, spec=replace(candidate.spec, functions=(loose,)))
    return Gate.judge(gate, candidate, ["examples"]).verdict == "partial"


def _row(arm: str, results: list[tuple[Run, str]]) -> list[object]:
    runs, scores = [run for run, _ in results], [score for run, score in results if run.accepted]
    return [
        arm,
        scores.count(RIGHT),
        f"{len(scores) - scores.count(RIGHT)} ({scores.count(SLOW)})",
        len(runs) - len(scores),
        sum(run.attempts for run in runs),
        f"{sum(run.tokens for run in runs):,}",
        f"{sum(run.model_seconds for run in runs):,.0f}",
        f"{sum(run.other_seconds for run in runs):,.0f}",
    ]


def main() -> None:
    args = arguments(__doc__, tasks=30)
    with open_bench(args) as bench:
        arms = {
            "One bare try": bench.arm(NoGate, strategy="bare", attempts=1, bank=False, repairs=False),
            "Retry loop on the examples": bench.arm(ExamplesGate, repairs=False),
            "specc": bench.arm(),
        }
        results: dict[str, list[tuple[Run, str]]] = {arm: [] for arm in arms}
        tasks = chosen(read_rows(args.data), args)
        for task in tasks:
            spec = humaneval.spec_of(task, bench.scorer)
            for arm, gate in arms.items():
                run = bench.run(gate, spec)
                score = bench.scorer.ask("on_inputs", {"task": task, "code": run.source})
                results[arm].append((run, score))
                log(task["task_id"], arm, run.verdict, score, run.attempts, run.repair)
    heading = [
        "Right",
        "Wrong but accepted (too slow)",
        "Refused",
        "Attempts",
        "Tokens",
        "Model, CPU s",
        "Checks, s",
    ]
    print_table([f"Of {len(tasks)} tasks", *heading], [_row(*each) for each in results.items()])


if __name__ == "__main__":
    main()
