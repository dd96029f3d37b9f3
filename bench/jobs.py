"""How much `--jobs` saves against a slow server, and whether it or `--shard` changes a byte.

    python -m bench.jobs [--specs N] [--delay SECONDS]

Each build is a process of its own, with the default budgets and every check.
"""

import argparse
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from tests.build.samples import adder, adding, amount_in, fenced
from tests.loopback import Loopback
from tests.projects import Project


def _project(folder: Path, specs: int) -> Project:
    project = Project(folder)
    project.write("pyproject.toml", "[tool.specc]\n")
    for amount in range(1, specs + 1):
        example = f"examples: ['add_{amount}(0) == {amount}']"
        project.spec(f"sums.m{amount}", adder(amount).replace("skip: [symbolic]", example))
    return project


def _build(project: Project, server: Loopback, *flags: str) -> tuple[float, float]:
    """Seconds on the clock, and of CPU time."""
    command = [
        sys.executable,
        "-m",
        "specc",
        "build",
        "--model",
        "openai/x",
        "--api-base",
        server.url,
        *flags,
    ]
    before, env = os.times(), {**os.environ, "OPENAI_API_KEY": "none"}
    done = subprocess.run(command, cwd=project.root, env=env, capture_output=True, text=True)
    if done.returncode:
        raise SystemExit(done.stdout + done.stderr)
    after = os.times()
    return after.elapsed - before.elapsed, sum(after[2:4]) - sum(before[2:4])


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--specs", type=int, default=32)
    parser.add_argument("--delay", type=float, default=5)
    args = parser.parse_args()
    server = Loopback(respond=lambda seen: fenced(adding(amount_in(seen.prompt))), delay=args.delay)
    with server, tempfile.TemporaryDirectory() as folder:
        serial, parallel, merged, *shards = (_project(Path(folder, name), args.specs) for name in "abcdef")
        slow, fast = _build(serial, server, "--jobs", "1"), _build(parallel, server, "--jobs", "16")
        for index, shard in enumerate(shards, 1):
            _build(shard, server, "--jobs", "16", "--shard", f"{index}/3")
            shutil.copytree(shard.root / "build", merged.root / "build", dirs_exist_ok=True)
        same = [each.output() == serial.output() for each in (parallel, merged)]
    words = ["yes" if each else "NO" for each in same]
    print("| Build | Seconds | CPU seconds | Speed-up | Same bytes |\n|---|---|---|---|---|")
    print(f"| `--jobs 1` | {slow[0]:.1f} | {slow[1]:.1f} | | |")
    print(f"| `--jobs 16` | {fast[0]:.1f} | {fast[1]:.1f} | {slow[0] / fast[0]:.1f} | {words[0]} |")
    print(f"| Three shards, merged | | | | {words[1]} |")
    return not all(same)


if __name__ == "__main__":
    raise SystemExit(main())
