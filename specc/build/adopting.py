"""`specc adopt`: running code from a person or an agent through the gate, and publishing it."""

import ast
import io
import tokenize
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from specc.build import backups, outputs, planning, rejected
from specc.build.code_files import (
    built_code,
    load_candidate,
    outer_comments,
    read_code,
    relocate,
    shown_path,
    with_absolute_imports,
)
from specc.build.linting import require_valid_specs
from specc.build.results import ModuleResult, Status
from specc.build.verifying import one_spec
from specc.emit.outer_comments import take_outer_comments
from specc.findings import Finding, syntax_finding
from specc.gate.checks.static import check_rules
from specc.gate.checks.static.candidate import ParsedModule, lines_of
from specc.gate.gate import Gate
from specc.gate.generated_tests import generated_tests
from specc.gate.results import Candidate
from specc.gate.strength import measure_strength
from specc.progress import Progress
from specc.project import evidence_files, layout, store
from specc.project.counterexamples import with_remembered
from specc.project.evidence import Evidence, UnitRecord
from specc.project.settings import Settings
from specc.project.specs import read_specs
from specc.project.status import ModuleState, read_status
from specc.project.strength import recorded_below_minimum
from specc.pycode.digest import code_digest
from specc.pycode.main_block import is_main_block
from specc.pycode.parsing import parse
from specc.spec.model import Spec
from specc.spec.unit_code import leftovers, split
from specc.synth.loop import module_of
from specc.synth.repair import rules_file
from specc.synth.task import SUPPLIED, Effort, Task, UnitCode


def adopt(settings: Settings, argument: str, file: str | None, progress: Progress) -> ModuleResult:
    """Adopt `file`, or else the built module. Units that the file lacks keep their accepted code."""
    name = one_spec(settings, argument)
    with store.lock(settings, progress.log), Gate(settings, keeps_corpus=True) as gate:
        gate.warm([])
        store.recover(settings)
        project = read_status(settings, [name])
        specs = read_specs(settings, [name])
        if outdated := [each for used in project.order[:-1] for each in project.states[used].problems]:
            return ModuleResult(name, "waiting", outdated, ["a module that it uses is not up to date"])
        text = read_code(Path(file)) if file else built_code(settings, name)
        path = shown_path(settings, Path(file)) if file else layout.module_path(settings, name)
        text = with_absolute_imports(settings, settings.root / path, text)
        gate.disclose(progress.log)
        require_valid_specs(gate, specs, [name], progress)
        given = load_candidate(settings, specs, name, text)
        return _adopt_candidate(gate, given, path, project.states[name], progress)


def _adopt_candidate(
    gate: Gate, given: Candidate, path: str, state: ModuleState, progress: Progress
) -> ModuleResult:
    settings, spec = gate.settings, given.spec
    accepted = planning.accepted_code(settings, spec, state.evidence)
    earlier = [state.evidence] if state.evidence else evidence_files.conflicting(settings, spec.name)
    past = {target: cases for each in earlier for target, cases in each.counterexamples.items()}
    given = replace(given, counterexamples=with_remembered(settings, spec.name, past))
    try:
        comments, text = take_outer_comments(spec, given.source)
        if path != (built := layout.module_path(settings, spec.name)):
            comments = comments.over(outer_comments(settings, spec, built))
        given = replace(given, source=text)
        own = split(spec, given.source)
        codes = {**{name: draft.code for name, draft in accepted.items()}, **own} if own else {}
        records = _records(earlier, codes)
        if refusals := _refusals(given, codes, path, settings):
            return ModuleResult(spec.name, "rejected", refusals, ["nothing was written"])
        authors = {name: _author(settings, spec, name, code, records) for name, code in codes.items()}
        units = {name: draft for name, (draft, _) in authors.items()}
        kept = {name: units[name] for name in codes if _is_recorded(name, codes[name], records)}
        source = module_of(
            Task(spec, given.used, kept, comments=comments), spec, units, settings.target_python
        )
    except SyntaxError as error:
        return ModuleResult(spec.name, "rejected", [syntax_finding("static", error, path)])

    candidate = replace(given, source=source)
    report = gate.judge(candidate, on_check=lambda check: progress.status(f"{spec.name}: {check}"))
    if report.verdict != "accepted":
        findings = relocate(report.findings, source, path, given.source)
        status: Status = "rejected" if report.verdict == "rejected" else "incomplete"
        return ModuleResult(spec.name, status, findings, ["nothing was written"], report)
    progress.status(f"{spec.name}: measuring strength")
    report = measure_strength(gate, candidate, report)
    progress.status(f"{spec.name}: writing tests")
    tests = generated_tests(gate, candidate, report)
    evidence, files = outputs.render(settings, candidate, report, authors, gate.sandbox.level, tests)
    findings = [
        *relocate(report.findings, source, evidence.module, source),
        *_dropped_main(given, path),
        *_dropped_comments(given, source, path),
        *backups.save_edited(settings, state, files),
        *backups.save_accepted(settings, state.evidence, evidence, kept),
        *recorded_below_minimum(settings, evidence),
    ]
    written = store.publish(settings, evidence, files, overwrite=True)
    tried = {name: each.draft for name, each in rejected.load(settings, spec.name).items() if each.draft.code}
    rules_file.learn(settings, {**accepted, **tried}, units, progress.log)
    rejected.clear(settings, spec.name)
    new = [unit.name for unit in spec.units if unit.name not in kept]
    return ModuleResult(spec.name, "accepted", findings, (), report, evidence, new, written)


