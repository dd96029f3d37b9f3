"""The audit of each module that was asked for."""

from collections import Counter
from collections.abc import Iterator, Sequence
from concurrent.futures import Executor, ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from specc.build.code_files import load_candidate, read_code, shown_path
from specc.findings import Finding, SpeccError, syntax_finding
from specc.gate.gate import Gate
from specc.gate.results import Candidate
from specc.progress import Progress
from specc.project import layout
from specc.project.imported import require_modules
from specc.project.settings import Settings
from specc.project.specs import read_specs
from specc.project.status import read_status
from specc.review.audit.gaps import GapFinder
from specc.review.audit.implementations import Implementations
from specc.review.audit.messages import gap_finding, undecided_finding
from specc.review.audit.mutants import mutants_of
from specc.review.audit.results import Audit
from specc.review.audit.trivial import trivial_programs
from specc.review.differences.other_implementations import implemented_specs, require_model
from specc.spec.unit_code import ModuleUnits
from specc.synth.model_client import ModelClient


@dataclass(frozen=True)
class VariantSources:
    """Where variants come from. With neither a file nor a model, they are mutants and trivial programs."""

    against: str | None = None
    opinions: int = 0
    client: ModelClient | None = None


def audit(
    settings: Settings, names: Sequence[str], sources: VariantSources, progress: Progress
) -> Iterator[Audit]:
    """Changes no output. Raises `SpeccError` for bad names, bad specs and a file that is of no use."""
    if sources.opinions:
        require_model(sources.client)
    found = read_status(settings, names)
    specs, selected = read_specs(settings, found.selected), found.selected
    if not selected:
        raise SpeccError(Finding("spec", "no-specs", "there is no spec to audit", path=settings.specs))
    file = None
    if sources.against is not None:
        file = shown_path(settings, Path(sources.against)), read_code(Path(sources.against))
        selected = implemented_specs("audit", *file, {name: specs[name] for name in selected})
    require_modules(settings, specs.values())
    with Gate(settings) as gate:
        pool = ThreadPoolExecutor(gate.cores)
        try:
            for name in selected:
                if problems := found.states[name].problems:
                    yield Audit(name, problems)
                    continue
                candidate = load_candidate(settings, specs, name)
                gate.warm([candidate.spec, *(spec for spec, _ in candidate.used.values())], symbolic=False)
                yield _audited(gate, candidate, file, sources, pool, progress)
        finally:
            pool.shutdown(wait=False, cancel_futures=True)


def _audited(
    gate: Gate,
    candidate: Candidate,
    file: tuple[str, str] | None,
    sources: VariantSources,
    pool: Executor,
    progress: Progress,
) -> Audit:
    spec = candidate.spec
    implementations = Implementations(gate, candidate, progress)
    if file:
        try:
            implementations.add_file(*file)
        except SyntaxError as error:
            raise SpeccError(syntax_finding("audit", error, file[0])) from None
    if sources.client and sources.opinions:
        implementations.add_opinions(sources.client, sources.opinions)
    variants, untried = implementations.variants, 0
    if not (file or sources.opinions):
        module = ModuleUnits(spec, candidate.source)
        mutants, untried = mutants_of(module)
        variants = [*trivial_programs(module), *mutants]
    finder = GapFinder(gate, candidate, pool, progress)
    try:
        gaps = finder.run(variants)
    except SpeccError as error:
        return Audit(spec.name, error.findings)
    gaps.sort(key=lambda gap: spec.clauses()[gap.member].line)
    findings = [
        *(gap_finding(spec, layout.module_path(gate.settings, spec.name), gap) for gap in gaps),
        *(undecided_finding(spec, unit, why) for unit, why in sorted(finder.undecided.items())),
        *implementations.findings,
    ]
    statuses = Counter(finder.statuses.values())
    statuses.update({"caught": implementations.caught, "same": implementations.identical})
    return Audit(spec.name, findings, gaps, statuses, untried)
