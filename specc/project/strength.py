"""The recorded strength of each unit's spec: how it is put into words, and held to `min-strength`."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

from specc.findings import Finding
from specc.project.evidence import Evidence, Strength
from specc.project.settings import Settings


class Measured(NamedTuple):
    """A unit's strength, or None if it was not measured, and a sentence about a wrong result that passes."""

    strength: Strength | None = None
    wrong_result: str = ""


def measured_in(evidence: Evidence) -> dict[str, Measured]:
    return {name: Measured(unit.strength, unit.wrong_result) for name, unit in evidence.units.items()}


def describe_strength(units: Mapping[str, Measured], module: str) -> Iterator[str]:
    """The lines of a summary. `module` is empty for a spec that may not be in the project."""
    for name, (strength, wrong_result) in units.items():
        if strength is None:
            yield f"{name}: the strength of its spec could not be measured"
        elif not strength.tried:
            yield f"{name}: no strength, since no result of it could be altered"
        elif strength.is_weak:
            yield f"{name}: weak spec, {strength}\n{wrong_result}"
        else:
            yield f"{name}: {strength}"
    if any(each.strength and each.strength.is_weak for each in units.values()):
        yield f"wrong code could be accepted; run {_refine(module)} to strengthen the spec"


def below_minimum(
    settings: Settings, module: str, path: str | None, units: Mapping[str, Measured]
) -> list[Finding]:
    """An error for each unit that `min-strength` refuses. `path` is that of the module's spec."""
    if not settings.min_strength:
        return []
    findings = []
    for name, (strength, wrong_result) in units.items():
        if strength is None:
            message = f"`min-strength` is set, but no strength is recorded for {name}"
            help = f"run `specc adopt {module}`, which measures it, keeps the code and calls no model"
            findings.append(Finding("strength", "no-strength", message, path=path, help=help, unit=name))
        elif not strength.tried:
            message = f"`min-strength` does not apply to {name}, since no result of it could be altered"
            findings.append(
                Finding("strength", "no-strength", message, path=path, unit=name, severity="warning")
            )
        elif strength.share < settings.min_strength:
            message = f"the spec of {name} is below `min-strength = {settings.min_strength:g}`: {strength}"
            help = f"{wrong_result}; run {_refine(module)}, or add a postcondition or a law"
            findings.append(Finding("strength", "weak-spec", message, path=path, help=help, unit=name))
    return findings


def recorded_below_minimum(settings: Settings, evidence: Evidence) -> list[Finding]:
    return below_minimum(settings, evidence.name, evidence.spec, measured_in(evidence))


def _refine(module: str) -> str:
    return f"`specc refine {module}`" if module else "`specc refine`"
