"""Reading a project's specs, code and evidence. A fault in one spec hides no other."""

from collections.abc import Sequence
from dataclasses import replace

from specc.findings import Finding, errors_in
from specc.project import disk, layout
from specc.project.evidence import digest
from specc.project.settings import Settings, project_table
from specc.project.specs import lint_specs, select
from specc.project.status import ModuleState, read_status
from specc.review.report.listings import divide, numbered
from specc.review.report.targets import target_views
from specc.review.report.views import ClauseView, ModuleView, Overview
from specc.spec.model import Spec

_WORST_FIRST = ("orphaned", "unreadable", "foreign", "hidden", "edited", "stale")


def gather(settings: Settings, names: Sequence[str] = ()) -> Overview:
    """The named specs, or all. Raises `SpeccError` for a name that is no spec's."""
    selection = select(settings, names)
    specs, findings = lint_specs(settings, names)
    sound = [name for name in selection.specs if name in specs]
    faulty = {name: selection.paths[name] for name in selection.specs if name not in specs}
    faulty |= {finding.path: finding.path for finding in selection.findings if finding.path}
    wanted = [*sound, *selection.orphans]
    states = read_status(settings, wanted if faulty else names).states if wanted else {}
    modules = [
        *(_readable(settings, specs[name], states[name], findings) for name in sound),
        *(_broken(settings, name, path, findings) for name, path in faulty.items()),
        *(ModuleView(name, "orphaned", findings=states[name].problems) for name in selection.orphans),
    ]
    project = str(project_table(settings).get("name", settings.root.name))
    return Overview(project, sorted(modules, key=lambda module: module.name))


def _readable(settings: Settings, spec: Spec, state: ModuleState, findings: Sequence[Finding]) -> ModuleView:
    evidence, path = state.evidence, layout.module_path(settings, spec.name)
    data = disk.read(settings.root, path)
    as_built = evidence if evidence and data and digest(data) == evidence.files[evidence.module] else None
    current = as_built if state.current else None
    checks = current.checks if current else None
    unreached = [line for check in checks or () for line in check.unreached]
    code, rest = divide(spec, data.decode("utf-8", "replace"), unreached) if data else ({}, [])
    declared = {"types": spec.types, "helpers": spec.helpers}
    return ModuleView(
        name=spec.name,
        status="accepted" if current else _status(state),
        spec_path=spec.path,
        code_path=path if data else "",
        description=spec.description,
        findings=[*state.problems, *(finding for finding in findings if finding.path == spec.path)],
        targets=list(target_views(spec, checks, as_built.units if as_built else {}, code)),
        uses=spec.used,
        dependencies=[dependency.text for dependency in spec.dependencies],
        declarations=[
            ClauseView(key, each.text, each.line) for key, each in declared.items() if each.text.strip()
        ],
        rest=rest,
        evidence=current,
    )


def _status(state: ModuleState) -> str:
    otherwise = "missing" if state.evidence else "not built"
    return next((rule for rule in _WORST_FIRST if rule in state.rules), otherwise)


def _broken(settings: Settings, name: str, path: str, findings: Sequence[Finding]) -> ModuleView:
    own = [finding for finding in findings if finding.path == path]
    if not errors_in(own):
        message = f"{name} uses a spec that has a fault"
        own.append(Finding("spec", "faulty-use", message, path=path, help=f"run `specc lint {name}`"))
    text = (disk.read(settings.root, path) or b"").decode("utf-8", "replace")
    at_fault = {finding.line for finding in own}
    source = [
        replace(line, mark="fault") if line.number in at_fault else line for line in numbered(text, "yaml")
    ]
    return ModuleView(name, "broken", spec_path=path, findings=own, source=source)
