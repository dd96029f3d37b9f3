"""The `overfit` check: whether a candidate's answers come from the literals in the examples."""

import ast
from collections.abc import Iterator

from specc.findings import Finding, Severity
from specc.gate.checks.overfit.examples import Shown, own_parameters, shown_calls
from specc.gate.checks.overfit.folding import UNKNOWN, alike, fold
from specc.gate.checks.overfit.judging import Comparison
from specc.gate.checks.overfit.matching import is_peculiar
from specc.gate.checks.overfit.rows import TooLong, rows_of
from specc.gate.checks.static.candidate import ParsedModule, Unreadable, read
from specc.spec.model import Class, Function, Spec
from specc.spec.names import Def, parameters

__all__ = ["check_overfit"]

_HELP = "work the answer out from the arguments, so that it is right for inputs that no example shows"

_Fault = tuple[Severity, str, int, str]
"""The severity, the rule, the line, and what the function does."""


def check_overfit(spec: Spec, unit_name: str, source: str) -> list[Finding]:
    """At most one finding for a function, or for each method of a class. The code is read, never run."""
    try:
        candidate = read(spec, source)
    except Unreadable as error:
        found = error.finding
        return [Finding("overfit", found.rule, found.message, line=found.line, unit=unit_name)]
    return [
        Finding("overfit", rule, f"`{name}` {does}", line=line, help=_HELP, unit=unit_name, severity=severity)
        for name, (severity, rule, line, does) in _unit_faults(candidate, unit_name)
    ]


def _unit_faults(candidate: ParsedModule, unit_name: str) -> Iterator[tuple[str, _Fault]]:
    unit = candidate.spec.unit(unit_name)
    owner = next((s for s in candidate.own if isinstance(s, ast.ClassDef) and s.name == unit_name), None)
    for function in unit.methods if isinstance(unit, Class) else (unit,):
        body = owner.body if owner else candidate.own
        node = next(
            (stmt for stmt in body[::-1] if isinstance(stmt, Def) and stmt.name == function.name), None
        )
        calls = shown_calls(candidate.spec, function, is_method=owner is not None)
        if node and calls:
            faults = list(_faults(candidate, function, node, owner, calls))
            if fault := min(faults, key=lambda fault: fault[0] != "error", default=None):
                yield (f"{unit_name}.{function.name}" if owner else unit_name), fault


def _faults(
    candidate: ParsedModule, function: Function, node: Def, owner: ast.ClassDef | None, calls: list[Shown]
) -> Iterator[_Fault]:
    given = {parameter.arg for parameter in parameters(function.node.args)}
    try:
        compared = Comparison(candidate.spec, function, calls, rows_of(candidate, node, owner, given))
    except (TooLong, RecursionError):
        yield "warning", "not-followed", node.lineno, "has too many paths to be compared with the examples"
    else:
        if severity := compared.severity():
            does = (
                f"answers {len(compared.copies)} of the examples with literals picked out by their arguments"
            )
            yield severity, "example-table", compared.copies[0].row.line, does
        row = None if _reads(node, given) else compared.constant
        if row and any(call.arguments or call.context for call in calls):
            takes_input = not owner or own_parameters(function, is_method=True)
            does = "returns an example's answer whatever the input"
            yield "error" if takes_input else "warning", "constant-answer", row.line, does
        if compared.has_real_table:
            return
    lines = _quotations(candidate.reached_from(owner.name if owner else function.name), calls)
    if len(lines) >= max(2, len(calls) / 2):
        yield "error", "example-literals", min(lines), f"holds the arguments of {len(lines)} of the examples"


def _reads(function: Def, names: set[str]) -> bool:
    """Whether a function uses any of those names, other than to decide on a `raise`."""
    kept = [s for s in function.body if not (isinstance(s, ast.If) and isinstance(s.body[0], ast.Raise))]
    return any(isinstance(node, ast.Name) and node.id in names for stmt in kept for node in ast.walk(stmt))


def _quotations(code: list[ast.stmt], calls: list[Shown]) -> list[int]:
    """For each call with a peculiar argument, a line that spells it out, however the code then uses it."""
    tests = {
        part for stmt in code for n in ast.walk(stmt) if isinstance(n, ast.Assert) for part in ast.walk(n)
    }
    nodes = [n for stmt in code for n in ast.walk(stmt) if isinstance(n, ast.Constant | ast.List | ast.Tuple)]
    literals = [(value, n.lineno) for n in nodes if n not in tests and (value := fold(n)) is not UNKNOWN]
    lines = []
    for call in calls:
        wanted = [value for value in call.arguments.values() if is_peculiar(value)]
        found = [
            [line for value, line in literals if alike(value, argument) or value == repr(argument)]
            for argument in wanted
        ]
        if found and all(found):
            lines.append(found[0][0])
    return lines
