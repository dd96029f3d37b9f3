"""An input as lines of Python, which are run one at a time. What is reported is then what ran."""

import ast
import functools
import random
import re
from collections.abc import Sequence
from typing import Any, NamedTuple

from specc.contracts.conditions.functions import Contract
from specc.contracts.exceptions import CheckFailure, InvalidInput
from specc.contracts.execution.meter import QUICK_STEPS
from specc.contracts.session import Session
from specc.contracts.values.plans import Case
from specc.contracts.values.printing import COLLABORATOR_PREFIX, ValuePrinter, scrubbed
from specc.search.case_runner import QUICK_SECONDS
from specc.search.targets import Target

_CONTAINER_CALLS = ("set", "bytearray", "deque", "defaultdict", "OrderedDict", "Counter")
_ASYNCIO_RUN = re.compile(r"(__import__\('asyncio'\)|\basyncio)\.run\(")


class Line(NamedTuple):
    """One statement, which calls `unit` if that is set."""

    code: str
    variable: str = ""
    """The variable that it assigns."""
    unit: Contract | None = None
    parameter: str = ""
    """Set if it only makes an argument, for the next call of `unit`."""
    script: str = ""
    """The suffix of the script that it belongs to."""

    @property
    def is_callers_change(self) -> bool:
        """Whether it makes or changes a collaborator, which an instance is meant to follow."""
        return bool(re.match(rf"(try:\s+)?(del )?{COLLABORATOR_PREFIX}\w+(\.|\[| = )", self.code))


def script_of(target: Target, case: Case, suffix: str = "") -> list[Line]:
    """The last check of `case`, with a variable for each result and each container that a method is given.

    `suffix` keeps its variables apart from those of another script.
    """
    tree = ast.parse(target.written(case))
    own = {ast.unparse(node.targets[0]) for node in tree.body if isinstance(node, ast.Assign)}
    for node in ast.walk(tree):
        if isinstance(node, ast.Name) and node.id in own:
            node.id += suffix
    lines: list[Line] = []
    for statement in tree.body:
        plain = Line(ast.unparse(statement))
        if plain.is_callers_change or not isinstance(statement, ast.Expr | ast.Assign):
            lines.append(plain)
            continue
        unit, call = _unit_called(target, statement)
        number = f"{suffix}_{len(lines)}" if lines else suffix
        if unit and call and unit.is_bound:
            lines += _argument_lines(unit, call, number)
        variable = (
            ast.unparse(statement.targets[0]) if isinstance(statement, ast.Assign) else f"result{number}"
        )
        code = f"{variable} = {ast.unparse(statement.value)}"
        lines.append(Line(code, variable if variable.isidentifier() else "", unit))
    return [line._replace(script=suffix) for line in lines]


def text_of(lines: Sequence[Line]) -> str:
    return "\n".join(line.code for line in lines)


class Player:
    """Runs lines on a loaded module. Its calls are held to the preconditions, and to nothing else."""

    def __init__(self, session: Session) -> None:
        self.session = session
        self.names = dict(session.scope.namespace)

    def play(self, line: Line) -> str:
        """Run a line, and describe its outcome."""
        run = self.session.run
        try:
            run.enter("condition", exec, compiled_line(line.code), self.names)
        except InvalidInput:
            return "a call outside the preconditions"
        except (Exception, CheckFailure) as error:
            return type(error).__name__
        return self.shown(self.names.get(line.variable))

    def shown(self, value: Any) -> str:
        """The whole of a value, as text that can be compared."""
        run = self.session.run
        try:
            return scrubbed(run.enter("raw", ValuePrinter(run.spell, {}).value, value))
        except Exception:
            return type(value).__name__


def answers_of(session: Session, lines: Sequence[Line]) -> list[str]:
    """The outcome of each line. Code that uses `random` gets the same numbers each time."""
    player, before = Player(session), random.getstate()
    try:
        return [player.play(line) for line in lines]
    finally:
        random.setstate(before)


def limited(session: Session) -> Any:
    """A context that limits the time of a script."""
    session.run.steps = 2 * QUICK_STEPS  # Calls that only just finished in the search must finish again.
    return session.run.meter.clock(5 * QUICK_SECONDS, kill=False)


@functools.lru_cache(256)
def compiled_line(code: str) -> Any:
    """It awaits on the virtual clock, as conditions do."""
    return compile(_ASYNCIO_RUN.sub("__wait__(", code), "<call>", "exec", dont_inherit=True)


def _unit_called(target: Target, statement: ast.AST) -> tuple[Contract | None, ast.Call | None]:
    """The outermost use of the target's function, constructor or methods. A property has no call."""
    contracts = target.session.contracts
    for node in ast.walk(statement):
        match node:
            case ast.Call(ast.Name(target.name)):
                return contracts.get(target.name) or contracts[f"{target.name}.__init__"], node
            case ast.Call(ast.Attribute(ast.Name(), name)) | ast.Attribute(ast.Name(), name):
                if unit := contracts.get(f"{target.name}.{name}"):
                    return unit, node if isinstance(node, ast.Call) else None
    return None, None


def _argument_lines(unit: Contract, call: ast.Call, number: str) -> list[Line]:
    """Move the containers out of `call`, into variables."""
    lines = []

    def named(parameter: str, node: ast.expr) -> ast.expr:
        if not any(map(_makes_container, ast.walk(node) if isinstance(node, ast.Tuple) else [node])):
            return node
        variable = f"my_{parameter}{number}"
        lines.append(Line(f"{variable} = {ast.unparse(node)}", variable, unit, parameter))
        return ast.Name(variable)

    call.args[: len(unit.annotations)] = map(named, unit.annotations, call.args)
    for keyword in call.keywords:
        keyword.value = named(keyword.arg or "", keyword.value)
    return lines


def _makes_container(node: ast.AST) -> bool:
    if isinstance(node, ast.Call):
        return ast.unparse(node.func).rpartition(".")[2] in _CONTAINER_CALLS
    return isinstance(node, ast.List | ast.Dict | ast.Set)
