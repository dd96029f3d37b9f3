"""`specc adopt`: code from a person or an agent, through the gate."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from specc.build import recording, shelf, tasks
from specc.build.linting import require_sound
from specc.build.outcomes import Built, Status
from specc.build.subjects import built_code, moved, read_code, shown_path, subject_of
from specc.build.verifying import one_spec
from specc.emit.module import code_digest, leftovers, split
from specc.findings import Finding, syntax_finding
from specc.gate.checks.static import check_rules
from specc.gate.gate import Gate
from specc.gate.results import Candidate
from specc.progress import Progress
from specc.project import evidence_files, layout, store
from specc.project.evidence import Evidence, UnitRecord
from specc.project.settings import Settings
from specc.project.sources import read_specs
from specc.project.status import State, survey
from specc.spec.model import Spec
from specc.synth.loop import module_of
from specc.synth.repair import rules_file
from specc.synth.task import SUPPLIED, Effort, Task, UnitCode


def adopt(settings: Settings, argument: str, file: str | None, voice: Progress) -> Built:
    """With no `file`, the module in the output. Units that the file lacks keep their accepted code."""
    name = one_spec(settings, argument)
    with store.lock(settings, voice.tell), Gate(settings) as gate:
        gate.warm([])
        store.recover(settings)
        found, specs = survey(settings, [name]), read_specs(settings, [name])
        if behind := [each for used in found.order[:-1] for each in found.states[used].problems]:
            return Built(name, "waiting", behind, ["a module that it uses is not up to date"])
        text = read_code(Path(file)) if file else built_code(settings, name)
        path = shown_path(settings, Path(file)) if file else layout.module_path(settings, name)
        gate.disclose(voice.tell)
        require_sound(gate, specs, [name])
        return _adopted(gate, subject_of(settings, specs, name, text), path, found.states[name], voice)


def _adopted(gate: Gate, given: Candidate, path: str, state: State, voice: Progress) -> Built:
    settings, spec = gate.settings, given.spec
    accepted = tasks.accepted_code(settings, spec, state.evidence) if state.evidence else {}
    earlier = [state.evidence] if state.evidence else evidence_files.conflicting(settings, spec.name)
    given = replace(
        given, past={target: cases for each in earlier for target, cases in each.counterexamples.items()}
    )
    try:
        own = split(spec, given.source)
        codes = {**{name: draft.code for name, draft in accepted.items()}, **own} if own else {}
        records = _records(earlier, codes)
        if refusals := _refusals(given, codes, path, settings):
            return Built(spec.name, "rejected", refusals, ["nothing was written"])
        authors = {name: _author(settings, spec, name, code, records) for name, code in codes.items()}
        drafts = {name: draft for name, (draft, _) in authors.items()}
        kept = {name: drafts[name] for name in codes if _is_recorded(name, codes[name], records)}
        source = module_of(Task(spec, given.used, kept), spec, drafts, settings.python)
    except SyntaxError as error:
        return Built(spec.name, "rejected", [syntax_finding("static", error, path)])

    subject = replace(given, source=source)
    report = gate.judge(subject, starting=lambda check: voice.doing(f"{spec.name}: {check}"))
    if report.verdict != "accepted":
        findings = moved(report.findings, source, path, given.source)
        status: Status = "rejected" if report.verdict == "rejected" else "incomplete"
        return Built(spec.name, status, findings, ["nothing was written"], report)
    units = recording.unit_records(subject, authors)
    evidence, files = recording.output(settings, subject, report, units, gate.sandbox.level)
    findings = [
        *moved(report.findings, source, evidence.module, source),
        *shelf.keep_edits(settings, state, files),
    ]
    written = store.publish(settings, evidence, files, overwrite=True)
    tried = {name: each.draft for name, each in shelf.shelved(settings, spec.name).items() if each.draft.code}
    rules_file.learn(settings, {**accepted, **tried}, drafts, voice.tell)
    shelf.clear(settings, spec.name)
    new = [unit.name for unit in spec.units if unit.name not in kept]
    return Built(spec.name, "accepted", findings, (), report, evidence, new, written)


def _records(earlier: Sequence[Evidence], codes: Mapping[str, str]) -> dict[str, UnitRecord]:
    """Where two sides of a merge know a unit, the one that has its code counts."""
    records: dict[str, UnitRecord] = {}
    for evidence in earlier:
        for name in codes.keys() & evidence.units.keys():
            if not _is_recorded(name, codes[name], records):
                records[name] = evidence.units[name]
    return records


def _refusals(given: Candidate, codes: Mapping[str, str], path: str, settings: Settings) -> list[Finding]:
    """Code that would be dropped or give way to the spec's `types`, and units that have none."""
    spec, text = given.spec, given.source
    help = "remove it, or declare it in the spec"
    findings = [
        Finding("static", "unused-code", f"no unit of the spec needs `{start}`", None, path, line, help=help)
        for line, start in leftovers(spec, text)
    ]
    broken = check_rules(spec, text, used=given.used, python=settings.python) if spec.types.text else []
    findings += [replace(each, path=path) for each in broken if each.rule == "changed-type"]
    for unit in (unit for unit in spec.units if unit.name not in codes):
        message = f"{path} does not define {unit.name}"
        findings.append(Finding("static", "missing-unit", message, None, spec.path, unit.signature.line))
    return findings


def _is_recorded(name: str, code: str, records: Mapping[str, UnitRecord]) -> bool:
    return name in records and records[name].code == code_digest(name, code)


def _author(
    settings: Settings, spec: Spec, name: str, code: str, records: Mapping[str, UnitRecord]
) -> tuple[UnitCode, Effort]:
    """Code that is still as a model wrote it stays that model's."""
    if _is_recorded(name, code, records):
        return UnitCode(code, records[name].origin, records[name].repair), recording.effort_of(records[name])
    earlier = shelf.shelved(settings, spec.name).get(name)
    if earlier and earlier.draft.code and code_digest(name, earlier.draft.code) == code_digest(name, code):
        return replace(earlier.draft, code=code), earlier.effort
    judged = sum(each.holdout_judged for each in (records.get(name), earlier and earlier.effort) if each)
    return UnitCode(code, SUPPLIED), Effort(holdout_judged=judged and judged + 1)
