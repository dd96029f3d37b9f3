"""Every fault in the specs, with those that show only when their Python runs."""

from collections.abc import Iterable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor

from specc.findings import Finding, raise_errors
from specc.gate.gate import Gate
from specc.gate.spec_lint import spec_faults
from specc.project.settings import Settings
from specc.project.sources import lint_specs
from specc.spec.model import Spec
from specc.spec.scope import missing_dependencies


def lint(settings: Settings, names: Sequence[str]) -> tuple[list[str], list[Finding]]:
    """The specs that could be read, and the faults of all."""
    specs, findings = lint_specs(settings, names)
    with Gate(settings) as gate:
        return sorted(specs), [*findings, *faults_of(gate, specs, specs)]


def faults_of(gate: Gate, specs: Mapping[str, Spec], names: Iterable[str]) -> list[Finding]:
    """The faults of specs that have been read."""

    def faults(name: str) -> list[Finding]:
        return missing_dependencies(specs[name]) or spec_faults(gate, specs[name], specs)

    pool = ThreadPoolExecutor(gate.cores)
    try:
        return list(dict.fromkeys(finding for found in pool.map(faults, names) for finding in found))
    finally:
        pool.shutdown(wait=False, cancel_futures=True)


def require_sound(gate: Gate, specs: Mapping[str, Spec], names: Iterable[str]) -> None:
    """Raise `SpeccError` if one of the named specs is at fault."""
    raise_errors(faults_of(gate, specs, names))
