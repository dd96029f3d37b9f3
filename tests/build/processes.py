"""specc as a process of its own, with a program for its model."""

import os
import shlex
import subprocess
import sys
from pathlib import Path

from tests.sandbox.support import processes_in, wait_until


class Outside:
    """Runs specc on a project, with its own temporary folder and a log of its requests."""

    def __init__(self, project, folder):
        self.project = project
        self.folder = folder.resolve()
        self.temporary = self.folder / "tmp"
        self.temporary.mkdir(parents=True)
        self.hold = self.folder / "hold"
        program = [sys.executable, "-S", str(Path(__file__).with_name("program.py")), str(self.folder)]
        self.build = ["build", "--model", f"command:{shlex.join(program)}"]

    @property
    def requests(self):
        log = self.folder / "requests"
        return log.read_text().split() if log.exists() else []

    def start(self, *args, python=("-m", "specc"), env=None, **streams):
        """It leads a process group, as it would in a shell."""
        return subprocess.Popen(
            [sys.executable, *python, *args],
            cwd=self.project.root,
            env={**os.environ, "TMPDIR": str(self.temporary), **(env or {})},
            process_group=0,
            encoding="utf-8",
            **{"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, **streams},
        )

    def wait_until_none_is_left(self):
        """Every process that specc starts works in the project or in the temporary folder."""
        wait_until(lambda: not processes_in(self.temporary) and not processes_in(self.project.root))