def _records(earlier: Sequence[Evidence], codes: Mapping[str, str]) -> dict[str, UnitRecord]:
    """The record of each unit. If both sides of a merge conflict have one, that with the same code wins."""
    records: dict[str, UnitRecord] = {}
    for evidence in earlier:
        for name in codes.keys() & evidence.units.keys():
            if not _is_recorded(name, codes[name], records):
                records[name] = evidence.units[name]
    return records


def _refusals(given: Candidate, codes: Mapping[str, str], path: str, settings: Settings) -> list[Finding]:
    """Errors for code that would be dropped or replaced by the spec's `types`, and for missing units."""
    spec, text = given.spec, given.source
    help = "remove it, or declare it in the spec"
    for_main = _lines_for_main(given)
    findings = [
        Finding("static", "unused-code", f"no unit of the spec needs `{start}`", None, path, line, help=help)
        for line, start in leftovers(spec, text)
        if line not in for_main
    ]
    if spec.types.text:
        broken = check_rules(spec, text, used=given.used, python=settings.target_python)
        findings += [replace(each, path=path) for each in broken if each.rule == "changed-type"]
    for unit in (unit for unit in spec.units if unit.name not in codes):
        message = f"{path} does not define {unit.name}"
        findings.append(Finding("static", "missing-unit", message, None, spec.path, unit.signature.line))
    return findings


def _lines_for_main(given: Candidate) -> list[int]:
    """The lines of the `__main__` block, and of the functions and constants that only it uses."""
    module = ParsedModule(given.spec, given.source, parse(given.source))
    blocks = [stmt for stmt in module.tree.body if isinstance(stmt, ast.If) and is_main_block(stmt)]
    dropped: list[ast.stmt] = [block for block in blocks if not block.orelse]
    dropped += [stmt for stmt in module.tree.body if stmt in module.for_main]
    return sorted(line for stmt in dropped for line in lines_of(stmt))


def _dropped_main(given: Candidate, path: str) -> Iterator[Finding]:
    if lines := _lines_for_main(given):
        message = "the `__main__` block, and what only it uses, is not in the built module"
        help = "keep it in a script that imports the built module"
        yield Finding("build", "main-dropped", message, None, path, lines[0], help=help, severity="warning")


def _dropped_comments(given: Candidate, adopted: str, path: str) -> Iterator[Finding]:
    """A warning for each comment that has no place in the module, such as one on an import."""
    kept = "".join(adopted.split())  # The formatter changes the spaces in comments.
    for_main = _lines_for_main(given)
    for token in tokenize.generate_tokens(io.StringIO(given.source).readline):
        if token.start[0] in for_main:
            continue
        if token.type == tokenize.COMMENT and "".join(token.string.split()) not in kept:
            message = f"this comment is not in the built module: {token.string}"
            help = "to keep it, put it directly above a definition, or at the start or the end of the file"
            yield Finding(
                "build",
                "comment-dropped",
                message,
                path=path,
                line=token.start[0],
                help=help,
                severity="warning",
            )


def _is_recorded(name: str, code: str, records: Mapping[str, UnitRecord]) -> bool:
    return name in records and records[name].code == code_digest(name, code)


def _author(
    settings: Settings, spec: Spec, name: str, code: str, records: Mapping[str, UnitRecord]
) -> tuple[UnitCode, Effort]:
    """Code that is unchanged since a model wrote it is still credited to that model."""
    if _is_recorded(name, code, records):
        return UnitCode(code, records[name].origin, records[name].repair), outputs.effort_of(records[name])
    earlier = rejected.load(settings, spec.name).get(name)
    if earlier and earlier.draft.code and code_digest(name, earlier.draft.code) == code_digest(name, code):
        return replace(earlier.draft, code=code), earlier.effort
    judged = records[name].holdout_judged if name in records else 0
    if earlier:
        judged += earlier.effort.holdout_judged
    return UnitCode(code, SUPPLIED), Effort(holdout_judged=judged + 1 if judged else 0)
