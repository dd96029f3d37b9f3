"""The interpreter that the `python` setting names, and what to do if it lacks a package."""

import glob
import os
import shlex
import shutil
import subprocess
import sys
from collections.abc import Iterator
from functools import cache
from importlib.machinery import PathFinder
from pathlib import Path

from specc.findings import Finding, SpeccError
from specc.project.evidence import digest
from specc.project.install_source import install_source
from specc.project.settings import Settings
from specc.sandbox.interpreter import Interpreter, describe, own_interpreter

OLDEST_MINOR = 11  # the oldest Python 3 that specc itself runs on
_PROGRAMS = ("bin/python", "Scripts/python.exe", "python.exe")  # in a POSIX, Windows and conda environment
_SITE_PACKAGES = ("lib/*/site-packages", "Lib/site-packages")
_ACTIVE_ENVIRONMENTS = ("VIRTUAL_ENV", "CONDA_PREFIX")


def interpreter_of(settings: Settings) -> Interpreter:
    """The interpreter that runs candidates. Raises `SpeccError` if specc cannot use it."""
    if settings.python is None:
        return own_interpreter()
    return _usable_interpreter(_executable(settings.root, settings.python))


def installation_digest(settings: Settings) -> str:
    """A hash of specc's files, and of the version and the installed packages of each interpreter it uses."""
    state: list[object] = [sys.version]
    for interpreter in (own_interpreter(), interpreter_of(settings)):
        state.append(os.path.realpath(interpreter.executable))
        for folder in interpreter.path:
            state += sorted(glob.glob("*.*-info", root_dir=folder))  # Their names include the versions.
    for path in sorted(Path(__file__).parents[1].rglob("*.py")):
        status = path.stat()
        state.append((status.st_mtime_ns, status.st_size))
    return digest(ascii(state))


def how_to_install(settings: Settings, name: str) -> str:
    """The help for a top-level module that the interpreter lacks."""
    for folder in _environments(settings.root):
        sites = [str(site) for pattern in _SITE_PACKAGES for site in folder.glob(pattern)]
        if sites and PathFinder.find_spec(name, sites):
            shown = folder.name if folder.parent == settings.root else folder.as_posix()
            return f'the environment {shown} has it: set `python = "{shown}"` under [tool.specc]'
    if settings.python is None:
        other = "or set `python` to an environment that has it"
        return f"install the package that provides `{name}` where specc runs, {other}"
    return f"install the package that provides `{name}` for the interpreter {settings.python}"


def _executable(root: Path, setting: str) -> str:
    """Links are not resolved, because the link in a virtual environment is what makes Python use it."""
    path = root / os.path.expanduser(setting)
    for candidate in (path, *(path / program for program in _PROGRAMS)):
        if candidate.is_file():
            return os.path.abspath(candidate)
    if found := shutil.which(setting):
        return os.path.abspath(found)
    help = "name a virtual environment or a Python program, by a path from the project's root"
    raise _error("no-interpreter", f"`python` is set to {setting}, but there is no Python there", help)


@cache
def _usable_interpreter(executable: str) -> Interpreter:
    try:
        other = describe(executable)
    except (OSError, ValueError, subprocess.TimeoutExpired) as error:
        raise _error("no-interpreter", f"cannot run {executable} as Python: {error}", None) from error
    own = own_interpreter()
    # The sandbox loads specc's own Hypothesis and CrossHair, which are compiled for one version of Python.
    if other.extension_suffix == own.extension_suffix and other.version == own.version:
        return other
    if other.version == own.version:
        message = f"{executable} is another build of Python {own.version} than the one that specc runs on"
    else:
        message = f"{executable} is Python {other.version}, but specc is installed for Python {own.version}"
    raise _error("other-python", message, _how_to_match(other))


def _how_to_match(other: Interpreter) -> str:
    if int(other.version.partition(".")[2]) < OLDEST_MINOR:
        wanted = f"an environment of Python {own_interpreter().version} that has the project's packages"
        return f"specc needs Python 3.{OLDEST_MINOR} or later, so set `python` to {wanted}"
    arguments = shlex.join(["--force", "--python", other.executable, install_source() or "SPECC_URL"])
    return f"install specc for that Python: `uv tool install {arguments}`, or the same with `pipx install`"


def _environments(root: Path) -> Iterator[Path]:
    """The environments that the project may use. None of their programs is run."""
    yield from (marker.parent for marker in sorted(root.glob("*/pyvenv.cfg")))
    yield from (Path(os.environ[name]) for name in _ACTIVE_ENVIRONMENTS if os.environ.get(name))


def _error(rule: str, message: str, help: str | None) -> SpeccError:
    return SpeccError(Finding("settings", rule, message, help=help))
