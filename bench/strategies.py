"""Each strategy's first answer, put to each check by itself, and scored on inputs that none of them sees.

    python -m bench.strategies tasks.jsonl.gz REPLIES [--tasks 10]

The bank and the repairs are off. A cell is the right and the wrong answers that its check lets through.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator

from bench import humaneval
from bench.arms import Bench, NoGate, Run, arguments, chosen, open_bench
from bench.cases import read_rows
from bench.output import log, print_table
from bench.scoring import RIGHT
from bench.synthesis import passes_examples
from specc.gate.gate import Gate
from specc.gate.results import Candidate
from specc.models import Message, Request
from specc.project.setting_values import STRATEGIES
from specc.spec.model import Spec
from specc.synth.prompt import prompt_for, review_prompt
from specc.synth.strategies import review_objection

ALONE = ("static", "properties", "symbolic")
COLUMNS = (
    "No check",
    "The model's review",
    "The examples",
    *(f"`{each}`" for each in ALONE),
    "The whole gate",
)
VERDICT_TOKENS = 12
"""A review says at its start whether it objects."""


def _passes(bench: Bench, gate: Gate, spec: Spec, run: Run) -> Iterator[bool]:
    """For each of `COLUMNS`."""
    candidate, small = Candidate(spec, run.source), bench.model.small
    prompt = review_prompt(prompt_for(spec, spec.units[0], small=small), run.code, small)
    messages = Message("system", prompt.system), Message("user", prompt.user)
    yield True
    yield not review_objection(bench.model.ask(Request(messages, max_tokens=VERDICT_TOKENS)).text)
    yield passes_examples(gate, candidate)
    yield from (gate.judge(candidate, [check]).verdict != "rejected" for check in ALONE)
    yield gate.judge(candidate).verdict == "accepted"


def main() -> None:
    args = arguments(__doc__, tasks=10)
    cells: defaultdict[tuple[str, str], Counter[bool]] = defaultdict(Counter)
    tokens: Counter[str] = Counter()
    with open_bench(args) as bench:
        gate = bench.arm()
        arms = {each: bench.arm(NoGate, strategy=each, attempts=1, bank=False) for each in STRATEGIES}
        tasks = chosen(read_rows(args.data), args)
        for task in tasks:
            spec = humaneval.spec_of(task, bench.scorer)
            runs = {strategy: bench.run(arm, spec) for strategy, arm in arms.items()}
            different = {run.source: run for run in runs.values() if run.source}
            passes = {source: list(_passes(bench, gate, spec, run)) for source, run in different.items()}
            for strategy, run in runs.items():
                right = bench.scorer.ask("on_inputs", {"task": task, "code": run.source}) == RIGHT
                tokens[strategy] += run.tokens
                for column, passed in zip(COLUMNS, passes.get(run.source, ()), strict=False):
                    cells[strategy, column][right] += passed
                log(task["task_id"], strategy, "right" if right else "wrong", passes.get(run.source))
    rows = [
        [
            f"`{strategy}`",
            *(f"{cells[strategy, each][True]} / {cells[strategy, each][False]}" for each in COLUMNS),
            f"{tokens[strategy]:,}",
        ]
        for strategy in STRATEGIES
    ]
    print_table([f"Right / wrong, of {len(tasks)}", *COLUMNS, "Tokens"], rows)


if __name__ == "__main__":
    main()
