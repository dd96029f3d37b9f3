"""`specc lint`: the errors in specs, including those that show only when their Python is run."""

import itertools
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor

from specc.findings import Finding, raise_errors
from specc.gate.gate import Gate
from specc.gate.spec_lint import spec_faults
from specc.jobs.spec_faults import UNREAD_METADATA
from specc.progress import Progress
from specc.project.cache import Cache
from specc.project.imported import doubled_classes, missing_modules
from specc.project.settings import Settings
from specc.project.specs import lint_specs, select
from specc.spec.model import Spec


def lint(settings: Settings, names: Sequence[str], progress: Progress) -> tuple[list[str], list[Finding]]:
    """The names of the specs that could be loaded, and the findings for all the specs."""
    with progress.task("reading the specs"):
        specs, findings = lint_specs(settings, names)
    cache = Cache(settings)
    with Gate(settings) as gate:
        findings += lint_loaded(gate, specs, list(specs), progress, cache.linted)
    cache.save(set(select(settings, ()).paths))
    return sorted(specs), findings


def lint_loaded(
    gate: Gate,
    specs: Mapping[str, Spec],
    names: Sequence[str],
    progress: Progress,
    passed: dict[str, str] | None = None,
) -> list[Finding]:
    """Lint specs that are already loaded, in parallel. See `spec_faults` for `passed`."""

    def lint_one(number: int, name: str) -> list[Finding]:
        spec = specs[name]
        with progress.task(f"{name}: checking the spec, {number} of {len(names)}"):
            faults = missing_modules(gate.modules, spec) or spec_faults(gate, spec, specs, passed)
            return [*faults, *doubled_classes(gate.modules, spec, specs)]

    pool = ThreadPoolExecutor(gate.cores)
    try:
        results = pool.map(lint_one, itertools.count(1), names)
        return list(dict.fromkeys(finding for found in results for finding in found))
    finally:
        pool.shutdown(wait=False, cancel_futures=True)


def require_valid_specs(
    gate: Gate, specs: Mapping[str, Spec], names: Sequence[str], progress: Progress
) -> None:
    """Raise the errors. Of the warnings, log those which say that a part of a spec is not checked."""
    findings = lint_loaded(gate, specs, names, progress)
    raise_errors(findings)
    for each in findings:
        if each.rule == UNREAD_METADATA:
            progress.log(f"warning: {each.path}:{each.line}: {each.message}")
