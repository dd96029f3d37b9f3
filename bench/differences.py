"""How many wrong programs the behavioural comparison tells from their references.

    python -m bench.differences DATA [--seed N] [--right]

Each difference is replayed in the sandbox by `replay`, which shares no code with the comparison.
"""

import argparse
import inspect
import sys
import tempfile
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from bench.cases import Case, Program, load
from bench.scorer import importable
from specc.gate.gate import Gate
from specc.gate.results import Candidate
from specc.project.settings import Settings
from specc.review.differences.compare import compare
from specc.sandbox import Limits


def replay(payload, channel):
    """Paste the call into each plain program, and compare with Python's own `==`."""
    import copy
    import inspect

    spec = {}
    exec(f"import collections, functools, itertools, math, re, string\n{payload['spec']}", spec)
    unit = payload["unit"]
    bound = eval(payload["call"], {**spec, unit: inspect.signature(spec[unit]).bind})
    bound.apply_defaults()
    if not all(eval(f"({text})", spec | copy.deepcopy(bound.arguments)) for text in payload["valid"]):
        return channel.send("FALSE: the input is not valid")
    answers = []
    for source in payload["sources"]:
        channel.note(f"answered {len(answers)}")
        names, args = {"__name__": "program"}, copy.deepcopy(bound.args)
        exec(source, names)
        try:
            answers.append((names[unit](*args), None, args))
        except Exception as error:
            answers.append((None, type(error).__name__, args))
    old, new = answers
    if old[:2] != new[:2]:
        return channel.send("another value or exception")
    return channel.send("other arguments afterwards" if old != new else "FALSE: the same answer")


def outcome(gate: Gate, case: Case, program: Program) -> str:
    """What became of one program, in words to count."""
    spec = case.spec()
    function = spec.functions[0]
    found = compare(gate, Candidate(spec, case.reference), Candidate(spec, program.code), function.name)
    if found.difference is None:
        words, detail = "not compared" if found.failure else "no difference found", found.failure or ""
    else:
        payload = {
            "spec": f"{spec.types.text}\n{spec.helpers.text}\n{function.signature.text}: ...",
            "unit": function.name,
            "valid": [code.text for code in function.preconditions],
            "call": found.difference.call,
            "sources": [case.reference, program.code],
        }
        ran = gate.sandbox.run("replaying:replay", payload, limits=Limits(seconds=10))
        stalled = ran.note == "answered 1" and found.difference.new.startswith("does not finish")
        words = ran.messages[0] if ran.messages else "does not finish" if stalled else f"FALSE: {ran.ending}"
        detail = f"{found.difference.call}: {found.difference.old} | {found.difference.new}"
    print(f"{case.task} {program.id}: {words} {detail[:200]}", file=sys.stderr)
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
        importable("replaying", inspect.getsource(replay)),
        Gate(Settings(Path(project), seed=args.seed)) as gate,
        ThreadPoolExecutor(gate.cores) as pool,
    ):
        counts = Counter(pool.map(lambda pair: outcome(gate, *pair), pairs))
    print(f"| Outcome | Of {len(pairs)} programs |\n|---|---|")
    for words, count in counts.most_common():
        print(f"| {words} | {count} |")
    print(f"\n{time.monotonic() - started:.0f} s")
    return any(words.startswith("FALSE") for words in counts)


if __name__ == "__main__":
    sys.exit(main())
