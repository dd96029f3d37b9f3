"""The `overfit` check: whether a candidate's answers come from the literals in the examples.

It reads a function as rows of a condition and an answer (`rows`), finds the rows that repeat an example
(`example_rows`), and decides whether they are a shortcut or ordinary code (`severity`).
"""

import ast
from collections.abc import Iterator

from specc.findings import Finding, Severity, errors_in
from specc.gate.checks.overfit.constant_folding import UNKNOWN, alike, fold
from specc.gate.checks.overfit.example_calls import ExampleCall, example_calls, own_parameters
from specc.gate.checks.overfit.example_rows import is_distinctive
from specc.gate.checks.overfit.rows import TooManyPaths, rows_of
from specc.gate.checks.overfit.severity import RowAnalysis
from specc.gate.checks.static.candidate import ParsedModule, Unreadable, read
from specc.pycode.nodes import Def, names_in, parameters
from specc.pycode.parsing import parse_expression
from specc.spec.model import Class, Function, Spec

__all__ = ["overfit_findings"]

_HELP = "work the answer out from the arguments, so that it is right for inputs that no example shows"


def overfit_findings(spec: Spec, unit_name: str, source: str) -> list[Finding]:
    """At most one finding for a function, or for each method of a class. The code is read, never run."""
    try:
        candidate = read(spec, source)
    except Unreadable as error:
        found = error.finding
        return [Finding("overfit", found.rule, found.message, line=found.line, unit=unit_name)]
    unit = spec.unit(unit_name)
    owner = next((s for s in candidate.own if isinstance(s, ast.ClassDef) and s.name == unit_name), None)
    if isinstance(unit, Class) and owner is None:
        return []  # The `static` check reports a missing class.
    body = owner.body if owner else candidate.own
    definitions = {stmt.name: stmt for stmt in body if isinstance(stmt, Def)}
    findings = []
    for function in unit.methods if isinstance(unit, Class) else (unit,):
        calls = example_calls(spec, function, is_method=owner is not None)
        if function.name in definitions and calls:
            faults = list(_faults(candidate, function, definitions[function.name], owner, calls))
            findings += (errors_in(faults) or faults)[:1]
    return findings


def _faults(
    candidate: ParsedModule,
    function: Function,
    node: Def,
    owner: ast.ClassDef | None,
    calls: list[ExampleCall],
) -> Iterator[Finding]:
    unit = owner.name if owner else function.name
    name = f"{unit}.{function.name}" if owner else unit

    def fault(severity: Severity, rule: str, line: int, does: str) -> Finding:
        return Finding(
            "overfit", rule, f"`{name}` {does}", line=line, help=_HELP, unit=unit, severity=severity
        )

    given = {parameter.arg for parameter in parameters(function.node.args)}
    try:
        analysis = RowAnalysis(candidate.spec, function, calls, rows_of(candidate, node, owner, given))
    except (TooManyPaths, RecursionError):
        yield fault(
            "warning", "not-followed", node.lineno, "has too many paths to be compared with the examples"
        )
    else:
        if severity := analysis.severity():
            count = len(analysis.copies)
            does = f"answers {count} of the examples with literals picked out by their arguments"
            yield fault(severity, "example-table", analysis.copies[0].row.line, does)
        row = None if _reads(node, given) or _has_fixed_result(function) else analysis.constant
        if row and any(call.arguments or call.context for call in calls):
            takes_input = not owner or own_parameters(function, is_method=True)
            does = "returns an example's answer whatever the input"
            yield fault("error" if takes_input else "warning", "constant-answer", row.line, does)
        if analysis.has_real_table:
            return
    lines = _lines_with_arguments(candidate.reached_from(unit), calls)
    if len(lines) >= max(2, len(calls) / 2):
        does = f"holds the arguments of {len(lines)} of the examples"
        yield fault("error", "example-literals", min(lines), does)


def _has_fixed_result(function: Function) -> bool:
    """Whether a postcondition allows one result only, as that of a validator does: `True`, or it raises."""
    for condition in function.postconditions:
        match parse_expression(f"(\n{condition.text}\n)"):
            case ast.Name("result") | ast.UnaryOp(ast.Not(), ast.Name("result")):
                return True
            case ast.Compare(ast.Name("result"), [ast.Is() | ast.Eq()], [ast.Constant()]):
                return True
    return False


def _reads(function: Def, names: set[str]) -> bool:
    """Whether a function uses any of those names, other than to decide on a `raise`."""
    kept = [s for s in function.body if not (isinstance(s, ast.If) and isinstance(s.body[0], ast.Raise))]
    return not names.isdisjoint(names_in(*kept))


def _lines_with_arguments(code: list[ast.stmt], calls: list[ExampleCall]) -> list[int]:
    """For each call whose distinctive arguments are all literals in the code, the line of the first one."""
    nodes = [node for stmt in code for node in ast.walk(stmt)]
    asserted = {part for node in nodes if isinstance(node, ast.Assert) for part in ast.walk(node)}
    literals = [
        (value, node.lineno)
        for node in nodes
        if isinstance(node, ast.Constant | ast.List | ast.Tuple)
        and node not in asserted
        and (value := fold(node)) is not UNKNOWN
    ]
    lines = []
    for call in calls:
        wanted = [value for value in call.arguments.values() if is_distinctive(value)]
        found = [
            [line for value, line in literals if alike(value, argument) or value == repr(argument)]
            for argument in wanted
        ]
        if found and all(found):
            lines.append(found[0][0])
    return lines
