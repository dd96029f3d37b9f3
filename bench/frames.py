"""What the bank and the repairs add to one try of a model, on Jigsaw's pandas tasks.

    python -m bench.frames PandasEval1.json REPLIES [--tasks 25]

As in Jigsaw, the model reads the query alone, and the first example is for the checks and the repairs.
Code is right if it also gives the second example, where there is one.
"""

import ast
import inspect
import json
from typing import Any

from bench.arms import Run, arguments, chosen, open_bench
from bench.cases import parsed_spec
from bench.output import log, print_table
from bench.scorer import Scorer
from bench.scoring import RIGHT, agrees
from specc.spec.model import Spec

Task = dict[str, Any]
ARMS = {
    "The model alone": (False, False),
    "With the bank": (True, False),
    "With repairs": (False, True),
    "With both": (True, True),
}
INPUTS = 200
"""Frames are slow, and these specs have no condition for more inputs to test."""


def spec_of(task: Task) -> Spec:
    """The query and the first example. A task that answers in one of its inputs may change it."""
    example = task["ios"][0]
    names = example["invars"]
    lines = [*map(_assigned, names, example["inputs"]), _assigned("wanted", example["output"])]
    parameters = ", ".join(
        f"{name}: {_annotation(text)}" for name, text in zip(names, example["inputs"], strict=True)
    )
    function = {
        "signature": f"def solve({parameters}) -> {_annotation(example['output'])}",
        "description": task["queries"][0]["query"],
        "examples": ["\n".join([*lines, f"agrees(solve({', '.join(names)}), wanted)"])],
        "mutates": [name for name in names if name == example["outvar"]],
        "skip": ["symbolic"],
    }
    document = {
        "dependencies": ["numpy", "pandas"],
        "types": "import numpy as np\nimport pandas as pd",
        "helpers": inspect.getsource(agrees),
        "functions": [function],
    }
    return parsed_spec(json.dumps(document))


def _assigned(name: str, text: str) -> str:
    *statements, last = map(ast.unparse, ast.parse(text).body)
    return "\n".join([*statements, f"{name} = {last}"])


def _annotation(text: str) -> str:
    return next((kind for kind in ("pd.DataFrame", "pd.Series") if f"{kind}(" in text), "object")


def _is_right(scorer: Scorer, task: Task, code: str) -> bool:
    return bool(scorer.ask("on_frames", {"examples": task["ios"], "code": code}, ("pandas",)) == RIGHT)


def _is_reproducible(scorer: Scorer, task: Task) -> bool:
    solutions = (each if isinstance(each, str) else "\n".join(each) for each in task["solutions"])
    return any(_is_right(scorer, task, each) for each in solutions)


def _row(arm: str, results: list[tuple[Task, Run, bool]]) -> list[object]:
    unseen = [right for task, _, right in results if len(task["ios"]) > 1]
    return [
        arm,
        sum(right for _, _, right in results),
        f"{sum(unseen)} of {len(unseen)}",
        sum(run.accepted and right for _, run, right in results),
        sum(run.accepted and not right for _, run, right in results),
        f"{sum(run.tokens for _, run, _ in results):,}",
    ]


def main() -> None:
    args = arguments(__doc__, tasks=25)
    everything = {key: each["sets"]["A"] for key, each in json.loads(args.data.read_bytes()).items()}
    with open_bench(args) as bench:
        reproducible = [key for key, task in everything.items() if _is_reproducible(bench.scorer, task)]
        log(f"{len(reproducible)} of {len(everything)} tasks are reproducible")
        arms = {
            arm: bench.arm(strategy="bare", attempts=1, inputs=INPUTS, bank=bank, repairs=repairs)
            for arm, (bank, repairs) in ARMS.items()
        }
        results: dict[str, list[tuple[Task, Run, bool]]] = {arm: [] for arm in arms}
        keys = chosen(reproducible, args)
        for key in keys:
            task = everything[key]
            for arm, gate in arms.items():
                run = bench.run(gate, spec_of(task))
                right = _is_right(bench.scorer, task, run.source)
                results[arm].append((task, run, right))
                log(
                    key,
                    arm,
                    run.verdict,
                    "right" if right else "wrong",
                    run.repair,
                    f"{run.other_seconds:.0f} s",
                )
    heading = ["Right", "With an unseen example", "Right and accepted", "Wrong but accepted", "Tokens"]
    print_table([f"Of {len(keys)} tasks", *heading], [_row(*each) for each in results.items()])


if __name__ == "__main__":
    main()
