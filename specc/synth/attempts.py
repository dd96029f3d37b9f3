"""The attempts at one unit: what each prompt says, which model gets it, and when to stop."""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace

from specc.models import Model, PromptFiltered, PromptRefused, PromptTooLong, Reply
from specc.progress import Progress
from specc.project.modules import ProjectModules
from specc.project.settings import Settings
from specc.pycode.digest import code_digest
from specc.spec.model import Spec, Unit
from specc.synth.extract import NoCode, extract
from specc.synth.model_client import ModelClient
from specc.synth.prompt import Prompt, Retry, bare, prompt_for, review_prompt, tests_prompt
from specc.synth.strategies import own_tests, review_objection
from specc.synth.task import Effort, Task, UnitCode

# The first attempt asks for the likeliest code. A correction varies a little, and a fresh start varies more.
_FIRST_TEMPERATURE = 0.0
_RETRY_TEMPERATURE = 0.4
_FRESH_START_TEMPERATURE = 0.8
_REPEATED = "This very code has been tried and has failed. Take a different approach."
_CUT_OFF = "The reply was cut off. Write shorter code, with no comments and no explanation."
_SEEDS_PER_SAMPLE = 1000  # Each attempt takes one seed, and independent samples must not share any.
_MAX_REPEATS = 3
"""A model that gives failed code this many times in a row loses its other attempts."""
_APPROACHES = (
    "Follow the description word for word, in the plainest way, however slow.",
    "Think first of the edge cases: empty, zero, negative, repeated and tied values. Handle each of them.",
    "Use a different approach from the one that first comes to mind.",
)
"""Samples of one model share its mistakes, so each opinion's prompt ends in another of these."""


def topic_of(task: Task, unit: str) -> str:
    """The key under which the replies for a unit are logged."""
    return f"{task.spec.name}.{unit}" + (f".{task.sample}" if task.sample else "")


def models_for(task: Task, unit: str, models: Sequence[Model]) -> list[Model]:
    """The models in the order of their attempts. Opinions start at each in turn, and at the author last."""
    if not (task.sample and models):
        return list(models)
    ordered = sorted(models, key=lambda model: model.name == task.authors.get(unit))
    first = (task.sample - 1) % len(ordered)
    return ordered[first:] + ordered[:first]


def prompt_of(
    task: Task,
    spec: Spec,
    unit: str,
    settings: Settings,
    small: bool,
    retry: Retry | None,
    tests: Sequence[str] = (),
) -> Prompt:
    """`spec` is the task's spec without the units that have been given up."""
    spec = bare(spec) if settings.strategy == "bare" else spec
    prompt = prompt_for(
        spec,
        spec.unit(unit),
        used={name: each for name, (each, _) in task.used.items()},
        small=small,
        retry=retry,
        stdlib=settings.stdlib,
        similar_code=task.similar_code(unit) if task.similar_code else (),
        tests=tests,
        modules=ProjectModules(settings),
    )
    if not task.sample:
        return prompt
    return replace(prompt, user=f"{prompt.user}\n\n{_APPROACHES[(task.sample - 1) % len(_APPROACHES)]}")


