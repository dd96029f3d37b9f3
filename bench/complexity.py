"""How often the `complexity` check is right, on programs whose growth is known.

python -m bench.complexity [--repeats 20] [--load 2] [NAME...]
"""

import argparse
import json
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

from bench.cases import parsed_spec
from bench.machine import loaded
from specc.gate.gate import Gate
from specc.gate.results import Candidate
from specc.project.settings import Settings


class Program(NamedTuple):
    """The body of `f(xs)`, the bound that it is held to, and whether it keeps it."""

    bound: str
    keeps: bool
    body: str
    argument: str = "list(range(n))"
    types: str = "import bisect, collections"

    def candidate(self) -> Candidate:
        resource, bound = self.bound.split(": ")
        growth = {"call": f"f({self.argument})", resource: bound}
        function = {
            "signature": "def f(xs: object) -> object",
            "postconditions": "True",
            "complexity": growth,
        }
        spec = parsed_spec(json.dumps({"types": self.types, "functions": [function]}))
        body = self.body.replace("\n", "\n    ")
        return Candidate(spec, f"{self.types}\ndef f(xs):\n    {body}\n")


_SHUFFLED = "[i * 7919 % n for i in range(n)]"
_NUMPY = "import numpy"
PROGRAMS = {
    "dedupe-list": Program(
        "time: n", False, "out = []\nfor x in xs:\n  if x not in out: out.append(x)\nreturn out"
    ),
    "dedupe-set": Program(
        "time: n", True, "seen = set()\nreturn [x for x in xs if x not in seen and not seen.add(x)]"
    ),
    "dedupe-loops": Program(
        "time: n", False, "return [x for i, x in enumerate(xs) if all(x != y for y in xs[:i])]"
    ),
    "dedupe-dict": Program("time: n", True, "return list(dict.fromkeys(xs))", _SHUFFLED),
    "queue-list": Program("time: n", False, "xs = xs[:]\nwhile xs: xs.pop(0)"),
    "queue-deque": Program("time: n", True, "xs = collections.deque(xs)\nwhile xs: xs.popleft()"),
    "sort-by-min": Program("time: n log n", False, "xs = xs[:]\nwhile xs: xs.remove(min(xs))", _SHUFFLED),
    "sort": Program("time: n", True, "return sorted(xs)", _SHUFFLED),
    "search-scan": Program("time: log n", False, "return -1 in xs"),
    "search-bisect": Program("time: log n", True, "return bisect.bisect(xs, -1)"),
    "last-of-copy": Program("time: 1", False, "return xs[:][-1]"),
    "last": Program("time: 1", True, "return xs[-1]"),
    "array-double": Program("time: n", True, "return xs * 2", "numpy.arange(n)", _NUMPY),
    "array-outer": Program("memory: n", False, "return (xs[:, None] * xs).sum()", "numpy.arange(n)", _NUMPY),
    "sum-of-list": Program("memory: 1", False, "return sum([x * x for x in xs])"),
    "sum": Program("memory: 1", True, "return sum(x * x for x in xs)"),
}


def times_right(gate: Gate, program: Program, repeats: int) -> int:
    """How many of the verdicts are the true one."""
    expected = "partial" if program.keeps else "rejected"
    return sum(gate.judge(program.candidate(), ["complexity"]).verdict == expected for _ in range(repeats))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", default=list(PROGRAMS), metavar="NAME")
    parser.add_argument("--repeats", type=int, default=20)
    parser.add_argument("--load", type=int, default=2, help="busy processes to run alongside")
    args = parser.parse_args()
    if unknown := set(args.names) - PROGRAMS.keys():
        parser.error(f"no program is named {min(unknown)}; there are {', '.join(PROGRAMS)}")
    print("| Program | Bound | Expected | Right verdicts | Each |\n|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as root, Gate(Settings(Path(root))) as gate, loaded(args.load):
        for name in args.names:
            program, start = PROGRAMS[name], time.perf_counter()
            right = times_right(gate, program, args.repeats)
            seconds = (time.perf_counter() - start) / args.repeats
            expected = "passed" if program.keeps else "failed"
            cells = [name, program.bound, expected, f"{right} of {args.repeats}", f"{seconds:.1f} s"]
            print(f"| {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
