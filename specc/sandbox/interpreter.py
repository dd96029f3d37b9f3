"""The Python that runs jobs: specc's own, or that of the project's environment.

Run as a script, this file describes the interpreter that runs it. That one may be too old for specc, so the
file imports only the standard library, and its annotations are not evaluated.
"""

from __future__ import annotations

import json
import os
import subprocess
import sys
import sysconfig
from importlib.machinery import PathFinder
from importlib.util import find_spec
from typing import NamedTuple

_SECONDS = 60  # for an interpreter to answer a question
_CAN_IMPORT = "import importlib.util, sys; sys.exit(importlib.util.find_spec(sys.argv[1]) is None)"


class Interpreter(NamedTuple):
    executable: str
    version: str
    """Such as `3.11`."""
    extension_suffix: str
    """Two interpreters with the same suffix can load the same compiled packages."""
    path: list[str]
    """Its `sys.path`."""
    installation: list[str]
    """The folders of its standard library and of the libraries that it is linked with."""

    @property
    def is_own(self) -> bool:
        """Whether specc itself runs on it."""
        return self.executable == sys.executable

    def can_import(self, name: str) -> bool:
        """Whether it has a top-level module of this name. Nothing is imported."""
        if self.is_own:
            return name in sys.modules or find_spec(name) is not None
        if PathFinder.find_spec(name, self.path):
            return True
        # Only the interpreter knows its built-in modules, and the import hooks of editable installs.
        return _ask(self.executable, "-c", _CAN_IMPORT, name).returncode == 0


def own_interpreter() -> Interpreter:
    installation = [sysconfig.get_path("stdlib")]
    for prefix in (sys.base_prefix, sys.base_exec_prefix):
        for name in ("lib", getattr(sys, "platlibdir", "lib"), "share/zoneinfo"):
            installation.append(os.path.join(prefix, name))
    version = f"{sys.version_info.major}.{sys.version_info.minor}"
    suffix = sysconfig.get_config_var("EXT_SUFFIX")
    return Interpreter(sys.executable, version, suffix, list(sys.path), installation)


def describe(executable: str) -> Interpreter:
    """Raises `OSError` or `subprocess.TimeoutExpired` if it does not run, and `ValueError` if it fails."""
    done = _ask(executable, __file__)
    try:
        # A `sitecustomize` may have printed something first.
        return Interpreter(*json.loads(done.stdout.splitlines()[-1]))
    except (IndexError, TypeError, ValueError):
        raise ValueError(done.stderr.strip() or "it does not answer as Python does") from None


def _ask(executable: str, *arguments: str) -> subprocess.CompletedProcess[str]:
    command = [executable, "-I", *arguments]
    return subprocess.run(
        command, stdin=subprocess.DEVNULL, capture_output=True, errors="replace", timeout=_SECONDS
    )


if __name__ == "__main__":
    print(json.dumps(own_interpreter()))
