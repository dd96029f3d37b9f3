"""Whether a build that is killed loses anything. Linux only.

    python -m bench.kills [--points N] [--seed N]

A real `specc build` rewrites one module, checks its user again, adds a third in two attempts and removes an
orphan. It gets SIGKILL at a seeded step: a change to a file of the project, a job, or the start of a program.
"""

import argparse
import random
import shutil
import signal
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from tests.build.processes import Outside
from tests.build.samples import adder, checked
from tests.projects import Project

DRIVER = """\
import itertools, os, signal, sys
from specc.cli import main

kill_at, steps, root = int(sys.argv[1]), itertools.count(), os.getcwd()

def step(event, args):
    changes = event in ("os.mkdir", "os.rename", "os.remove", "os.rmdir", "os.chmod")
    changes = changes or event == "open" and args[2] & (os.O_WRONLY | os.O_RDWR)
    ours = changes and (str(args[0]).startswith(root) or str(args[0]).endswith("scratch"))
    if (ours or event == "subprocess.Popen") and next(steps) == kill_at:
        os.kill(os.getpid(), signal.SIGKILL)

sys.addaudithook(step)
code = main(sys.argv[2:])
print(next(steps))
sys.exit(code)
"""
FAULTS = (
    "A file is neither old nor new",
    "`check` passes a module that is not wholly new",
    "A process is left",
    "The next build fails, or gives other bytes",
    "A stored reply is paid for again",
)


class Result(NamedTuple):
    step: int
    killed: bool
    faults: list[str]
    unanswered: int
    """Requests whose reply had not been stored yet."""


def trials(folder: Path, points: int, seed: int) -> Iterator[Result]:
    start = _prepared(folder)
    whole = _copy(start, folder / "whole")
    process = whole.start("-1", *whole.build, python=("-c", DRIVER))
    out, err = process.communicate()
    assert process.returncode == 0, out + err
    steps = int(out.split()[-1])
    for step in random.Random(seed).sample(range(steps), points):
        yield _kill_and_inspect(_copy(start, folder / str(step)), step, start.output(), whole)
        shutil.rmtree(folder / str(step))


def _prepared(folder: Path) -> Project:
    project = Project(folder / "start")
    project.write("pyproject.toml", "[tool.specc]\ninputs = 40\njobs = 1\n")
    project.spec("p.base", adder(1))
    project.spec("p.user", adder(2, uses=["p.base"]))
    project.spec("gone.old", adder(4))
    ran = project.run(*Outside(project, folder / "first").build)
    assert ran.code == 0, ran.out
    project.edit("specs/p/base.yaml", "== x + 1", "== x - 1")
    project.spec("q.new", adder(3))
    shutil.rmtree(project.root / "specs/gone")
    shutil.rmtree(project.root / ".specc")
    return project


def _copy(project: Project, folder: Path) -> Outside:
    copy = Project(folder / "project")
    shutil.copytree(project.root, copy.root, dirs_exist_ok=True)
    return Outside(copy, folder)


def _kill_and_inspect(outside: Outside, step: int, old: dict[str, bytes], whole: Outside) -> Result:
    project, new = outside.project, whole.project.output()
    process = outside.start(str(step), *outside.build, python=("-c", DRIVER))
    process.communicate()
    try:
        outside.wait_until_none_is_left()
        left = False
    except AssertionError:
        left = True
    now = {path: data for path, data in project.output().items() if not path.endswith(".tmp")}
    torn = any(now.get(path) not in (old.get(path), new.get(path)) for path in {*now, *old})
    passed = {"p.base", "p.user", "q.new"} - checked(project).keys()
    wrongly_passed = any(
        now.get(path) != new[path] for name in passed for path in whole.project.evidence(name)["files"]
    )
    asked, stored = len(outside.requests), len(list(project.root.glob(".specc/log/*/*.json")))
    unfinished = project.run(*outside.build).code != 0 or project.output() != new
    paid_twice = len(outside.requests) - asked > len(whole.requests) - stored
    faults = [
        fault
        for fault, found in zip(FAULTS, (torn, wrongly_passed, left, unfinished, paid_twice), strict=True)
        if found
    ]
    return Result(step, process.returncode == -signal.SIGKILL, faults, asked - stored)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--points", type=int, default=100)
    parser.add_argument("--seed", type=int, default=0)
    args = parser.parse_args()
    results = []
    with tempfile.TemporaryDirectory() as folder:
        for result in trials(Path(folder), args.points, args.seed):
            results.append(result)
            print(len(results), result, file=sys.stderr)
    print("| Outcome | Builds | At steps |\n|---|---|---|")
    print(f"| Killed | {sum(each.killed for each in results)} of {len(results)} | |")
    for fault in FAULTS:
        steps = sorted(each.step for each in results if fault in each.faults)
        print(f"| {fault} | {len(steps)} | {', '.join(map(str, steps))} |")
    print(f"| A reply not yet stored is asked for again | {sum(each.unanswered > 0 for each in results)} | |")
    return any(each.faults or not each.killed for each in results)


if __name__ == "__main__":
    raise SystemExit(main())
