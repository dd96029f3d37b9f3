"""How often `specc verify` gives the known verdict on small programs.

    python -m bench.verdicts FOLDER... [--only PATTERN]... [--specc PROGRAM] [--timeout SECONDS]

Each FOLDER is a case or holds cases. A case is a folder with a `spec.yaml`. Every `right*.py` in it must be
accepted, and every `wrong*.py` rejected. Its `src/` folder, if it has one, is the project's own code, and is
not installed.
"""

import argparse
import json
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from fnmatch import fnmatch
from pathlib import Path

from bench.machine import cpu_seconds
from bench.output import log, print_table

SPEC_FILE = "spec.yaml"
SPEC_NAME = "subject"
PYPROJECT = '[project]\nname = "verdict-case"\nversion = "0"\n'


@dataclass(frozen=True)
class Outcome:
    """What specc said about one program."""

    program: str
    verdict: str
    rules: Sequence[str] = ()
    """The rules of the errors that it reported."""

    @property
    def expected(self) -> str:
        return "accepted" if self.program.startswith("right") else "rejected"

    def __str__(self) -> str:
        rules = f" ({', '.join(self.rules)})" if self.rules else ""
        return f"{self.program} {self.verdict}{rules}"


def find_cases(folder: Path) -> list[Path]:
    if (folder / SPEC_FILE).is_file():
        return [folder]
    return sorted(spec.parent for spec in folder.glob(f"*/{SPEC_FILE}"))


def programs_in(case: Path) -> list[str]:
    return sorted(path.name for pattern in ("right*.py", "wrong*.py") for path in case.glob(pattern))


def make_project(case: Path, root: Path) -> None:
    """Copy the files' contents without their permissions, since a case may be read-only."""
    sources = [path for path in case.glob("src/**/*") if path.is_file()]
    for path in [*sources, *(case / name for name in programs_in(case))]:
        copy = root / path.relative_to(case)
        copy.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(path, copy)
    (root / "specs").mkdir()
    shutil.copyfile(case / SPEC_FILE, root / "specs" / f"{SPEC_NAME}.yaml")
    (root / "pyproject.toml").write_text(PYPROJECT, "utf-8")


def read_outcomes(programs: Sequence[str], run: subprocess.CompletedProcess[str]) -> list[Outcome]:
    """A program gets no verdict when specc stops early, as it does for a fault in the spec."""
    judged = {}
    other_rules = []
    for line in run.stdout.splitlines():
        row = json.loads(line)
        rules = sorted({finding["rule"] for finding in row["findings"] if finding["severity"] == "error"})
        if "file" in row:
            judged[row["file"]] = Outcome(row["file"], row["verdict"], rules)
        else:
            other_rules += rules
    no_verdict = f"not judged, exit {run.returncode}"
    return [judged.get(name, Outcome(name, no_verdict, other_rules)) for name in programs]


def verify(specc: Path, case: Path, timeout: float) -> list[Outcome]:
    programs = programs_in(case)
    command = [str(specc), "verify", SPEC_NAME, *programs, "--format", "json"]
    with tempfile.TemporaryDirectory() as project:
        make_project(case, Path(project))
        try:
            run = subprocess.run(
                command, cwd=project, capture_output=True, encoding="utf-8", timeout=timeout, check=False
            )
        except subprocess.TimeoutExpired:
            return [Outcome(name, "timed out") for name in programs]
    if run.returncode not in (0, 1) and run.stderr:
        log(case.name, run.stderr.strip())
    return read_outcomes(programs, run)


def all_as_expected(outcomes: Sequence[Outcome]) -> bool:
    return all(outcome.verdict == outcome.expected for outcome in outcomes)


def score(outcomes: Sequence[Outcome], expected: str) -> str:
    verdicts = [outcome.verdict for outcome in outcomes if outcome.expected == expected]
    return f"{verdicts.count(expected)} of {len(verdicts)}"


def main(arguments: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", type=Path, nargs="+", metavar="FOLDER")
    parser.add_argument(
        "--only", action="append", metavar="PATTERN", help="pick cases by name, as in 'set-*'"
    )
    parser.add_argument("--specc", default=str(Path(sys.executable).with_name("specc")), metavar="PROGRAM")
    parser.add_argument(
        "--timeout", type=float, default=600, metavar="SECONDS", help="the limit for each case"
    )
    args = parser.parse_args(arguments)

    specc = shutil.which(args.specc)
    if specc is None:
        parser.error(f"there is no program {args.specc}")
    cases = []
    for folder in args.folders:
        found = find_cases(folder)
        if not found:
            parser.error(f"there is no {SPEC_FILE} in {folder} or in its folders")
        cases += found
    if args.only:
        cases = [case for case in cases if any(fnmatch(case.name, pattern) for pattern in args.only)]
        if not cases:
            parser.error(f"no case matches {' or '.join(args.only)}")
    for case in cases:
        if not programs_in(case):
            parser.error(f"there is no right*.py or wrong*.py in {case}")

    outcomes: list[Outcome] = []

    def measure(case: Path) -> list[str]:
        before = cpu_seconds()
        found = verify(Path(specc).absolute(), case, args.timeout)
        seconds = cpu_seconds() - before
        outcomes.extend(found)
        return [
            case.name,
            "yes" if all_as_expected(found) else "NO",
            "; ".join(map(str, found)),
            f"{seconds:.1f}",
        ]

    print_table(["Case", "As expected", "Verdicts", "CPU seconds"], map(measure, cases))
    print(f"\nWrong programs rejected: {score(outcomes, 'rejected')}")
    print(f"Right programs accepted: {score(outcomes, 'accepted')}")
    return 0 if all_as_expected(outcomes) else 1


if __name__ == "__main__":
    sys.exit(main())
