"""The findings that an audit reports."""

import textwrap
from dataclasses import replace

from specc.findings import Finding
from specc.review.audit.results import Gap
from specc.review.differences.compare import both_answers
from specc.spec.model import Spec

_ENTRY_INDENT = " " * 6
"""The indentation of an item of `examples` in the specs that the manual shows."""


def gap_finding(spec: Spec, module_path: str, gap: Gap) -> Finding:
    """The finding points at the signature of the function, method or class."""
    variant, difference = gap.variant, gap.difference
    preposition = "as it is in" if variant.passed_gate else "with"
    message = f"{gap.member} is also accepted {preposition} {variant.description}"
    if variant.kind == "mutant":
        message += f" ({module_path}:{variant.line})"
    message += "\n" + both_answers(difference, "the built code", "the other code")
    line = spec.clauses()[gap.member].line
    finding = Finding("audit", "gap", message, difference.call, spec.path, line)
    return replace(finding, help=_help(gap), unit=gap.unit, clause=gap.member)


def undecided_finding(spec: Spec, unit: str, why: str) -> Finding:
    """An audit that could not decide has not found the unit free of gaps."""
    message = f"other code for {unit} could not be compared with the built code: {why}"
    line = spec.unit(unit).signature.line
    return Finding("audit", "undecided", message, path=spec.path, line=line, unit=unit, clause=unit)


def _help(gap: Gap) -> str:
    if not gap.entry:
        return "no example could be written for this; add a condition that only the right answer meets"
    entry = textwrap.indent(gap.entry, _ENTRY_INDENT)
    paste = f"if the built code is right, add to the `examples` of {gap.unit}"
    if gap.variant.kind == "partial":
        return f"only a postcondition covers inputs of every size; for this input, {paste}:\n{entry}"
    return f"{paste}:\n{entry}"
