"""A project in a temporary folder, used as a user would."""

import atexit
import contextlib
import functools
import io
import json
import sys
import textwrap
from dataclasses import dataclass
from unittest import mock

from specc.cli import main
from specc.project.settings import load_settings
from specc.sandbox import Sandbox
from specc.sandbox.interpreter import describe, own_interpreter


class _LastingSandbox(Sandbox):
    """Serves every command of a test run, since starting one takes longer than most commands do."""

    def close(self):
        pass


@functools.cache
def _lasting_sandbox(confine, fork, executable, imports):
    interpreter = own_interpreter() if executable == sys.executable else describe(executable)
    sandbox = _LastingSandbox(confine=confine, fork=fork, interpreter=interpreter)
    atexit.register(Sandbox.close, sandbox)
    return sandbox


def _sandbox(project, *, confine, fork, interpreter):
    return _lasting_sandbox(confine, fork, interpreter.executable, tuple(interpreter.path))


@dataclass
class Ran:
    code: int
    out: str
    err: str

    @property
    def json(self):
        """Every line of `--format json`."""
        return [json.loads(line) for line in self.out.splitlines()]

    @property
    def findings(self):
        return [finding for result in self.json for finding in result["findings"]]

    @property
    def rules(self):
        return [finding["rule"] for finding in self.findings if finding["severity"] == "error"]


class Project:
    """Its budgets are small, and its model is `none`, and it repairs nothing."""

    def __init__(self, root):
        self.root = root.resolve()
        self.write(
            "pyproject.toml", '[tool.specc]\nmodel = "none"\ninputs = 200\npaths = 10\nrepairs = false\n'
        )

    @property
    def settings(self):
        return load_settings(self.root, {}, {})

    def write(self, path, text):
        (self.root / path).parent.mkdir(parents=True, exist_ok=True)
        (self.root / path).write_text(textwrap.dedent(text).lstrip("\n"), "utf-8")

    def read(self, path):
        return (self.root / path).read_text("utf-8")

    def edit(self, path, old, new):
        text = self.read(path)
        assert old in text
        (self.root / path).write_text(text.replace(old, new), "utf-8")

    def spec(self, name, text):
        self.write(f"specs/{name.replace('.', '/')}.yaml", text)

    def adopt(self, name, code):
        self.write(".specc/given.py", code)
        ran = self.run("adopt", name, ".specc/given.py")
        assert ran.code == 0, ran.out

    def evidence(self, name):
        return json.loads(self.read(f"build/evidence/{name.replace('.', '/')}.json"))

    def output(self):
        """The bytes of every built file."""
        files = (path for path in (self.root / "build").rglob("*") if path.is_file())
        return {path.relative_to(self.root).as_posix(): path.read_bytes() for path in files}

    def run(self, *args, model=None, cwd=".", err=None):
        """The command line, in this process. `model` stands in for whichever is named."""
        out, said = io.StringIO(), io.StringIO()
        with contextlib.ExitStack() as stack:
            stack.enter_context(contextlib.chdir(self.root / cwd))
            stack.enter_context(contextlib.redirect_stdout(out))
            stack.enter_context(contextlib.redirect_stderr(err or said))
            stack.enter_context(mock.patch("specc.gate.gate.Sandbox", _sandbox))
            if model:
                stack.enter_context(mock.patch("specc.synth.model_client.open_model", return_value=model))
            try:
                code = main(list(args))
            except SystemExit as stop:
                code = stop.code
        return Ran(code, out.getvalue(), said.getvalue())
