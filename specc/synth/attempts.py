"""The requests for one unit: what each says, which model it goes to, and when they end."""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace

from specc.emit.module import code_digest
from specc.models import Model, PromptTooLong, Reply
from specc.progress import Progress
from specc.project.settings import Settings
from specc.spec.model import Spec, Unit
from specc.synth.extract import NoCode, extract
from specc.synth.model_client import ModelClient
from specc.synth.prompt import Prompt, Retry, bare, prompt_for, review_prompt, tests_prompt
from specc.synth.strategies import objection, own_tests
from specc.synth.task import Effort, Task, UnitCode

_LIKELIEST, _CORRECTING, _FRESH = 0.0, 0.4, 0.8
"""Temperatures."""
_REPEATED = "This very code has been tried and has failed. Take a different approach."
_CUT_OFF = "The reply was cut off. Write shorter code, with no comments and no explanation."
_SEEDS_APART = 1000
MOST_REPEATS = 3
"""A model that gives failed code this many times in a row loses its other attempts."""


def topic_of(task: Task, unit: str) -> str:
    """What a unit's requests are filed under."""
    return f"{task.spec.name}.{unit}" + (f".{task.sample}" if task.sample else "")


def prompt_of(
    task: Task,
    spec: Spec,
    unit: str,
    settings: Settings,
    small: bool,
    retry: Retry | None,
    tests: Sequence[str] = (),
) -> Prompt:
    """`spec` is the task's, without the units that cannot be had."""
    spec = bare(spec) if settings.strategy == "bare" else spec
    return prompt_for(
        spec,
        spec.unit(unit),
        used={name: each for name, (each, _) in task.used.items()},
        small=small,
        retry=retry,
        stdlib=settings.stdlib,
        worked=task.similar_code(unit) if task.similar_code else (),
        tests=tests,
    )


