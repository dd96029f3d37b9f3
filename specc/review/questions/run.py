"""The questions for each module that was asked for."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from specc.build.code_files import load_candidate, read_code, shown_path
from specc.findings import Finding, SpeccError
from specc.gate.gate import Gate
from specc.progress import Progress
from specc.project.imported import require_modules
from specc.project.settings import Settings
from specc.project.specs import read_specs
from specc.project.status import read_status
from specc.review.differences.other_implementations import implemented_specs, require_model
from specc.review.questions.finder import module_questions
from specc.review.questions.opinions import ask_for_opinions, default_opinions
from specc.review.questions.results import ModuleQuestions
from specc.spec.unit_code import split
from specc.synth.model_client import ModelClient

DEFAULT_QUESTIONS = 5


@dataclass(frozen=True)
class QuestionOptions:
    """Where other implementations come from, and how many questions a module may have."""

    against: Sequence[str] = ()
    opinions: int | None = None
    """How many implementations to ask the models for. None leaves that to the kind of model."""
    client: ModelClient | None = None
    limit: int = DEFAULT_QUESTIONS


def find_questions(
    settings: Settings, names: Sequence[str], options: QuestionOptions, progress: Progress
) -> Iterator[ModuleQuestions]:
    """Changes no spec and no output. Raises `SpeccError` for bad names, bad specs and a useless file."""
    count = default_opinions(options.client) if options.opinions is None else options.opinions
    if count:
        require_model(options.client)
    status = read_status(settings, names)
    specs = read_specs(settings, status.selected)
    selected = {name: specs[name] for name in status.selected}
    if not selected:
        raise SpeccError(Finding("spec", "no-specs", "there is no spec to refine", path=settings.specs))
    files = {shown_path(settings, Path(path)): read_code(Path(path)) for path in options.against}
    for path, text in files.items():
        implemented_specs("refine", path, text, selected)
    require_modules(settings, specs.values())
    with Gate(settings) as gate:
        for name, spec in selected.items():
            # Each answer makes the module stale. Its code can still be asked about, if it meets the spec.
            problems = status.states[name].problems
            if any(problem.rule != "stale" for problem in problems):
                yield ModuleQuestions(name, findings=problems)
                continue
            built = load_candidate(settings, specs, name)
            if len(split(spec, built.source)) < len(spec.units):
                yield ModuleQuestions(name, findings=problems)
                continue
            gate.warm([spec, *(each for each, _ in built.used.values())], symbolic=False)
            opinions = {path: split(spec, text) for path, text in files.items()}
            findings: list[Finding] = []
            if count and options.client:
                written, findings = ask_for_opinions(settings, built, options.client, count, progress)
                opinions |= written
            found = module_questions(gate, built, opinions, options.limit, progress)
            yield replace(found, findings=[*findings, *found.findings])
