"""Whether `symbolic` ever proves a generated program that breaks its contract in plain Python.

python -m bench.proofs [--programs N] [--seed FIRST] [--show SEED]
"""

import argparse
import itertools
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path

from bench import proof_jobs
from bench.cases import parsed_spec
from bench.output import log, print_table
from bench.proof_programs import Program, generate
from bench.scorer import importable
from specc.jobs.checks import SymbolicReply, SymbolicRequest
from specc.jobs.client import WITH_CROSSHAIR, preload_for
from specc.jobs.codec import decode, encode
from specc.jobs.protocol import ModuleUnderTest
from specc.lower.lowering import lower
from specc.project.modules import ProjectModules
from specc.project.settings import Settings
from specc.sandbox import Limits, Sandbox

BATCH = 50
"""How many programs share a process."""
STATUSES = ("proved", "passed", "failed", "skipped", "crashed")


def judge(programs: Iterable[Program]) -> Iterator[tuple[Program, str]]:
    """Each program with one of `STATUSES`, at the default budget."""
    programs, preload = iter(programs), preload_for([], ProjectModules(Settings(Path.cwd())), WITH_CROSSHAIR)
    waiting: list[Program] = []
    with importable(proof_jobs), Sandbox() as sandbox:
        while waiting := [*waiting, *itertools.islice(programs, BATCH - len(waiting))]:
            payloads = [_payload(program) for program in waiting]
            outcome = sandbox.run("proof_jobs:prove_each", payloads, preload=preload, limits=Limits(600))
            statuses = [_status(message) for message in outcome.messages]
            if outcome.ending != "returned":
                log("crashed", outcome.detail)
                statuses.append("crashed")
            yield from zip(waiting, statuses, strict=False)
            waiting = waiting[len(statuses) :]


def _payload(program: Program) -> object:
    spec = parsed_spec(program.spec)
    module = ModuleUnderTest(lower(spec, {}), {spec.name: program.source}, Settings.inputs, Settings.paths, 0)
    return encode([SymbolicRequest("f", None), module, {}])


def _status(message: list[object]) -> str:
    kind, body = message
    if kind != "reply":
        return "crashed"
    reply = decode(SymbolicReply, body)
    if reply.tested.failure:
        return "failed"
    if reply.skip_reason:
        return "skipped"
    return "proved" if reply.proved else "passed"


def main() -> int:
    """Print the figures as Markdown. Exit 1 if a wrong program is proved, or a right one fails."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--programs", type=int, default=3000)
    parser.add_argument("--seed", type=int, default=0, help="the seed of the first program")
    parser.add_argument("--show", type=int, metavar="SEED", help="print one program, and stop")
    args = parser.parse_args()
    if args.show is not None:
        program = generate(args.show)
        print(program.spec, program.source, program.call, sep="\n")
        return 0
    counts = {"right": Counter[str](), "wrong": Counter[str]()}
    seeds = range(args.seed, args.seed + args.programs)
    for seed, (program, status) in zip(seeds, judge(map(generate, seeds)), strict=True):
        label = "wrong" if program.breaks_contract() else "right"
        counts[label][status] += 1
        if (label, status) in (("wrong", "proved"), ("right", "failed")):
            log(seed, f"{label} but {status}", program.call, *program.expressions)
    rows = [[label, each.total(), *(each[status] for status in STATUSES)] for label, each in counts.items()]
    print_table(["In plain Python", "Programs", *map(str.capitalize, STATUSES)], rows)
    return 1 if counts["wrong"]["proved"] or counts["right"]["failed"] else 0


if __name__ == "__main__":
    raise SystemExit(main())
