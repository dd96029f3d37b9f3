"""Tries wrong results on a sample of valid calls, and counts those that the spec refuses."""

import itertools
import math
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from random import Random

from specc.contracts.session import Session
from specc.contracts.values.plans import Case, walk_plan
from specc.jobs.child.handler import Context, handles
from specc.jobs.child.strength.calls import RESULT, RealCall, attempt, in_turns, make_call, single_calls
from specc.jobs.child.strength.judging import SAMPLE_VALUES, Judge
from specc.jobs.child.strength.wrong_answers import Trial, TrialMaker
from specc.jobs.strength import STRENGTH, StrengthReply, StrengthRequest, WrongResult
from specc.search.boundaries import boundary_cases
from specc.search.literals import constants_in
from specc.search.targets import ClassTarget, targets_of

MOST_CALLS = 100
MOST_ALIKE = 20  # Calls with the same result. Without a limit, a rare `True` would count for nothing.
LARGEST_CALL = (
    300  # In items and characters. A larger call is slow to judge, so it is used only as a last resort.
)
TRIALS_PER_INPUT = 0.15  # Of the search's budget. The trials are shared out between the calls.
FEWEST_TRIALS, MOST_TRIALS = 100, 300
MOST_TRIALS_PER_CALL = 30

# Laws, classes and slow conditions end the measurement early, so that it stays a small part of the gate.
MOST_CHECKS = 1000
MOST_STEPS = 500_000
SAMPLING_STEPS = MOST_STEPS // 3


@handles(STRENGTH)
def strength(request: StrengthRequest, context: Context) -> StrengthReply:
    session = context.open_session()
    samples = {}
    for name, texts in request.samples.items():
        cases = map(session.stored_case, texts if name == request.unit else texts[-SAMPLE_VALUES:])
        samples[name] = [case for case in cases if case is not None]
    measurement = Measurement(session, request.unit, samples, context.module.seed, context.crashing_inputs)
    trials = int(context.module.inputs * TRIALS_PER_INPUT)
    return measurement.run(min(max(trials, FEWEST_TRIALS), MOST_TRIALS), request.proposed)


class Measurement:
    """`samples` holds valid inputs of `unit`, and perhaps of laws and of other functions, by their names."""

    def __init__(
        self,
        session: Session,
        unit: str,
        samples: Mapping[str, Sequence[Case]],
        seed: int = 0,
        crashing_inputs: Collection[str] = (),
    ) -> None:
        targets = targets_of(session)
        self._target = targets[unit]
        self._session = session
        self._crashing_inputs = crashing_inputs
        self._random = Random(f"{seed} {unit}")
        self._constants = constants_in(session)
        self._makers: dict[str, TrialMaker] = {}
        samples = dict(samples)
        for law in (law.name for law in session.spec.laws if law.name not in samples):
            cases = boundary_cases(targets[law].domain, [], self._constants, self._random)
            samples[law] = list(itertools.islice(cases, SAMPLE_VALUES))
        self._judge = Judge(self._target, samples)
        self._first_step = session.run.meter.spent
        self._calls = self._sampled_calls(samples.get(unit, ()))

    def run(self, trials: int, proposed: Sequence[str]) -> StrengthReply:
        """Measure the spec without the `proposed` clauses, and then try each on what the rest allow."""
        self._judge.ignore(proposed)
        count = min(MOST_TRIALS_PER_CALL, math.ceil(trials / max(len(self._calls), 1)))
        tried, allowed = 0, []
        for call in self._calls:
            if self._steps() > MOST_STEPS or self._judge.checks > MOST_CHECKS:
                break
            for trial, is_refused in self._judged(call, count):
                tried += 1
                if not is_refused:
                    allowed.append(trial)
        allowed.sort(key=lambda trial: len(ascii(str(self._result(trial)))))
        shown = [*map(self._shortened, allowed[:1]), *(allowed[1:] if proposed else ())]
        results = [replace(self._result(each), refused_by=self._refusers(each, proposed)) for each in shown]
        return StrengthReply(tried, tried - len(allowed), results)

    def allowed_results(self, case: Case) -> Iterator[WrongResult]:
        """Wrong results that the spec allows for one valid call. For a class, that is the last of `case`."""
        if call := self._call(case):
            judged = self._judged(call, MOST_TRIALS_PER_CALL)
            yield from (self._result(trial) for trial, is_refused in judged if not is_refused)

    def _sampled_calls(self, cases: Sequence[Case]) -> list[RealCall]:
        """Calls that no example makes, if there are any, since an example says nothing of other inputs."""
        found: dict[str, RealCall] = {}
        for case in single_calls(self._target, cases):
            if len(found) == MOST_CALLS or self._steps() > SAMPLING_STEPS:
                break
            if call := self._call(case):
                found.setdefault(call.key, call)
        calls = [call for key, call in found.items() if key not in self._judge.examples] or [*found.values()]
        calls = [call for call in calls if not _is_large(call)] or calls[:1]
        show = self._session.run.show
        calls = in_turns(calls, lambda call: (call.contract.name, show(call.after[RESULT])), MOST_ALIKE)
        return in_turns(calls, lambda call: call.contract.name)

    def _call(self, case: Case) -> RealCall | None:
        call = attempt(self._session, partial(make_call, self._target, case)) if self._may_run(case) else None
        return call if isinstance(call, RealCall) else None

    def _judged(self, call: RealCall, count: int) -> Iterator[tuple[Trial, bool]]:
        """Wrong answers to a call, each with whether the spec refuses it."""
        name = call.contract.name
        if name not in self._makers:
            calls = [each for each in self._calls if each.contract is call.contract] or [call]
            self._makers[name] = TrialMaker(self._session, calls, self._random, self._constants)
        if self._may_run(call.case):
            for trial in self._makers[name].trials(call, count):
                if (is_refused := self._judge.refuses(trial)) is not None:
                    yield trial, is_refused

    def _refusers(self, trial: Trial, proposed: Sequence[str]) -> list[str]:
        """The proposed clauses that refuse a wrong result, each without the others."""
        found = []
        for clause in proposed:
            self._judge.ignore(set(proposed) - {clause})
            if self._judge.refuses(trial):
                found.append(clause)
        return found

    def _shortened(self, trial: Trial) -> Trial:
        """Leave out each earlier call of a method without which the instance reaches the same state."""
        if not isinstance(self._target, ClassTarget):
            return trial
        recipe = trial.call.case["self"]
        for step in recipe.steps[1:-1]:
            shorter = replace(recipe, steps=tuple(each for each in recipe.steps if each is not step))
            call = self._call({"self": shorter})
            if call and call.key == trial.call.key:
                recipe, trial = shorter, replace(trial, call=call)
        return trial

    def _result(self, trial: Trial) -> WrongResult:
        call = self._target.written(trial.call.case)
        texts = map(self._target.session.run.readable, (trial.changed, trial.text, trial.actual))
        return WrongResult(trial.call.contract.name, call, *texts)

    def _may_run(self, case: Case) -> bool:
        """Whether the input has not ended an earlier process. If so, leave a note of it, in case it does."""
        stored = self._session.stored(case)
        if stored in self._crashing_inputs:
            return False
        if self._session.note:
            self._session.note(stored)
        return True

    def _steps(self) -> int:
        return self._session.run.meter.spent - self._first_step


def _is_large(call: RealCall) -> bool:
    parts = itertools.islice(walk_plan(list(call.after.values())), LARGEST_CALL + 1)
    return sum(max(len(part), 1) if isinstance(part, str | bytes) else 1 for part in parts) > LARGEST_CALL
