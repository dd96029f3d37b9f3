"""What specc costs when there is nothing to do, against `python -c "import yaml"` in the same run.

    python -m bench.idle [--sizes 100 1000] [--runs 9]

The large projects hold copies of one spec. Its code passes the gate once, and that report is recorded for
every copy, since the code is the same. Needs a POSIX system.
"""

import argparse
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from specc.build import outputs
from specc.emit.module import assemble
from specc.gate.gate import Gate
from specc.gate.generated_tests import generated_tests
from specc.gate.results import Candidate
from specc.project import store
from specc.project.settings import Settings
from specc.project.specs import read_specs
from specc.synth.task import SUPPLIED, Effort, UnitCode

ROOT = Path(__file__).parents[1]
SPEC = ROOT / "specs/intervals/bounds.yaml"
CODE = "def clamp(value: int, low: int, high: int) -> int:\n    return max(low, min(value, high))\n"
SPECC = str(Path(sys.executable).with_name("specc"))
BASELINE = [sys.executable, "-c", "import yaml"]


def make_project(root: Path, size: int) -> None:
    """Make a project that is built and committed, in packages of fifty modules."""
    for index in range(size):
        path = root / f"specs/pack{index // 50}/module{index}.yaml"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(f"{SPEC.read_text('utf-8')}# copy {index}\n", "utf-8")
    settings = Settings(root)
    report, tests = None, ""
    with store.lock(settings, print), Gate(settings, keeps_corpus=True) as gate:
        for spec in read_specs(settings).values():
            candidate = Candidate(
                spec, assemble(spec, {"clamp": CODE}, used=[], python=settings.target_python)
            )
            report = report or gate.judge(candidate)
            tests = tests or generated_tests(gate, candidate, report)
            authors = {"clamp": (UnitCode(CODE, SUPPLIED), Effort())}
            evidence, files = outputs.render(settings, candidate, report, authors, gate.sandbox.level, tests)
            store.publish(settings, evidence, files, overwrite=False)
    author = ["-c", "user.name=bench", "-c", "user.email=bench@example.com"]
    for arguments in (["init", "-q"], ["add", "."], [*author, "commit", "-qm", "Build"]):
        subprocess.run(["git", *arguments], cwd=root, check=True)


def cost(command: list[str], root: Path) -> tuple[float, float]:
    """The seconds and megabytes of one run."""
    started = time.perf_counter()
    process = subprocess.Popen(command, cwd=root, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode:
        raise subprocess.CalledProcessError(process.returncode, command)
    return time.perf_counter() - started, usage.ru_maxrss / 1024


def rows(label: str, root: Path, runs: int) -> None:
    """Each command takes turns with the baseline, after one run that fills the caches. `lint` runs once."""
    for name, arguments in (("build", ["--model", "none"]), ("check", []), ("diff", []), ("lint", [])):
        count = 1 if name == "lint" else runs + 1
        pairs = [(cost(BASELINE, root), cost([SPECC, name, *arguments], root)) for _ in range(count)][-runs:]
        base, seconds = (statistics.median(pair[side][0] for pair in pairs) for side in (0, 1))
        memory = max(own[1] for _, own in pairs)
        print(f"| {label} | `{name}` | {seconds:.3f} | {seconds / base:.1f} | {memory:.0f} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sizes", type=int, nargs="*", default=[100, 1000])
    parser.add_argument("--runs", type=int, default=9)
    parser.add_argument("--make", nargs=2, help=argparse.SUPPRESS)
    args = parser.parse_args()
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    if args.make:
        return make_project(Path(args.make[0]), int(args.make[1]))
    print("| Specs | Command | Seconds | Times `import yaml` | MB |\n|---|---|---|---|---|")
    rows("this project's", ROOT, args.runs)
    for size in args.sizes:
        with tempfile.TemporaryDirectory() as folder:
            # In another process, because a child's peak memory starts at its parent's.
            subprocess.run([sys.executable, "-m", "bench.idle", "--make", folder, str(size)], check=True)
            rows(f"{size:,}", Path(folder), args.runs)
    return None


if __name__ == "__main__":
    main()
