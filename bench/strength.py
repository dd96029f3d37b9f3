"""Whether strength tells full specs from those that accept wrong code, and what measuring it costs.

    python -m bench.strength ORDINARY [--tasks N] [--cost N]

Each `oracle` is measured on its reference. Each ordinary spec is measured on the first wrong program that
passes its examples and both searches, if any does. With `--cost`, it only compares the CPU time of the
gate with that of the measurement, on the references of N tasks. Exit 1 if an oracle scores less than 0.95.
"""

import argparse
import statistics
import sys
import tempfile
from collections.abc import Iterable, Sequence
from pathlib import Path

from bench.cases import Case, load
from bench.machine import cpu_seconds
from bench.output import log, print_table
from specc.gate.gate import Gate
from specc.gate.results import Candidate
from specc.gate.strength import measure_strength, strength_of
from specc.project.evidence import Strength
from specc.project.settings import Settings
from specc.spec.model import Spec

STRONG = 0.95


def first_accepted(gate: Gate, spec: Spec, programs: Iterable[str], checks: Sequence[str]) -> Strength | None:
    """The spec's strength on the first program that passes the checks."""
    for code in programs:
        candidate = Candidate(spec, code)
        report = gate.judge(candidate, checks)
        if not report.errors:
            reply = strength_of(gate, candidate, report, spec.units[0].name)
            assert reply, f"{spec.description} could not be measured"
            log(spec.description, f"{reply.refused} of {reply.tried}", *reply.allowed)
            return Strength(reply.tried, reply.refused)
    return None


def row(name: str, found: Sequence[Strength]) -> list[object]:
    shares = [each.share for each in found] or [0.0]
    figures = (f"{each:.2f}" for each in (min(shares), statistics.median(shares), max(shares)))
    weak, strong = sum(each.is_weak for each in found), sum(each.share >= STRONG for each in found)
    return [f"{len(found)} {name}", weak, strong, *figures]


def print_cost(gate: Gate, cases: Sequence[Case]) -> None:
    """Starting specc and its sandbox is not counted, so a command's own ratio is lower."""
    checking = measuring = 0.0
    for case in cases:
        candidate = Candidate(case.spec(), case.reference)
        start = cpu_seconds()
        report = gate.judge(candidate)
        checked = cpu_seconds()
        measure_strength(gate, candidate, report)
        measured = cpu_seconds()
        log(case.task, report.verdict, f"{checked - start:.2f}", f"{measured - checked:.2f}")
        if report.verdict == "accepted":
            checking += checked - start
            measuring += measured - checked
    figures = [f"{checking:.1f} s", f"{measuring:.1f} s", f"{measuring / checking:.0%}"]
    print_table(["The checks", "Measuring strength", "Added"], [figures])


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path, help="cases with an `oracle`, as `bench.cases` reads")
    parser.add_argument("--tasks", type=int, help="take only the first so many")
    parser.add_argument("--cost", type=int, metavar="N", help="time the acceptance of N evenly spaced tasks")
    args = parser.parse_args()
    cases = load(args.data)[: args.tasks]
    oracles, ordinary = [], []
    with tempfile.TemporaryDirectory() as root, Gate(Settings(Path(root))) as gate:
        if args.cost:
            print_cost(gate, cases[:: max(1, len(cases) // args.cost)][: args.cost])
            return 0
        for case in cases:
            oracles.append(
                first_accepted(gate, case.oracle(), [case.reference], ["properties"]) or Strength(0, 0)
            )
            wrong = (program.code for program in case.wrong)
            if found := first_accepted(gate, case.spec(), wrong, ["examples", "properties", "symbolic"]):
                ordinary.append(found)
    rows = [row("oracles", oracles), row("ordinary specs that accept a wrong program", ordinary)]
    print_table(["Specs", "Called weak", f"At least {STRONG}", "Lowest", "Median", "Highest"], rows)
    return int(any(each.share < STRONG for each in oracles))


if __name__ == "__main__":
    sys.exit(main())
