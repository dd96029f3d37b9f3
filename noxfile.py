"""The project's jobs. Arguments after `--` are passed on: `nox -s build -- --force NAME`."""

import os
import sys
from pathlib import Path

import nox

HOME = Path(".nox/specc").resolve()
SCRIPTS = HOME / ("Scripts" if os.name == "nt" else "bin")
SUFFIX = ".exe" if os.name == "nt" else ""


def run(session: nox.Session, program: str, *arguments: str) -> None:
    """Run a program of the one environment that all sessions share, since it is large."""
    project = nox.project.load_toml("pyproject.toml")["project"]
    stamp, wanted = HOME / "installed", repr([str(HOME), sys.version, project])
    if not stamp.exists() or stamp.read_text("utf-8") != wanted:
        session.run(sys.executable, "-m", "venv", "--clear", str(HOME))
        python = str(SCRIPTS / f"python{SUFFIX}")
        session.run(python, "-m", "pip", "install", "--editable", ".[dev]", silent=True)
        stamp.write_text(wanted, "utf-8")
    path = os.pathsep.join([str(SCRIPTS), os.environ["PATH"]])
    session.run(str(SCRIPTS / f"{program}{SUFFIX}"), *arguments, env={"PATH": path})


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
