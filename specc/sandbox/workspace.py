"""A sandbox's temporary folder and interpreters. The cleanup process sees that none is left behind."""

import itertools
import json
import os
import site
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from specc.sandbox import cleanup, job_files
from specc.sandbox.paths import VisiblePaths

STARTUP_SECONDS = 600  # for an interpreter to start and preload

# What an interpreter needs in order to start as this one did. Nothing else is inherited.
_INHERITED = ("LD_LIBRARY_PATH", "DYLD_LIBRARY_PATH", "PYTHONHOME", "PYTHONDONTWRITEBYTECODE", "SYSTEMROOT")

_FIXED = {
    "PYTHONHASHSEED": "0",
    "PYTHONUTF8": "1",
    "TZ": "UTC",
    "OMP_NUM_THREADS": "1",
    "OPENBLAS_NUM_THREADS": "1",
    "MKL_NUM_THREADS": "1",
    "VECLIB_MAXIMUM_THREADS": "1",
    "NUMEXPR_NUM_THREADS": "1",
    "MALLOC_ARENA_MAX": "1",  # otherwise each thread takes 64 MiB of the memory limit
    "HYPOTHESIS_STORAGE_DIRECTORY": ".hypothesis",  # relative, so that it follows a job into its folder
}

# specc and its tools are imported by location, so that nothing else in their folders becomes importable.
_BOOTSTRAP = """\
import importlib.machinery, json, sys
tools, sys.path[:], module, args = json.loads(sys.argv.pop())
class ToolFinder:
    def find_spec(self, name, path=None, target=None):
        return importlib.machinery.PathFinder.find_spec(name, [tools[name]]) if name in tools else None
sys.meta_path.insert(0, ToolFinder())
importlib.import_module(module).main(*args)
"""


class Workspace:
    def __init__(self, executable: str, paths: VisiblePaths) -> None:
        self._executable = executable
        self._paths = paths
        self._numbers = itertools.count()
        self._root = Path(tempfile.gettempdir()).resolve() / f"specc-{os.urandom(8).hex()}"
        # The cleanup process starts first, so that the folder never exists without it.
        self._cleaner = _detached(
            [sys.executable, "-I", "-S", cleanup.__file__, str(self._root)],
            self._root.parent,
            stdin=subprocess.PIPE,
        )
        self._root.mkdir(mode=0o700)

    def folder(self) -> Path:
        """A new folder that holds an empty scratch folder."""
        folder = self._root / str(next(self._numbers))
        folder.mkdir()
        (folder / job_files.SCRATCH).mkdir()
        return folder

    def spawn(
        self, module: str, args: Sequence[str], folder: Path, pass_fds: Sequence[int] = ()
    ) -> subprocess.Popen[bytes]:
        """Start an interpreter that calls `main(*args)` of a module, in the scratch folder of `folder`."""
        plan = json.dumps([self._paths.tools, self._paths.imports, module, args])
        with (folder / job_files.LOG).open("ab") as log:
            process = _detached(
                [self._executable, "-P", "-c", _BOOTSTRAP, plan],
                folder / job_files.SCRATCH,
                stderr=log.fileno(),
                pass_fds=pass_fds,
            )
        self._tell_cleaner(process.pid)
        return process

    def end(self, process: subprocess.Popen[bytes]) -> None:
        """Kill a spawned interpreter and whatever it started, and wait for it."""
        cleanup.kill(process.pid)
        self._tell_cleaner(-process.pid)
        process.wait()

    def close(self) -> None:
        """Kill what still runs, and remove every folder."""
        self._cleaner.communicate()

    def _tell_cleaner(self, number: int) -> None:
        assert self._cleaner.stdin is not None
        with suppress(OSError, ValueError):  # closed from another thread
            self._cleaner.stdin.write(b"%d\n" % number)


def startup_log(folder: Path) -> str:
    """The end of what an interpreter wrote to standard error before it ran a job."""
    try:
        return (folder / job_files.LOG).read_text("utf-8", "replace")[-job_files.DETAIL_CHARS :]
    except OSError:
        return ""


def _detached(
    command: Sequence[str],
    home: Path,
    *,
    stdin: int = subprocess.DEVNULL,
    stderr: int = subprocess.DEVNULL,
    pass_fds: Sequence[int] = (),
) -> subprocess.Popen[bytes]:
    """Start Python with a clean environment, out of reach of the terminal and its Ctrl-C."""
    environment = {name: os.environ[name] for name in _INHERITED if name in os.environ}
    environment |= _FIXED | dict.fromkeys(job_files.FOLDER_VARIABLES, str(home))
    if site.ENABLE_USER_SITE:
        environment["PYTHONUSERBASE"] = site.getuserbase()
    return subprocess.Popen(
        command,
        bufsize=0,
        cwd=home,
        env=environment,
        stdin=stdin,
        stdout=subprocess.DEVNULL,
        stderr=stderr,
        pass_fds=pass_fds,
        start_new_session=True,
        creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
    )
