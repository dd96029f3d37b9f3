"""`specc lint`: the errors in specs, including those that show only when their Python is run."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor

from specc.findings import Finding, raise_errors
from specc.gate.gate import Gate
from specc.gate.spec_lint import spec_faults
from specc.jobs.spec_faults import UNREAD_METADATA
from specc.project.cache import Cache
from specc.project.imported import doubled_classes, missing_modules
from specc.project.settings import Settings
from specc.project.specs import lint_specs, select
from specc.spec.model import Spec


def lint(settings: Settings, names: Sequence[str]) -> tuple[list[str], list[Finding]]:
    """The names of the specs that could be loaded, and the findings for all the specs."""
    specs, findings = lint_specs(settings, names)
    cache = Cache(settings)
    with Gate(settings) as gate:
        findings += lint_loaded(gate, specs, specs, cache.linted)
    cache.save(set(select(settings, ()).paths))
    return sorted(specs), findings


def lint_loaded(
    gate: Gate, specs: Mapping[str, Spec], names: Iterable[str], passed: dict[str, str] | None = None
) -> list[Finding]:
    """Lint specs that are already loaded, in parallel. See `spec_faults` for `passed`."""

    def lint_one(name: str) -> list[Finding]:
        spec = specs[name]
        faults = missing_modules(gate.modules, spec) or spec_faults(gate, spec, specs, passed)
        return [*faults, *doubled_classes(gate.modules, spec, specs)]

    pool = ThreadPoolExecutor(gate.cores)
    try:
        return list(dict.fromkeys(finding for found in pool.map(lint_one, names) for finding in found))
    finally:
        pool.shutdown(wait=False, cancel_futures=True)


def require_valid_specs(
    gate: Gate, specs: Mapping[str, Spec], names: Iterable[str], log: Callable[[str], None]
) -> None:
    """Raise the errors. Of the warnings, log those which say that a part of a spec is not checked."""
    findings = lint_loaded(gate, specs, names)
    raise_errors(findings)
    for each in findings:
        if each.rule == UNREAD_METADATA:
            log(f"warning: {each.path}:{each.line}: {each.message}")
