"""How many wrong programs the behavioural comparison tells from their references.

    python -m bench.differences DATA [--seed N] [--right]

Each difference is replayed in the sandbox by `bench.replay_jobs`, which shares no code with the comparison.
"""

import argparse
import sys
import tempfile
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from bench import replay_jobs
from bench.cases import Case, Program, load
from bench.output import log, print_table
from bench.replay import run_replay
from bench.scorer import importable
from specc.gate.gate import Gate
from specc.gate.results import Candidate
from specc.project.settings import Settings
from specc.review.differences.compare import compare


def outcome(gate: Gate, case: Case, program: Program) -> str:
    """Compare one program with the reference, and return the row of the table that it belongs in."""
    spec = case.spec()
    function = spec.functions[0]
    found = compare(gate, Candidate(spec, case.reference), Candidate(spec, program.code), function.name)
    if found.difference is None:
        words = "not compared" if found.failure else "no difference found"
        detail = found.failure or ""
    else:
        sources = [case.reference, program.code]
        ran = run_replay(gate.sandbox, "differs", spec, found.difference.call, sources)
        if ran.messages:
            words = ran.messages[0]
        elif ran.note == "answered 1" and found.difference.new.startswith("does not finish"):
            words = "does not finish"
        else:
            words = f"FALSE: {ran.ending}"
        detail = f"{found.difference.call}: {found.difference.old} | {found.difference.new}"
    log(case.task, program.id, words, detail[:200])
    return words


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--right", action="store_true", help="compare the programs labelled right instead")
    args = parser.parse_args()
    pairs = [(case, each) for case in load(args.data) for each in (case.right if args.right else case.wrong)]
    started = time.monotonic()
    with (
        tempfile.TemporaryDirectory() as project,
        importable(replay_jobs),
        Gate(Settings(Path(project), seed=args.seed)) as gate,
        ThreadPoolExecutor(gate.cores) as pool,
    ):
        counts = Counter(pool.map(lambda pair: outcome(gate, *pair), pairs))
    print_table(["Outcome", f"Of {len(pairs)} programs"], counts.most_common())
    print(f"\n{time.monotonic() - started:.0f} s")
    return any(words.startswith("FALSE") for words in counts)


if __name__ == "__main__":
    sys.exit(main())
