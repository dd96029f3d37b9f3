"""The files that are written for an accepted module: its code, tests, page and evidence."""

import functools
import platform
from collections.abc import Iterator, Mapping
from dataclasses import asdict, replace
from importlib.metadata import version

from specc.emit.generated_tests import SHARED_MODULE, shared_source
from specc.emit.pages import index_page, module_page
from specc.gate.results import Candidate, Report, Result
from specc.project import evidence_files, layout
from specc.project.evidence import CheckRecord, Evidence, UnitRecord, digest, link
from specc.project.packages import versions_for
from specc.project.settings import Settings
from specc.project.strength import Measured
from specc.pycode.digest import code_digest
from specc.spec.fingerprint import contract, meaning, prose
from specc.spec.names import members
from specc.spec.unit_code import ModuleUnits, split
from specc.synth.task import Effort, UnitCode

_TOOLS = ("specc", "hypothesis", "crosshair-tool", "ruff", "ty")

Authors = Mapping[str, tuple[UnitCode, Effort]]
"""For each unit, who wrote its code and what that took."""


def _unit_records(candidate: Candidate, report: Report, authors: Authors) -> dict[str, UnitRecord]:
    spec, codes = candidate.spec, split(candidate.spec, candidate.source)
    records = {}
    for unit in spec.units:
        code, effort = authors[unit.name]
        if not effort.holdout_judged and any(each.holdout for each in members(unit)):
            effort = replace(effort, holdout_judged=1)
        measured = report.strength.get(unit.name, Measured())
        records[unit.name] = UnitRecord(
            origin=code.origin,
            repair=code.repair,
            code=code_digest(unit.name, codes[unit.name]),
            prose=prose(spec, unit),
            contract=contract(spec, unit),
            skip=tuple(sorted({check for each in members(unit) for check in each.skip})),
            strength=measured.strength,
            wrong_result=measured.wrong_result,
            **asdict(effort),
        )
    return records


def effort_of(record: UnitRecord) -> Effort:
    return Effort(record.attempts, record.tokens_in, record.tokens_out, record.cost, record.holdout_judged)


def render(
    settings: Settings, candidate: Candidate, report: Report, authors: Authors, sandbox: str, tests: str
) -> tuple[Evidence, dict[str, str]]:
    """The evidence, and the text of every other file by its path. `tests` is that of the test file."""
    spec = candidate.spec
    searched = [result for result in report.results if result.check == "properties"]
    past = {
        each.target: tuple(cases)
        for each in searched
        if (cases := candidate.counterexamples.get(each.target))
    }
    evidence = Evidence(
        name=spec.name,
        spec=spec.path,
        meaning=meaning(spec),
        uses={name: link(meaning(used), digest(code)) for name, (used, code) in candidate.used.items()},
        module=layout.module_path(settings, spec.name),
        files={},
        verdict=report.verdict,
        checks=tuple(_check_records(candidate, report)),
        units=_unit_records(candidate, report, authors),
        counterexamples=past,
        sandbox=sandbox,
        tools=_versions(),
        budget={"inputs": settings.inputs, "paths": settings.paths, "seed": settings.seed},
        unchecked=tuple(law.says.text for law in spec.invariants if not law.holds),
        warnings=tuple(each.message for each in report.findings if each.severity == "warning"),
        imports=report.imported.digests,
        packages=versions_for(settings, report.imported.packages),
        requires_python=settings.target_python,
    )
    files = {
        evidence.module: candidate.source,
        **layout.package_files(settings, spec.name),
        layout.test_path(settings, spec.name): tests,
        f"{layout.tests_folder(settings)}/{SHARED_MODULE}.py": shared_source(),
        layout.docs_path(settings, spec.name): module_page(spec, evidence),
    }
    index = f"{layout.docs_folder(settings)}/README.md"
    # An index that the user wrote is theirs, and stays.
    is_free = layout.is_absent_or_equal(settings, index, index_page())
    if is_free or any(evidence_files.listings(settings, index)):
        files[index] = index_page()
    return replace(evidence, files={path: digest(text) for path, text in files.items()}), files


@functools.cache
def _versions() -> dict[str, str]:
    return {"python": platform.python_version(), **{tool: version(tool) for tool in _TOOLS}}


def _check_records(candidate: Candidate, report: Report) -> Iterator[CheckRecord]:
    module = ModuleUnits(candidate.spec, candidate.source)
    for result in report.results:
        record = CheckRecord(
            result.check,
            result.status,
            result.count,
            result.reason,
            result.target,
            result.dropped,
            result.expensive,
            clauses=dict(result.coverage.clauses),
            reached=result.reached,
        )
        if result.check == "properties" and result.target in module.defined:
            lines = {line for statement in module.statements(result.target) for line in statement.lines}
            record = _with_coverage(record, result, report, lines)
        yield record


def _with_coverage(record: CheckRecord, result: Result, report: Report, lines: set[int]) -> CheckRecord:
    """A branch of the unit counts as reached if any check reached it."""
    branches = result.coverage.branches
    alike = [each.coverage for each in report.results if each.coverage.branches == branches]
    covered = {site for coverage in alike for site in coverage.reached_sites}
    own = [branch for branch in branches if branch.line in lines]
    missed = [branch for branch in own if branch.site not in covered]
    unreached = sorted({branch.line for branch in missed if branch.starts_block})
    return replace(record, branches=len(own), covered=len(own) - len(missed), unreached=tuple(unreached))
