"""The questions for each module that was asked for."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from specc.progress import Progress
from specc.project.settings import Settings
from specc.review.audit.run import VariantSources, audit
from specc.review.questions.results import BUILT, Answer, ModuleQuestions, Question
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
    sources = VariantSources(next(iter(options.against), None), options.opinions or 0, options.client)
    for result in audit(settings, names, sources, progress):
        questions = []
        for gap in result.gaps[: options.limit]:
            found = gap.difference
            source = gap.variant.description if gap.variant.passed_gate else "a mutant"
            answers = [Answer(found.old, [BUILT], found.example), Answer(found.new, [source], None)]
            reason = "disagreement" if gap.variant.passed_gate else "mutant"
            questions.append(Question(gap.unit, gap.member, found.call, answers, reason))  # type: ignore[arg-type]
        yield ModuleQuestions(result.name, questions, result.findings[len(result.gaps) :])
