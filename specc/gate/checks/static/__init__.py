"""The `static` check: everything that can be told about a candidate without running it."""

import sys
from collections.abc import Collection, Mapping
from types import MappingProxyType

from specc.findings import Finding
from specc.gate.checks.static.candidate import Unreadable, read
from specc.gate.checks.static.declarations import declaration_faults
from specc.gate.checks.static.imports import Allowed, import_faults
from specc.gate.checks.static.patching import patch_faults
from specc.gate.checks.static.policy import PURE_STDLIB
from specc.gate.checks.static.purity import PurityChecker
from specc.gate.checks.static.resolver import NameResolver
from specc.gate.checks.static.typecheck import TypeCheckerError, type_faults
from specc.project.imported import SourceFile
from specc.spec.model import Spec

__all__ = ["PURE_STDLIB", "TypeCheckerError", "check_rules", "check_types"]

Used = Mapping[str, tuple[Spec, str]]
"""The spec and the module source of everything that a spec uses, transitively, by name."""

_NOTHING: Used = MappingProxyType({})


def check_rules(
    spec: Spec,
    source: str,
    *,
    used: Used = _NOTHING,
    stdlib: Collection[str] | None = None,
    python: str = "3.11",
) -> list[Finding]:
    """Syntax, declarations, imports and purity, from the syntax tree alone, in order of position."""
    try:
        candidate = read(spec, source, python)
    except Unreadable as error:
        return [error.finding]
    allowed = Allowed.of(spec, [other for other, _ in used.values()], stdlib)
    resolver = NameResolver(candidate, allowed)
    findings = [
        *declaration_faults(candidate, resolver, allowed),
        *import_faults(candidate, allowed),
        *PurityChecker(candidate, resolver, allowed).faults(),
        *patch_faults(candidate, resolver),
    ]
    return sorted(dict.fromkeys(findings), key=lambda finding: (finding.line or 0, finding.column or 0))


def check_types(
    spec: Spec,
    source: str,
    *,
    used: Used = _NOTHING,
    python: str = "3.11",
    own: Mapping[str, SourceFile] = MappingProxyType({}),
    interpreter: str = sys.executable,
) -> list[Finding]:
    """What ty finds: an error where the code is sure to go wrong, and a warning where it only may.

    `own` has the modules of the project, and `interpreter` its packages.
    Raises `TypeCheckerError` if ty crashes or runs out of time.
    """
    try:
        candidate = read(spec, source, python)
    except Unreadable as error:
        return [error.finding]
    return type_faults(candidate, {name: text for name, (_, text) in used.items()}, python, own, interpreter)
