"""The requests for one unit: what each says, which model it goes to, and when they end."""

from dataclasses import replace

from specc.emit.module import code_digest
from specc.lower.prompt import Prompt, Retry, prompt_for
from specc.models import Model, PromptTooLong, Reply
from specc.progress import Voice
from specc.project.settings import Settings
from specc.spec.model import Spec, Unit
from specc.synth.asking import Asker
from specc.synth.drafts import Draft, Effort, Task
from specc.synth.extract import NoCode, extract

_LIKELIEST, _CORRECTING, _FRESH = 0.0, 0.4, 0.8
"""Temperatures."""
_REPEATED = "This very code has been tried and has failed. Take a different approach."
_CUT_OFF = "The reply was cut off. Write shorter code, with no comments and no explanation."
_SEEDS_APART = 1000


def topic_of(task: Task, unit: str) -> str:
    """What a unit's requests are filed under."""
    return f"{task.spec.name}.{unit}" + (f".{task.sample}" if task.sample else "")


def prompt_of(
    task: Task, spec: Spec, unit: str, settings: Settings, small: bool, retry: Retry | None
) -> Prompt:
    """`spec` is the task's, without the units that cannot be had."""
    used = {name: each for name, (each, _) in task.used.items()}
    return prompt_for(spec, spec.unit(unit), used=used, small=small, retry=retry, stdlib=settings.stdlib)


class Writer:
    """Each model in turn has `settings.attempts` attempts."""

    def __init__(self, task: Task, unit: Unit, settings: Settings, asker: Asker, voice: Voice) -> None:
        self.effort = task.efforts.get(unit.name, Effort())
        self.complaint = ""
        """What was wrong with the last reply that gave no new code."""
        self._task = task
        self._unit = unit
        self._settings = settings
        self._asker = asker
        self._voice = voice
        self._turns = [] if unit.name in task.fixed else asker.models
        self._made = 0
        self._refuted: set[str] = set()
        self._held_out = {task.present.get(unit.name)}

    @property
    def left(self) -> int:
        """Attempts."""
        return len(self._turns) * self._settings.attempts - self._made

    def refute(self, draft: Draft) -> None:
        """Remember code that the gate has rejected, so that it is not judged again."""
        self._refuted.add(code_digest(self._unit.name, draft.code))

    def write(self, spec: Spec, retry: Retry | None) -> Draft | None:
        """Code that has not been rejected before, or None when the attempts run out."""
        while self.left:
            model = self._turns[self._made // self._settings.attempts]
            reply = self._ask(model, spec, retry)
            self._made += 1
            self.effort = self.effort.after(reply)
            try:
                code = extract(reply.text, self._task.spec, self._unit)
            except NoCode as error:
                self.complaint = _CUT_OFF if reply.truncated else str(error)
                retry = Retry("", self.complaint)
            else:
                if code_digest(self._unit.name, code) not in self._refuted:
                    return Draft(code, reply.model)
                self.complaint = "The model repeated code that had failed."
                # A small model copies whatever code it is shown, and so does any that repeats itself twice.
                warned = retry is not None and retry.problem.startswith(_REPEATED)
                again = retry and retry.problem and not (model.small or warned)
                retry = Retry(code, f"{_REPEATED}\n{retry.problem}") if retry and again else None
            self.tell(self.complaint)
        return None

    def count_holdout(self, draft: Draft) -> None:
        """The holdout has judged `draft`. Only new code counts, and only once."""
        if draft not in self._held_out:
            self._held_out.add(draft)
            self.effort = replace(self.effort, holdout_judged=self.effort.holdout_judged + 1)

    def tell(self, news: str) -> None:
        """Say how the last attempt, or the present code, has done."""
        which = f"attempt {self._made}" if self._made else "present code"
        self._voice.tell(f"{self._task.spec.name}: {self._unit.name}, {which}: {news}")

    def _ask(self, model: Model, spec: Spec, retry: Retry | None) -> Reply:
        task, name = self._task, self._unit.name
        self._voice.doing(f"{task.spec.name}: asking {model.name} for {name}, attempt {self._made + 1}")
        first = not (self.effort.attempts or task.sample or self._refuted and not retry)
        temperature = _LIKELIEST if first else _CORRECTING if retry and retry.problem else _FRESH
        seed = self._settings.seed + self.effort.attempts + _SEEDS_APART * task.sample
        *fuller, shortest = dict.fromkeys(
            prompt_of(task, spec, name, self._settings, small, each)
            for small, each in ((model.small, retry), (model.small, None), (True, None))
        )
        for prompt in fuller:
            try:
                return self._asker.ask(model, prompt, topic_of(task, name), temperature, seed)
            except PromptTooLong:
                self._voice.tell(f"{task.spec.name}: the prompt for {name} is too long; shortening it")
        return self._asker.ask(model, shortest, topic_of(task, name), temperature, seed)
