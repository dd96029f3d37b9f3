"""Asks the models for independent implementations. None goes through the gate, so each costs one request."""

from collections import Counter
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor

from specc.findings import Finding, SpeccError
from specc.gate.results import Candidate
from specc.models import Message, Model, OverBudget, Request
from specc.printable import counted
from specc.progress import Progress
from specc.project.settings import Settings
from specc.review.differences.other_implementations import opinion_tasks
from specc.synth.attempts import UnitAttempts, models_for, prompt_of, topic_of
from specc.synth.model_client import ModelClient
from specc.synth.task import Task

DEFAULT_OPINIONS = 3

Opinions = dict[str, dict[str, str]]
"""By the name of an opinion, the code of each unit that it has."""


def default_opinions(client: ModelClient | None) -> int:
    """A local model is slow, and its code is seldom worth a question."""
    return DEFAULT_OPINIONS if client and any(not model.small for model in client.models) else 0


def ask_for_opinions(
    settings: Settings, built: Candidate, client: ModelClient, count: int, progress: Progress
) -> tuple[Opinions, list[Finding]]:
    """The findings say why there are fewer opinions than were asked for."""
    spec = built.spec
    requests = [(task, unit.name) for task in opinion_tasks(settings, built, count) for unit in spec.units]
    progress.log(f"{spec.name}: asking for {counted(count, 'opinion')}, {_cost(settings, client, requests)}")

    def ask(task: Task, unit: str) -> str | Finding:
        attempts = UnitAttempts(task, spec.unit(unit), settings, client, progress)
        try:
            with progress.task(f"{spec.name}: opinion {task.sample} on {unit}"):
                written = attempts.next_code(spec, None)
        except OverBudget as error:
            help = "raise the limit and refine again; replies that were paid for are not asked for twice"
            return Finding("refine", "over-budget", str(error), help=help)
        except SpeccError as error:
            return error.findings[0]
        if written:
            return written.code
        message = f"opinion {task.sample} has no code for {unit}: {attempts.reply_problem}"
        return Finding("refine", "no-opinion", message, path=spec.path, unit=unit, severity="warning")

    pool = ThreadPoolExecutor(settings.jobs)
    try:
        outcomes = list(pool.map(lambda request: ask(*request), requests))
    finally:
        pool.shutdown(wait=False, cancel_futures=True)
    opinions: Opinions = {}
    for (task, unit), outcome in zip(requests, outcomes, strict=True):
        if isinstance(outcome, str):
            opinions.setdefault(f"opinion {task.sample}", {})[unit] = outcome
    findings = [each for each in outcomes if isinstance(each, Finding)]
    if stops := [each for each in findings if each.severity == "error"]:
        return opinions, stops[:1]
    for task, unit in requests:
        client.budget.settle(topic_of(task, unit))
    return opinions, findings


def _cost(settings: Settings, client: ModelClient, requests: Sequence[tuple[Task, str]]) -> str:
    """The requests to each model and the most that they cost, if every first reply holds code."""
    counts: Counter[str] = Counter()
    dollars: list[float | None] = []
    for task, unit in requests:
        model = models_for(task, unit, client.models)[0]
        counts[model.name] += 1
        dollars.append(_most_dollars(settings, model, task, unit))
    listed = " and ".join(f"{counted(count, 'request')} to {name}" for name, count in counts.items())
    if None in dollars:
        return f"in {listed}, at an unknown price"
    total = sum(filter(None, dollars))
    return f"in {listed}, for at most ${total:.4f}" if total else f"in {listed}, at no charge"


def _most_dollars(settings: Settings, model: Model, task: Task, unit: str) -> float | None:
    prompt = prompt_of(task, task.spec, unit, settings, model.small, None)
    messages = Message("system", prompt.system), Message("user", prompt.user)
    quote = model.quote(Request(messages, prompt.prefill, max_tokens=prompt.max_tokens))
    return quote.price.of(quote.tokens_in, quote.tokens_out) if quote.price else None