class UnitAttempts:
    """Each model in turn has `settings.attempts` attempts."""

    def __init__(
        self, task: Task, unit: Unit, settings: Settings, client: ModelClient, voice: Progress
    ) -> None:
        self.effort = task.efforts.get(unit.name, Effort())
        self.complaint = ""
        """What was wrong with the last reply that gave no new code."""
        self._task = task
        self._unit = unit
        self._settings = settings
        self._client = client
        self._voice = voice
        models = [] if unit.name in task.fixed else client.models
        self._turns = [model for model in models for _ in range(settings.attempts)]
        """The model of each attempt that is left."""
        self._made = 0
        self._refuted: set[str] = set()
        self._held_out = {task.present.get(unit.name)}
        self._tests: dict[str, list[str]] = {}
        """Each model's own."""
        self._corrected: set[str] = set()
        """The small models that have been told a failure."""
        self._reserve: UnitCode | None = None
        """Code that its model's review objected to. Only the gate rejects code, so it gets its turn."""

    def refute(self, draft: UnitCode) -> None:
        """Remember code that the gate has rejected, so that it is not judged again."""
        self._refuted.add(code_digest(self._unit.name, draft.code))

    def write(self, spec: Spec, retry: Retry | None) -> UnitCode | None:
        """Code that has not been rejected before, or None when the attempts run out."""
        reserve, self._reserve = self._reserve, None
        if reserve and self._is_new(reserve.code):
            return reserve
        repeats: Counter[str] = Counter()
        while self._turns:
            model = self._turns[0]
            try:
                reply = self._attempt(model, spec, self._suited(model, retry))
            except PromptTooLong:
                self._dismiss(model)
                if not self._turns and not self._made:
                    raise
                self._say(f"the prompt for {self._unit.name} is too long for {model.name}")
                continue
            try:
                code = extract(reply.text, self._task.spec, self._unit)
            except NoCode as error:
                self.complaint = _CUT_OFF if reply.truncated else str(error)
                retry = _with_complaint(retry, self.complaint)
            else:
                if self._is_new(code):
                    draft = UnitCode(code, reply.model)
                    reviews = self._settings.strategy == "self-review"
                    return self._reviewed(model, spec, draft) if reviews else draft
                self.complaint = "The model repeated code that had failed."
                repeats[model.identity] += 1
                if repeats[model.identity] == MOST_REPEATS:
                    self._dismiss(model)
                # One that repeats itself in spite of a warning is copying the code that it is shown.
                warned = retry is not None and _REPEATED in retry.problem
                again = retry and retry.problem and not (model.small or warned)
                retry = Retry(code, f"{_REPEATED}\n{retry.problem}") if retry and again else None
            self.tell(self.complaint)
        return None

    def count_holdout(self, draft: UnitCode) -> None:
        """The holdout has judged `draft`. Only new code counts, and only once."""
        if draft not in self._held_out:
            self._held_out.add(draft)
            self.effort = replace(self.effort, holdout_judged=self.effort.holdout_judged + 1)

    def tell(self, news: str) -> None:
        """Say how the last attempt, or the present code, has done."""
        self._say(f"{self._unit.name}, {f'attempt {self._made}' if self._made else 'present code'}: {news}")

    def _say(self, news: str) -> None:
        self._voice.tell(f"{self._task.spec.name}: {news}")

    def _dismiss(self, model: Model) -> None:
        self._turns = [each for each in self._turns if each is not model]

    def _suited(self, model: Model, retry: Retry | None) -> Retry | None:
        """A small model copies whatever code it is shown. It hears of one failure, and then starts afresh."""
        if not (model.small and retry and retry.code and retry.problem):
            return retry
        if model.identity in self._corrected:
            return None
        self._corrected.add(model.identity)
        return Retry("", retry.problem)

    def _is_new(self, code: str) -> bool:
        return code_digest(self._unit.name, code) not in self._refuted

    def _attempt(self, model: Model, spec: Spec, retry: Retry | None) -> Reply:
        task, name = self._task, self._unit.name
        self._voice.doing(f"{task.spec.name}: asking {model.name} for {name}, attempt {self._made + 1}")
        if self._settings.strategy == "test-first" and model.identity not in self._tests:
            self._tests[model.identity] = []
            with suppress(PromptTooLong):
                reply = self._ask(
                    model, tests_prompt(self._plain(spec, model.small), self._unit, model.small)
                )
                self._tests[model.identity] = own_tests(reply.text, name)
        first = not (self.effort.attempts or task.sample or self._refuted and not retry)
        correcting = retry and retry.problem and not model.small
        temperature = _LIKELIEST if first else _CORRECTING if correcting else _FRESH
        *fuller, shortest = dict.fromkeys(self._prompts(model, spec, retry))
        for prompt in fuller:
            try:
                reply = self._ask(model, prompt, temperature)
                break
            except PromptTooLong:
                self._say(f"the prompt for {name} is too long; shortening it")
        else:
            reply = self._ask(model, shortest, temperature)
        del self._turns[0]
        self._made += 1
        self.effort = replace(self.effort, attempts=self.effort.attempts + 1)
        return reply

    def _prompts(self, model: Model, spec: Spec, retry: Retry | None) -> Iterator[Prompt]:
        """The longest first."""
        tests = self._tests.get(model.identity, ())
        yield prompt_of(self._task, spec, self._unit.name, self._settings, model.small, retry, tests)
        yield self._plain(spec, model.small, retry)
        yield self._plain(spec, model.small)
        yield self._plain(spec, True)

    def _plain(self, spec: Spec, small: bool, retry: Retry | None = None) -> Prompt:
        return prompt_of(
            replace(self._task, similar_code=None), spec, self._unit.name, self._settings, small, retry
        )

    def _reviewed(self, model: Model, spec: Spec, draft: UnitCode) -> UnitCode:
        """The draft, or what the model makes of it after its own review."""
        with suppress(PromptTooLong, NoCode):
            review = self._ask(model, review_prompt(self._plain(spec, model.small), draft.code, model.small))
            if problem := objection(review.text):
                retry = Retry(draft.code, f"Your own review, which may be wrong: {problem}")
                reply = self._ask(model, next(self._prompts(model, spec, retry)))
                code = extract(reply.text, self._task.spec, self._unit)
                if self._is_new(code):
                    self._reserve = draft
                    return UnitCode(code, reply.model)
        return draft

    def _ask(self, model: Model, prompt: Prompt, temperature: float = _LIKELIEST) -> Reply:
        seed = self._settings.seed + self.effort.attempts + _SEEDS_APART * self._task.sample
        reply = self._client.ask(model, prompt, topic_of(self._task, self._unit.name), temperature, seed)
        self.effort = self.effort.after(reply)
        return reply


def _with_complaint(retry: Retry | None, complaint: str) -> Retry:
    """A reply with no code does not make the failure before it go away."""
    if not retry or not retry.code:
        return Retry("", complaint)
    return retry if complaint in retry.problem else Retry(retry.code, f"{complaint}\n{retry.problem}".strip())
