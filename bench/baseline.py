"""What people do without specc: a pytest and Hypothesis process, and then a `crosshair check` process.

Nothing here is sandboxed, so give it only code that you would run yourself.
"""

import ast
import os
import re
import resource
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

from specc.spec.model import Code, Spec

SECONDS = 20
"""Of CPU time, for each process."""

_CONTRACT = '''\
import candidate
{types}
{helpers}

def contract({parameters}) -> {returns}:
    r"""
{conditions}
    """
    # crosshair: max_iterations={paths}
    return candidate.{name}({arguments})
'''
_TESTS = """\
import atexit, contextlib, copy, pathlib, types
import hypothesis
from candidate import {name}
{types}
{helpers}

TRIED = []
atexit.register(lambda: pathlib.Path("tried").write_text(str(len(TRIED))))

def test_examples():
{examples}

@hypothesis.seed(0)
@hypothesis.settings(
    max_examples={inputs}, deadline=None, database=None, suppress_health_check=list(hypothesis.HealthCheck)
)
@hypothesis.given(...)
def holds({parameters}):
{preconditions}
    TRIED.append(1)
    old = types.SimpleNamespace({copies})
    result = {name}({arguments})
{postconditions}

def test_contract():
    with contextlib.suppress(hypothesis.errors.Unsatisfiable):
        holds()
"""


class Baseline(NamedTuple):
    """`ending` is "accepted", "rejected", or "stopped" at the limit on time or memory."""

    ending: str
    inputs: int


def warm(folder: Path) -> None:
    """Fill Hypothesis's caches, as in a project that has been tested before."""
    (folder / "first.py").write_text("import hypothesis\nhypothesis.strategies.text().validate()\n")
    _run(folder, "first").check_returncode()


def check(folder: Path, spec: Spec, code: str, inputs: int, paths: int) -> Baseline:
    """Judge `code` in `folder`, where Hypothesis keeps its caches. Each tool stops at its first failure."""
    _write(folder, spec, code, inputs, paths)
    ran = _run(folder, "pytest", "-x", "-q", "-p", "no:cacheprovider", "test_contract.py")
    if ran.returncode == 0 and paths:
        limits = [f"--max_uninteresting_iterations={paths}", "--per_path_timeout=5"]
        ran = _run(folder, "crosshair", "check", "--analysis_kind=PEP316", *limits, "contract.py")
    tried = int((folder / "tried").read_text())
    if ran.returncode < 0 or "MemoryError" in ran.stdout:
        return Baseline("stopped", tried)
    if ran.returncode > 1 or (ran.returncode and not re.search("FAILED test_| when calling ", ran.stdout)):
        raise RuntimeError(f"the baseline could not run:\n{ran.stdout}{ran.stderr}")
    return Baseline("rejected" if ran.returncode else "accepted", tried)


def _write(folder: Path, spec: Spec, code: str, inputs: int, paths: int) -> None:
    if len(spec.units) != 1 or spec.classes or spec.invariants or spec.functions[0].raises:
        raise ValueError("the baseline takes a spec of one function, without `raises` or laws")
    [function] = spec.functions
    node = function.node
    names = [parameter.arg for parameter in node.args.args]
    before, after = _lines(function.preconditions), _lines(function.postconditions)
    examples = _lines(tuple(example.code for example in function.examples))
    renamed = [re.sub(r"\bold\.", "__old__.", re.sub(r"\bresult\b", "__return__", each)) for each in after]
    conditions = [f"pre: {each}" for each in before]
    conditions += [f"post[{', '.join(function.mutates)}]:", *(f"    {each}" for each in renamed or ["True"])]
    fields = {
        "types": spec.types.text,
        "helpers": spec.helpers.text,
        "name": function.name,
        "parameters": ", ".join(map(ast.unparse, node.args.args)),
        "returns": node.returns and ast.unparse(node.returns),
        "arguments": ", ".join(names),
        "copies": ", ".join(f"{name}=copy.deepcopy({name})" for name in function.mutates),
        "conditions": _block("{}", conditions),
        "examples": _block("assert {}", examples or ["True"]),
        "preconditions": _block("hypothesis.assume({})", before),
        "postconditions": _block("assert {}", after),
        "inputs": inputs,
        "paths": paths,
    }
    (folder / "tried").write_text("0")
    (folder / "candidate.py").write_text(code, "utf-8")
    (folder / "contract.py").write_text(_CONTRACT.format(**fields), "utf-8")
    (folder / "test_contract.py").write_text(_TESTS.format(**fields), "utf-8")


def _lines(expressions: tuple[Code, ...]) -> list[str]:
    return [ast.unparse(ast.parse(f"({each.text}\n)")) for each in expressions]


def _block(form: str, lines: list[str]) -> str:
    return "\n".join(f"    {form.format(line)}" for line in lines)


def _run(folder: Path, *arguments: str) -> subprocess.CompletedProcess[str]:
    def limit() -> None:
        resource.setrlimit(resource.RLIMIT_CPU, (SECONDS, SECONDS))
        resource.setrlimit(resource.RLIMIT_AS, (2 << 30, 2 << 30))

    return subprocess.run(
        [sys.executable, "-B", "-m", *arguments],
        cwd=folder,
        env={"PATH": os.defpath, "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1", "PYTHONHASHSEED": "0"},
        preexec_fn=limit,
        capture_output=True,
        text=True,
        errors="replace",
    )
