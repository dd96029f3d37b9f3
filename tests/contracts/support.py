"""Runs the runtime in this process, on the tests' own code, which is quicker than through the gate."""

import ast
import sys
from dataclasses import dataclass, field
from textwrap import dedent
from types import ModuleType

import yaml

from specc.contracts import lowered
from specc.contracts.examples import check_examples
from specc.contracts.exceptions import CheckFailure
from specc.contracts.session import Session
from specc.lower.lowering import lower
from specc.search.engine import SOURCES, Budget, Search
from specc.search.replay.checks import replay
from specc.search.seeds import Seeds
from specc.search.targets import targets_of
from specc.spec.reader import parse_spec


@dataclass
class Checked:
    code: str
    problem: CheckFailure | None = None
    searches: dict = field(default_factory=dict)
    warnings: list = field(default_factory=list)

    @property
    def search(self):
        return list(self.searches.values())[-1]

    @property
    def rule(self):
        return self.problem and self.problem.rule

    def passes(self, at_least=1):
        assert self.problem is None, f"{self.problem.message}\n{self.problem.call}"
        tried = min(search.tried for search in self.searches.values())
        assert tried >= at_least, f"only {tried} inputs were tried"
        return self

    def fails(self, rule, call=None):
        assert self.problem is not None, "nothing was found"
        assert self.problem.rule == rule, f"{self.problem.message}\n{self.problem.call}"
        assert call in (None, self.problem.call), self.problem.call
        return self.problem

    def replay(self):
        return pasted(self.code, self.problem.call)


def pasted(code, call):
    """The value of the last line of `call`, when it is pasted below `code`."""
    module, tree = ModuleType("pasted"), ast.parse(call)
    last = tree.body.pop().value if isinstance(tree.body[-1], ast.Expr) else ast.Constant(None)
    sys.modules["pasted"] = module
    try:
        exec(code, vars(module))
        exec(compile(tree, "<call>", "exec"), vars(module))
        return eval(ast.unparse(last), vars(module))
    finally:
        del sys.modules["pasted"]


def parsed(text, name="pkg.mod"):
    spec, findings = parse_spec(dedent(text), name, "specs/mod.yaml")
    assert spec is not None, findings
    return spec


def open_session(spec, code, used=()):
    """`used` lists specs with their code."""
    module = eval(lower(spec, {each.name: each for each, _ in used}), {"support": lowered})
    return Session(module, {**{each.name: dedent(source) for each, source in used}, spec.name: code})


def check(text, code, *, inputs=200, used=(), sources=SOURCES, past=()):
    """The examples, and then a search of each target. `code` goes below the spec's `types`."""
    spec = parsed(text)
    checked = Checked(f"{spec.types.text}\n{dedent(code)}")
    try:
        session = open_session(spec, checked.code, used)
        check_examples(session)
        seeds = Seeds(session).cases
        for name, target in targets_of(session).items():
            checked.searches[name] = Search(target, seeds, Budget(inputs, 0, sources), past)
            checked.searches[name].run()
            checked.warnings += replay(checked.searches[name])
    except CheckFailure as problem:
        checked.problem = problem
    return checked


def function_spec(signature, *, types="", helpers="", **keys):
    """The YAML of a spec with one function."""
    keys.setdefault("postconditions", ["True"])
    unit = {"signature": signature, **keys}
    return yaml.safe_dump({"types": dedent(types), "helpers": dedent(helpers), "functions": [unit]})


def check_function(signature, body, *, budget=200, sources=SOURCES, past=(), before="", **keys):
    """`body` is the function's, and `before` is code above it."""
    lines = "".join(f"    {line}\n" for line in dedent(body).strip().splitlines())
    code = f"{dedent(before)}\n{signature}:\n{lines}"
    return check(function_spec(signature, **keys), code, inputs=budget, sources=sources, past=past)
