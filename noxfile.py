"""The project's jobs. Arguments after `--` are passed on: `nox -s build -- --force NAME`."""

import json
import os
import sys
from pathlib import Path

import nox
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

HOME = Path(".nox/specc").resolve()
"""The one environment that all sessions but `lowest` share, since it is large."""
LOWEST_HOME = Path(".nox/lowest").resolve()
SCRIPTS = "Scripts" if os.name == "nt" else "bin"
SUFFIX = ".exe" if os.name == "nt" else ""
PROJECT = nox.project.load_toml("pyproject.toml")["project"]

# Between them, these use every dependency.
LOWEST_TESTS = [
    "tests/models",  # litellm, huggingface-hub, filelock, gguf, safetensors, ml-dtypes, numpy, xllamacpp
    "tests/spec",  # pyyaml, jsonschema-rs
    "tests/emit",  # ruff
    "tests/gate/test_static.py",  # ty
    "tests/review/test_report.py",  # jinja2, markupsafe, pygments
    "tests/search/test_constraints.py",  # hypothesis
    "tests/search/test_draws.py",
    "tests/search/test_search.py",
    "tests/build/test_generated_tests.py",
    "tests/test_recorded.py",  # whole commands, with crosshair-tool
]


def executable(home: Path, program: str) -> str:
    return str(home / SCRIPTS / f"{program}{SUFFIX}")


def install(session: nox.Session, home: Path, *pins: str) -> None:
    """Make an environment with specc and its development tools, unless it is up to date."""
    stamp, wanted = home / "installed", repr([str(home), sys.version, PROJECT, *pins])
    if not stamp.exists() or stamp.read_text("utf-8") != wanted:
        session.run(sys.executable, "-m", "venv", "--clear", str(home))
        python = executable(home, "python")
        session.run(python, "-m", "pip", "install", "--editable", ".[dev]", *pins, silent=True)
        stamp.write_text(wanted, "utf-8")


def run_in(session: nox.Session, home: Path, program: str, *arguments: str) -> None:
    path = os.pathsep.join([str(home / SCRIPTS), os.environ["PATH"]])
    session.run(executable(home, program), *arguments, env={"PATH": path})


def run(session: nox.Session, program: str, *arguments: str) -> None:
    """Run a program of the shared environment."""
    install(session, HOME)
    run_in(session, HOME, program, *arguments)


def lowest_versions(session: nox.Session) -> list[Requirement]:
    """Each dependency that this system needs, pinned to the lowest version that pyproject.toml allows."""
    pins = []
    for dependency in map(Requirement, PROJECT["dependencies"]):
        versions = [each.version for each in dependency.specifier if each.operator in (">=", "==")]
        if len(versions) != 1:
            session.error(f"give {dependency.name} one lowest version in pyproject.toml, with >= or ==")
        if dependency.marker is None or dependency.marker.evaluate():
            pins.append(Requirement(f"{dependency.name}=={versions[0]}"))
    return pins


def installed_versions(session: nox.Session, home: Path) -> dict[str, str]:
    python = executable(home, "python")
    listing = session.run(python, "-m", "pip", "list", "--format=json", silent=True, stderr=None)
    return {canonicalize_name(each["name"]): each["version"] for each in json.loads(listing)}


@nox.session(python=False, default=False)
def build(session: nox.Session) -> None:
    """Bring build/ up to date with specs/."""
    run(session, "specc", "build", *session.posargs)


@nox.session(python=False)
def check(session: nox.Session) -> None:
    """Name what is stale, edited, missing or orphaned in build/."""
    run(session, "specc", "check", *session.posargs)


@nox.session(python=False, default=False)
def diff(session: nox.Session) -> None:
    """Show what changed in meaning and in behaviour since a git ref."""
    run(session, "specc", "diff", *session.posargs)


@nox.session(python=False)
def tests(session: nox.Session) -> None:
    """Run the quick tests, or after `--` the others: `-m slow`, `-m model`, `build/tests`."""
    run(session, "pytest", "--numprocesses=auto", "--dist=worksteal", *session.posargs)


@nox.session(python=False, default=False)
def lowest(session: nox.Session) -> None:
    """Run a selection of the tests, or those after `--`, with the lowest version of every dependency."""
    pins = lowest_versions(session)
    install(session, LOWEST_HOME, *map(str, pins))
    installed = installed_versions(session, LOWEST_HOME)
    for pin in pins:
        version = installed.get(canonicalize_name(pin.name))
        if version is None or version not in pin.specifier:
            session.error(f"{pin} is not installed: delete {LOWEST_HOME} and run this again")
    selection = session.posargs or LOWEST_TESTS
    run_in(session, LOWEST_HOME, "pytest", "--numprocesses=auto", "--dist=worksteal", *selection)


@nox.session(python=False)
def lint(session: nox.Session) -> None:
    """Check style, layout and the direction of imports."""
    run(session, "ruff", "check", *session.posargs)
    run(session, "ruff", "format", "--check", *session.posargs)
    run(session, "lint-imports", "--no-cache")


@nox.session(python=False)
def typecheck(session: nox.Session) -> None:
    """Run strict mypy on specc/."""
    run(session, "mypy", *session.posargs)


@nox.session(python=False, default=False)
def bench(session: nox.Session) -> None:
    """Run one benchmark: `nox -s bench -- NAME [DATA_FILE]`."""
    names = [
        path.stem for path in sorted(Path("bench").glob("*.py")) if "__main__" in path.read_text("utf-8")
    ]
    if not session.posargs or session.posargs[0] not in names:
        session.error(f"name a benchmark after `--`, then its data file: {', '.join(names)}")
    run(session, "python", "-m", f"bench.{session.posargs[0]}", *session.posargs[1:])
