"""What whole commands cost, each as a ratio to another command of the same run.

    python -m bench.commands [--verify CASE...] [--audit CASE...] [--cold DATA_FILE] [--runs 3]

A CASE is a folder with a `spec.yaml` and a `right.py`, as for `bench.verdicts`. The rows on long examples and
on `lint` need no data. Needs Linux.
"""

import argparse
import os
import random
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from bench.cases import load
from bench.machine import Cost, timed
from bench.output import print_table
from bench.verdicts import PYPROJECT, SPEC_NAME, make_project

SPECC = str(Path(sys.executable).with_name("specc"))
COLD_TASKS = 10
EXAMPLE_ITEMS = (20_000, 5_000)
CHAIN_LENGTHS = (36, 18)
LINTED_SPECS = 200

SIMPLE_SPEC = """\
functions:
  - signature: "def total(numbers: list[int]) -> int"
    postconditions: result == sum(numbers)
    examples:
      - total({example}) == {answer}
"""
SIMPLE_CODE = "def total(numbers):\n    return sum(numbers)\n"
CHAIN_SPEC = """\
uses: [{uses}]
functions:
  - signature: "def step{index}(number: int) -> int"
    preconditions: number >= 0
    postconditions: result > number
"""


class Command(NamedTuple):
    """`removed` is a file that is deleted before each run, so that the run cannot use it."""

    folder: Path
    arguments: Sequence[str]
    exit_code: int = 0
    removed: str = ""

    def cost(self) -> Cost:
        if self.removed:
            (self.folder / self.removed).unlink(missing_ok=True)
        ran, cost = timed(self._run)
        if ran.returncode != self.exit_code:
            raise RuntimeError(f"{self.arguments} ended with {ran.returncode}:\n{ran.stdout}{ran.stderr}")
        return cost

    def _run(self) -> subprocess.CompletedProcess[str]:
        return subprocess.run(self.arguments, cwd=self.folder, capture_output=True, encoding="utf-8")


class Comparison(NamedTuple):
    """Each pair holds a command to measure, and the one that it is measured against."""

    work: str
    against: str
    pairs: Sequence[tuple[Command, Command]]

    def cells(self, runs: int) -> list[str]:
        """The two take turns, so that a change in the machine's load affects both."""
        costs = [(one.cost(), other.cost()) for _ in range(runs) for one, other in self.pairs]
        ours, theirs = (_median(side) for side in zip(*costs, strict=True))
        seconds = [f"{ours.cpu:.2f}", f"{theirs.cpu:.2f}"]
        ratios = [f"{ours.cpu / theirs.cpu:.2f}", f"{ours.clock / theirs.clock:.2f}"]
        return [self.work, self.against, *seconds, *ratios]


def _median(costs: Sequence[Cost]) -> Cost:
    return Cost(
        statistics.median(each.clock for each in costs), statistics.median(each.cpu for each in costs)
    )


def new_project(scratch: Path, files: Mapping[str, str]) -> Path:
    root = Path(tempfile.mkdtemp(dir=scratch))
    for name, text in {"pyproject.toml": PYPROJECT, **files}.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text, "utf-8")
    return root


def case_project(scratch: Path, case: Path) -> Path:
    root = Path(tempfile.mkdtemp(dir=scratch))
    make_project(case, root)
    return root


def verifying(root: Path, file: str = "right.py", exit_code: int = 0) -> Command:
    return Command(root, [SPECC, "verify", SPEC_NAME, file], exit_code)


def simple_spec(scratch: Path, items: int = 3) -> Command:
    numbers = random.Random(0).choices(range(1000), k=items)
    spec = SIMPLE_SPEC.format(example=numbers, answer=sum(numbers))
    return verifying(new_project(scratch, {f"specs/{SPEC_NAME}.yaml": spec, "right.py": SIMPLE_CODE}))


def linting(scratch: Path, count: int, *, is_chain: bool) -> Command:
    """A first `lint`. In a chain, each spec uses all the earlier ones."""
    files = {}
    for index in range(count):
        uses = ", ".join(f"steps.number{earlier}" for earlier in range(index if is_chain else 0))
        files[f"specs/steps/number{index}.yaml"] = CHAIN_SPEC.format(uses=uses, index=index)
    return Command(new_project(scratch, files), [SPECC, "lint"], removed=".specc/cache")


def generated_comparisons(scratch: Path) -> Iterator[Comparison]:
    more, fewer = EXAMPLE_ITEMS
    pair = simple_spec(scratch, more), simple_spec(scratch, fewer)
    yield Comparison(f"`verify` with an example of {more:,} items", f"{fewer:,} items", [pair])
    more, fewer = CHAIN_LENGTHS
    pair = linting(scratch, more, is_chain=True), linting(scratch, fewer, is_chain=True)
    yield Comparison(f"`lint` of {more} specs that each use all earlier ones", f"{fewer} such specs", [pair])
    first = linting(scratch, LINTED_SPECS, is_chain=False)
    first.cost()  # This fills the cache.
    pair = first._replace(removed=""), first
    yield Comparison(f"`lint` of {LINTED_SPECS} unchanged specs", "their first `lint`", [pair])


def audit_comparison(scratch: Path, case: Path) -> Comparison:
    root = case_project(scratch, case)
    Command(root, [SPECC, "adopt", SPEC_NAME, "right.py"]).cost()
    audit = [SPECC, "audit", SPEC_NAME]
    exit_code = subprocess.run(audit, cwd=root, capture_output=True).returncode
    pair = Command(root, audit, min(exit_code, 1)), verifying(root)  # It exits with 1 if it finds a gap.
    return Comparison(f"`audit` of `{case.name}`", "its `verify`", [pair])


def cold_comparison(scratch: Path, data: Path) -> Comparison:
    importing = Command(scratch, [sys.executable, "-c", "import hypothesis.strategies"])
    pairs = []
    for case in random.Random(0).sample(load(data), COLD_TASKS):
        root = new_project(scratch, {f"specs/{SPEC_NAME}.yaml": case.text, "wrong.py": case.wrong[0].code})
        pairs.append((verifying(root, "wrong.py", exit_code=1), importing))
    return Comparison("`verify` of one wrong file", "`import hypothesis.strategies`", pairs)


def comparisons(scratch: Path, args: argparse.Namespace) -> Iterator[Comparison]:
    simple = simple_spec(scratch)
    simple.cost()  # Python compiles specc's modules on their first use.
    if args.cold:
        yield cold_comparison(scratch, args.cold)
    for case in args.verify:
        pair = verifying(case_project(scratch, case)), simple
        yield Comparison(f"`verify` of `{case.name}`", "a simple spec", [pair])
    for case in args.audit:
        yield audit_comparison(scratch, case)
    if not args.only_given:
        yield from generated_comparisons(scratch)


def main(arguments: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--verify", type=Path, nargs="+", default=[], metavar="CASE")
    parser.add_argument("--audit", type=Path, nargs="+", default=[], metavar="CASE")
    parser.add_argument("--cold", type=Path, metavar="DATA_FILE")
    parser.add_argument("--only-given", action="store_true", help="leave out the rows that need no data")
    parser.add_argument("--runs", type=int, default=3)
    args = parser.parse_args(arguments)
    with tempfile.TemporaryDirectory() as scratch:
        rows = (each.cells(args.runs) for each in comparisons(Path(scratch), args))
        print_table(["Work", "Against", "CPU s", "Its CPU s", "Ratio", "Ratio by the clock"], rows)


if __name__ == "__main__":
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    main()
