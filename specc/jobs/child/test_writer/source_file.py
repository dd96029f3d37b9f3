"""Puts tests together into a file, with the imports and definitions that they need."""

import ast
import itertools
import textwrap
from collections import defaultdict
from collections.abc import Iterable, Sequence

from hypothesis import strategies as st

from specc.contracts.conditions.namespace import ALWAYS_IMPORTED, HYPOTHESIS_STRATEGIES
from specc.contracts.examples import examples_of
from specc.contracts.session import Session
from specc.contracts.values.compare import Approx
from specc.contracts.values.imports import split_imports
from specc.emit.generated_tests import SHARED_MODULE, path_statement
from specc.pycode.scopes import free_names
from specc.search.targets import targets_of

WIDTH = 100
_FUTURE = "from __future__ import annotations"
_FROM_HYPOTHESIS = {
    "hypothesis": ("assume", "given"),
    "hypothesis.stateful": ("RuleBasedStateMachine", "initialize", "rule", "run_state_machine_as_test"),
}


def block(head: str, body: Iterable[str]) -> str:
    """A compound statement. `head` has no colon."""
    return f"{head}:\n" + textwrap.indent("\n".join(body), "    ")


def comment(text: str) -> str:
    return textwrap.fill(text, WIDTH, initial_indent="# ", subsequent_indent="# ")


class SourceFile:
    """The names of one module's tests. `folders` are put on `sys.path`."""

    def __init__(self, session: Session, folders: Sequence[str]) -> None:
        self._session = session
        self._folders = folders
        self._taken = _names_in_spec(session)
        self.tests: set[str] = set()
        """The names that have been given to tests."""
        self._imports: defaultdict[str, list[str]] = defaultdict(list)
        """The statements that bind each name."""
        self._add_imports_of_spec()
        self.support = self.new_name("support")
        self._imports[self.support] = [f"import {SHARED_MODULE} as {self.support}"]
        is_st_taken = all(session.scope.namespace["st"] is not each for each in (HYPOTHESIS_STRATEGIES, st))
        self.st = self.new_name("st") if is_st_taken else "st"
        self._imports[self.st] = [f"from hypothesis import strategies as {self.st}"]
        self.hypothesis: dict[str, str] = {}
        """What this file calls each name from Hypothesis."""
        for module, names in _FROM_HYPOTHESIS.items():
            for name in names:
                alias = self.hypothesis[name] = self.new_name(name)
                imported = name if alias == name else f"{name} as {alias}"
                self._imports[alias] = [f"from {module} import {imported}"]

    def new_name(self, wanted: str) -> str:
        """A name that neither the spec nor another test uses."""
        name = wanted.replace(".", "_")
        while name in self._taken:
            name += "_"
        self._taken.add(name)
        if name.startswith("test_"):
            self.tests.add(name)
        return name

    def text(self, parts: Sequence[str]) -> str:
        """A whole file that holds these top-level statements and comments."""
        session, namespace = self._session, self._session.scope.namespace
        value_imports, tests = split_imports("\n\n\n".join(parts), namespace)
        used = free_names(ast.parse(tests))
        definitions = session.run.example_definitions.needed_by("\n".join(sorted(used)), namespace)
        helpers = session.spec.helpers.replace(_FUTURE, "", 1).strip()
        setup = "\n\n\n".join(filter(None, [helpers, *definitions]))
        needed = free_names(ast.parse(f"{setup}\n{tests}"))
        statements = [each for name in sorted(needed) for each in self._imports.get(name, ())]
        sections = [
            _FUTURE if _FUTURE in session.spec.helpers else "",
            "import sys\nfrom pathlib import Path",
            path_statement(self._folders),
            _merged([*statements, *value_imports]),
        ]
        head = "\n\n".join(filter(None, sections))
        not_tests = "\n".join(self._not_tests(needed | used, helpers))
        return "\n\n\n".join(filter(None, [head, setup, not_tests, tests])) + "\n"

    def _not_tests(self, used: set[str], helpers: str) -> list[str]:
        """Keep pytest from collecting the spec's own functions and classes."""
        defined = {getattr(statement, "name", "") for statement in ast.parse(helpers).body}
        namespace = self._session.scope.namespace
        names = (name for name in sorted(used | defined) if name.startswith(("test", "Test")))
        return [f"{name}.__test__ = False" for name in names if callable(namespace.get(name))]

    def _add_imports_of_spec(self) -> None:
        """Later statements win, in the order in which the gate binds the names."""
        spec, scope = self._session.spec, self._session.scope
        self._imports.update({name: [f"import {name}"] for name in ALWAYS_IMPORTED})
        if scope.namespace["approx"] is Approx:
            self._imports["approx"] = [f"from {SHARED_MODULE} import approx"]
        for name in [*scope.public, *(function.name for function in spec.functions)]:
            self._imports[name] = [f"from {spec.name} import {name}"]
        for used in spec.uses:
            self._imports.update({name: [f"from {used.name} import {name}"] for name in used.exports})
        imported: defaultdict[str, list[str]] = defaultdict(list)
        for name in spec.dependencies:
            imported[name.partition(".")[0]].append(f"import {name}")
        for statement in ast.parse(spec.types).body:
            if isinstance(statement, ast.Import | ast.ImportFrom):
                start = f"from {statement.module} " if isinstance(statement, ast.ImportFrom) else ""
                for alias in statement.names:
                    name = alias.asname or alias.name.partition(".")[0]
                    imported[name].append(f"{start}import {ast.unparse(alias)}")
        self._imports.update(imported)


def _names_in_spec(session: Session) -> set[str]:
    domains = [*session.contracts.values(), *(target.domain for target in targets_of(session).values())]
    examples = itertools.chain(examples_of(session.spec), examples_of(session.spec, "holdout"))
    nodes = (node for _, example in examples for node in ast.walk(ast.parse(example.code)))
    names = {node.id for node in nodes if isinstance(node, ast.Name)}
    return names.union(session.scope.namespace, *(domain.variables for domain in domains))


def _merged(statements: Sequence[str]) -> str:
    """The import statements in order, with one line for each module."""
    members: defaultdict[str, set[str]] = defaultdict(set)
    for statement in statements:
        if statement.startswith("from "):
            start, _, names = statement.partition(" import ")
            members[start].update(names.split(", "))
    plain = sorted({each for each in statements if each.startswith("import ")})
    return "\n".join(
        [*plain, *(f"{start} import {', '.join(sorted(members[start]))}" for start in sorted(members))]
    )
