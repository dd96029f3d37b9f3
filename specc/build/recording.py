"""An accepted module as the map of paths to contents that is written, with its evidence."""

import functools
import platform
import posixpath
from collections.abc import Iterator, Mapping
from dataclasses import asdict, replace
from importlib.metadata import version

from specc.emit.module import code_digest, split
from specc.emit.pages import index_page, module_page
from specc.emit.support_file import support_name, support_source
from specc.emit.test_module import tests_source
from specc.emit.units import Module
from specc.gate.results import Candidate, Report, Result
from specc.project import disk, evidence_files, layout
from specc.project.evidence import CheckRecord, Evidence, UnitRecord, digest, link
from specc.project.settings import Settings
from specc.spec.fingerprint import contract, meaning, prose
from specc.spec.names import members
from specc.synth.task import Effort, UnitCode

_TOOLS = ("specc", "hypothesis", "crosshair-tool", "ruff", "ty")


def unit_records(subject: Candidate, authors: Mapping[str, tuple[UnitCode, Effort]]) -> dict[str, UnitRecord]:
    """`authors` says who wrote each unit of the subject, and what that took."""
    spec, codes = subject.spec, split(subject.spec, subject.source)
    records = {}
    for unit in spec.units:
        draft, effort = authors[unit.name]
        judged = max(effort.holdout_judged, int(any(each.holdout for each in members(unit))))
        records[unit.name] = UnitRecord(
            origin=draft.origin,
            repair=draft.repair,
            code=code_digest(unit.name, codes[unit.name]),
            prose=prose(spec, unit),
            contract=contract(spec, unit),
            skip=tuple(sorted({check for each in members(unit) for check in each.skip})),
            **asdict(replace(effort, holdout_judged=judged)),
        )
    return records


def effort_of(record: UnitRecord) -> Effort:
    """What code that stays took, when it was written."""
    return Effort(record.attempts, record.tokens_in, record.tokens_out, record.cost, record.holdout_judged)


def output(
    settings: Settings, subject: Candidate, report: Report, units: Mapping[str, UnitRecord], sandbox: str
) -> tuple[Evidence, dict[str, str]]:
    """The evidence, and every other file."""
    spec, tests = subject.spec, layout.tests_folder(settings)
    searched = [result for result in report.results if result.check == "properties"]
    past = {each.target: tuple(cases) for each in searched if (cases := subject.past.get(each.target))}
    evidence = Evidence(
        name=spec.name,
        spec=spec.path,
        meaning=meaning(spec),
        uses={name: link(meaning(used), digest(code)) for name, (used, code) in subject.used.items()},
        module=layout.module_path(settings, spec.name),
        files={},
        verdict=report.verdict,
        checks=tuple(_check_records(subject, report)),
        units=units,
        counterexamples=past,
        sandbox=sandbox,
        tools=_versions(),
        budget={"inputs": settings.inputs, "paths": settings.paths, "seed": settings.seed},
        unchecked=tuple(law.says.text for law in spec.invariants if not law.holds),
        warnings=tuple(each.message for each in report.findings if each.severity == "warning"),
    )
    files = {
        evidence.module: subject.source,
        **layout.package_files(settings, spec.name),
        layout.test_path(settings, spec.name): tests_source(
            spec,
            {name: used for name, (used, _) in subject.used.items()},
            out=posixpath.relpath(f"/{settings.out}", f"/{tests}"),
            inputs=settings.inputs,
            seed=settings.seed,
            past=past,
            fatal={each.target: each.fatal for each in searched},
        ),
        f"{tests}/{support_name()}.py": support_source(),
        layout.docs_path(settings, spec.name): module_page(spec, evidence),
    }
    index = f"{layout.docs_folder(settings)}/README.md"
    # An index that the user wrote is theirs, and stays.
    found = disk.digest_of(settings.root, index)
    if found in (None, digest(index_page())) or any(evidence_files.listings(settings, index)):
        files[index] = index_page()
    return replace(evidence, files={path: digest(text) for path, text in files.items()}), files


@functools.cache
def _versions() -> dict[str, str]:
    return {"python": platform.python_version(), **{tool: version(tool) for tool in _TOOLS}}


def _check_records(subject: Candidate, report: Report) -> Iterator[CheckRecord]:
    module = Module(subject.spec, subject.source)
    for result in report.results:
        record = CheckRecord(
            result.check,
            result.status,
            result.count,
            result.reason,
            result.target,
            result.dropped,
            result.expensive,
            clauses=dict(result.reached),
        )
        if result.check == "properties" and result.target in module.defined:
            lines = {line for statement in module.statements(result.target) for line in statement.lines}
            record = _with_coverage(record, result, report, lines)
        yield record


def _with_coverage(record: CheckRecord, result: Result, report: Report, lines: set[int]) -> CheckRecord:
    """A branch of the unit counts as reached if any check reached it."""
    covered = set().union(*(each.covered for each in report.results if each.branches == result.branches))
    own = [branch for branch in result.branches if branch[1] in lines]
    missed = [(line, is_block) for site, line, is_block in own if site not in covered]
    unreached = sorted({line for line, is_block in missed if is_block})
    return replace(record, branches=len(own), covered=len(own) - len(missed), unreached=tuple(unreached))
