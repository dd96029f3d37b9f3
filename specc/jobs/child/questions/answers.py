"""The answers to a call that the spec allows. A call with no answer but the built code's is no question."""

import itertools
from collections.abc import Mapping
from dataclasses import replace

from specc.contracts.values.printing import brief
from specc.jobs.child.compare.calls import agree, replay
from specc.jobs.child.compare.describe import MAX_ANSWER, ShownAnswer, shown_answer
from specc.jobs.child.compare.pool import Pool, Trial, Variant
from specc.jobs.child.questions.options import OptionMaker, final_calls
from specc.jobs.child.questions.ranking import Option
from specc.jobs.child.strength.measuring import Measurement
from specc.jobs.questions import ALTERED, BUILT, MUTANT, FoundAnswer, FoundQuestion, Reason
from specc.jobs.strength import WrongResult

MOST_MUTANT_ANSWERS = 2  # Those of opinions are all shown.
MOST_ALTERATIONS = 6  # So many may be allowed in other places than the one that is asked about.


class Answers:
    """`names` holds the opinions. `alone` says that no law or other unit constrains the unit's results."""

    def __init__(
        self,
        pool: Pool,
        maker: OptionMaker,
        names: Mapping[Variant, str],
        alterations: Measurement,
        *,
        alone: bool,
    ) -> None:
        self._pool = pool
        self._maker = maker
        self._names = names
        self._alterations = alterations
        self._alone = alone
        self._wrong: dict[tuple[Trial, int], WrongResult | None] = {}

    def is_shown_open(self, option: Option) -> bool:
        """Whether some variant shows that the spec allows another answer than the built code's."""
        return bool(option.mutants) or any(
            self._alone or self._maker.opinions[each] for each in option.opinions
        )

    def is_open(self, option: Option) -> bool:
        """Whether a variant shows that, or else an altered result. Trying those costs more."""
        return self.is_shown_open(option) or self._altered(option) is not None

    def question(self, option: Option) -> FoundQuestion | None:
        """The answers are those of newly loaded modules. None if they no longer differ there."""
        session, trial = self._pool.built, option.trial
        calls = trial.calls[: option.index + 1]
        last = calls[-1]
        changed = last.contract.spec.mutates if last.contract and self._maker.strictness.arguments else ()
        arguments = [key for key in changed if key != "self"]
        built = replay(session, session, calls)
        shown = shown_answer(built, arguments)
        answers = {shown.text: FoundAnswer(brief(shown.text, MAX_ANSWER), [BUILT], shown.example)}

        def add(variant: Variant, source: str) -> None:
            variant.announce()
            other = replay(variant.session, session, calls)
            is_same = agree(last, built.results[-1], other.results[-1], self._maker.strictness)
            _, text, example = shown if is_same else shown_answer(other, arguments)
            known = answers.get(text, FoundAnswer(brief(text, MAX_ANSWER), [], example))
            if not (known.sources and source == MUTANT):
                answers[text] = FoundAnswer(known.text, [*known.sources, source], known.example)

        for opinion, name in self._names.items():
            agrees = opinion.answers_alike(trial, option.index, self._maker.strictness)
            if agrees or opinion in option.opinions:
                add(opinion, name)
        reason: Reason = "disagreement"
        if len(answers) == 1:
            reason = "mutant"
            mutants = (each for each in self._maker.mutants if each in option.mutants)
            for mutant in itertools.islice(mutants, MOST_MUTANT_ANSWERS):
                add(mutant, MUTANT)
        if len(answers) == 1 and (wrong := self._altered(option)):
            reason = "uncovered"
            altered = _altered_answer(shown, wrong)
            answers[ALTERED] = replace(altered, text=session.run.readable(altered.text))
        if len(answers) < 2:
            return None
        attribute = f"{self._pool.unit}.{last.callee.rpartition('.')[2]}"
        member = last.contract.name if last.contract else attribute
        return FoundQuestion(member, shown.call, list(answers.values()), reason)

    def _altered(self, option: Option) -> WrongResult | None:
        """A wrong value that the spec allows for what the call returns, reads or changes."""
        if option.index not in final_calls(option.trial) or not option.trial.results[option.index].returned:
            return None
        if (option.trial, option.index) not in self._wrong:
            self._wrong[option.trial, option.index] = self._first_allowed(option)
        return self._wrong[option.trial, option.index]

    def _first_allowed(self, option: Option) -> WrongResult | None:
        call = option.trial.calls[option.index]
        places = [f"self.{call.callee.rpartition('.')[2]}"]
        if call.contract:
            places = ["", *(call.contract.spec.mutates if self._maker.strictness.arguments else ())]
        allowed = itertools.islice(self._alterations.allowed_results(option.trial.case), MOST_ALTERATIONS)
        return next((each for each in allowed if each.changed in places), None)


def _altered_answer(built: ShownAnswer, wrong: WrongResult) -> FoundAnswer:
    """The built code's answer and example, with the wrong value in the place of its own."""
    lines = built.example.split("\n") if built.example else []
    if wrong.changed and "." not in wrong.changed:
        own = f"{wrong.changed} == "
        lines = [own + wrong.text if line.startswith(own) else line for line in lines]
        text = built.text.replace(f"{wrong.changed} as {wrong.actual}", f"{wrong.changed} as {wrong.text}")
        return FoundAnswer(brief(text, MAX_ANSWER), [ALTERED], "\n".join(lines) or None)
    asked = built.call.rpartition("\n")[2]
    value = wrong.text
    if value.startswith("iter("):  # The question reads an iterator into a list.
        value = value.removeprefix("iter(").removesuffix(")")
    example = None
    if lines and lines[-1].startswith(asked):
        example = "\n".join([*lines[:-1], f"{asked} == {value}"])
    return FoundAnswer(brief(value, MAX_ANSWER), [ALTERED], example)