class UnitAttempts:
    """Each model in turn has `settings.attempts` attempts."""

    def __init__(
        self, task: Task, unit: Unit, settings: Settings, client: ModelClient, progress: Progress
    ) -> None:
        self.effort = task.efforts.get(unit.name, Effort())
        self.reply_problem = ""
        """What was wrong with the last reply that gave no new code."""
        self._task = task
        self._unit = unit
        self._settings = settings
        self._client = client
        self._progress = progress
        models = [] if unit.name in task.fixed else models_for(task, unit.name, client.models)
        self._remaining = [model for model in models for _ in range(settings.attempts)]
        """The model of each attempt that is left."""
        self._made = 0
        self._rejected: set[str] = set()
        self._seen_by_holdout = {task.present.get(unit.name)}
        self._own_tests: dict[str, list[str]] = {}  # by model
        self._given_feedback: set[str] = set()
        """The small models that have been told a failure."""
        self._before_review: UnitCode | None = None
        """Code that the model replaced after its own review. The gate judges it if the replacement fails."""

    def mark_rejected(self, written: UnitCode) -> None:
        """Remember code that the gate has rejected, so that it is not judged again."""
        self._rejected.add(code_digest(self._unit.name, written.code))

    def next_code(self, spec: Spec, retry: Retry | None) -> UnitCode | None:
        """Code that has not been rejected before, or None when the attempts run out."""
        earlier = self._before_review
        self._before_review = None
        if earlier and self._is_new(earlier.code):
            return earlier
        repeats: Counter[str] = Counter()
        while self._remaining:
            model = self._remaining[0]
            try:
                reply = self._attempt(model, spec, self._retry_for(model, retry))
            except PromptTooLong:
                self._drop_model(model)
                if not self._remaining and not self._made:
                    raise
                self._say(f"the prompt for {self._unit.name} is too long for {model.name}")
                continue
            except PromptFiltered as error:
                self._drop_model(model)
                self.reply_problem = str(error)
                self._say(f"{self._unit.name}: {error}")
                continue
            try:
                code = extract(reply.text, self._task.spec, self._unit)
            except NoCode as error:
                self.reply_problem = _CUT_OFF if reply.truncated else str(error)
                retry = _with_reply_problem(retry, self.reply_problem)
            else:
                if self._is_new(code):
                    return self._reviewed(model, spec, UnitCode(code, reply.model))
                self.reply_problem = "The model repeated code that had failed."
                repeats[model.identity] += 1
                if repeats[model.identity] == _MAX_REPEATS:
                    self._drop_model(model)
                retry = _after_repeat(model, code, retry)
            self.tell(self.reply_problem)
        return None

    def count_holdout(self, written: UnitCode) -> None:
        """Record that the holdout has judged this code. Only new code counts, and only once."""
        if written not in self._seen_by_holdout:
            self._seen_by_holdout.add(written)
            self.effort = replace(self.effort, holdout_judged=self.effort.holdout_judged + 1)

    def tell(self, message: str) -> None:
        """Say how the last attempt, or the present code, has done."""
        which = f"attempt {self._made}" if self._made else "present code"
        self._say(f"{self._unit.name}, {which}: {message}")

    def _say(self, message: str) -> None:
        self._progress.log(f"{self._task.spec.name}: {message}")

    def _drop_model(self, model: Model) -> None:
        self._remaining = [each for each in self._remaining if each is not model]

    def _retry_for(self, model: Model, retry: Retry | None) -> Retry | None:
        """A small model copies any code that it sees, so it gets one failure without the code, then none."""
        if not (model.small and retry and retry.code and retry.problem):
            return retry
        if model.identity in self._given_feedback:
            return None
        self._given_feedback.add(model.identity)
        return Retry("", retry.problem)

    def _is_new(self, code: str) -> bool:
        return code_digest(self._unit.name, code) not in self._rejected

    def _attempt(self, model: Model, spec: Spec, retry: Retry | None) -> Reply:
        name = self._unit.name
        number = self._made + 1
        self._progress.status(f"{self._task.spec.name}: asking {model.name} for {name}, attempt {number}")
        if self._settings.strategy == "test-first" and model.identity not in self._own_tests:
            self._own_tests[model.identity] = []
            with suppress(PromptRefused):
                prompt = tests_prompt(self._plain_prompt(spec, model.small), self._unit, model.small)
                self._own_tests[model.identity] = own_tests(self._ask(model, prompt).text, name)
        temperature = self._temperature(model, retry)
        *fuller, shortest = dict.fromkeys(self._prompts(model, spec, retry))
        for prompt in fuller:
            try:
                reply = self._ask(model, prompt, temperature)
                break
            except PromptTooLong:
                self._say(f"the prompt for {name} is too long; shortening it")
        else:
            reply = self._ask(model, shortest, temperature)
        del self._remaining[0]
        self._made += 1
        self.effort = replace(self.effort, attempts=self.effort.attempts + 1)
        return reply

    def _temperature(self, model: Model, retry: Retry | None) -> float:
        starts_afresh = bool(self._rejected) and not retry
        if not (self.effort.attempts or self._task.sample or starts_afresh):
            return _FIRST_TEMPERATURE
        if retry and retry.problem and not model.small:
            return _RETRY_TEMPERATURE
        return _FRESH_START_TEMPERATURE

    def _prompts(self, model: Model, spec: Spec, retry: Retry | None) -> Iterator[Prompt]:
        """The full prompt, and then shorter ones for a model whose context it does not fit."""
        tests = self._own_tests.get(model.identity, ())
        yield prompt_of(self._task, spec, self._unit.name, self._settings, model.small, retry, tests)
        yield self._plain_prompt(spec, model.small, retry)
        yield self._plain_prompt(spec, model.small)
        yield self._plain_prompt(spec, True)

    def _plain_prompt(self, spec: Spec, small: bool, retry: Retry | None = None) -> Prompt:
        task = replace(self._task, similar_code=None)
        return prompt_of(task, spec, self._unit.name, self._settings, small, retry)

    def _reviewed(self, model: Model, spec: Spec, written: UnitCode) -> UnitCode:
        """With `self-review`, let the model review its code and rewrite it if it finds a mistake."""
        if self._settings.strategy != "self-review":
            return written
        with suppress(PromptRefused, NoCode):
            task = self._plain_prompt(spec, model.small)
            review = self._ask(model, review_prompt(task, written.code, model.small))
            if problem := review_objection(review.text):
                retry = Retry(written.code, f"Your own review, which may be wrong: {problem}")
                reply = self._ask(model, next(self._prompts(model, spec, retry)))
                code = extract(reply.text, self._task.spec, self._unit)
                if self._is_new(code):
                    self._before_review = written
                    return UnitCode(code, reply.model)
        return written

    def _ask(self, model: Model, prompt: Prompt, temperature: float = _FIRST_TEMPERATURE) -> Reply:
        seed = self._settings.seed + self.effort.attempts + _SEEDS_PER_SAMPLE * self._task.sample
        reply = self._client.ask(model, prompt, topic_of(self._task, self._unit.name), temperature, seed)
        self.effort = self.effort.after(reply)
        return reply


def _after_repeat(model: Model, code: str, retry: Retry | None) -> Retry | None:
    """Warn a large model once. If it repeats itself again, it is copying the code, so start afresh."""
    if not retry or not retry.problem or model.small or _REPEATED in retry.problem:
        return None
    return Retry(code, f"{_REPEATED}\n{retry.problem}")


def _with_reply_problem(retry: Retry | None, problem: str) -> Retry:
    """Add the problem with a reply to the feedback, which keeps the failure of the last code."""
    if not retry or not retry.code:
        return Retry("", problem)
    return retry if problem in retry.problem else Retry(retry.code, f"{problem}\n{retry.problem}".strip())
