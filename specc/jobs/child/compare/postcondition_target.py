"""Makes up answers, to find one that only one version of some postconditions allows."""

import ast
import itertools
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any

from specc.contracts.conditions.clauses import copied
from specc.contracts.exceptions import InvalidInput, Violation
from specc.contracts.session import Session
from specc.contracts.values.copying import ReplayIterator, replayable
from specc.contracts.values.plans import Case, Stream
from specc.contracts.values.printing import ValuePrinter, brief
from specc.jobs.child.compare.condition_targets import ConditionTarget, Examples, WitnessFound, pasted
from specc.jobs.child.compare.equality import alike
from specc.jobs.child.compare.versions import Call, LoadedVersion
from specc.jobs.child.strength.alterations import near_misses
from specc.pycode.parsing import parse
from specc.search.case_runner import CaseRunner

_IDLE = "it_is_idle"
"""An extra parameter of a method. If it is true, the method is not run, so the instance stays as it was."""
_AFTER = "afterwards_"
"""The prefix of an extra parameter that holds the made-up value of an argument after the call."""
_CALLS, _MISSES = 40, 25
"""How many calls get near misses of their true answer, and how many each."""
_MAX_EXAMPLES = 10
"""Each example's input is paired with each example's answer, so only the first few are used."""
_MAX_CHARACTERS = 600


class PostconditionTarget(ConditionTarget):
    """An answer that meets these postconditions and not the other's. The code gives what is not made up."""

    def __init__(self, own: Session, other: Session, name: str, *, old_code: bool) -> None:
        """With `old_code`, a made-up answer is a weak witness, since callers have only had the real ones."""
        contract = own.contracts[name]
        returns = contract.signature.return_annotation
        more = {}
        if returns != "None":
            more["result"] = name.partition(".")[0] if returns == "Self" else returns
        more |= {_AFTER + key: contract.annotations[key] for key in contract.spec.mutates if key != "self"}
        if contract.is_bound and not name.endswith(".__init__"):
            more[_IDLE] = "bool"
        super().__init__(own, other, name, more)
        self.made_up = [key for key in more if key != _IDLE]
        self._old_code = old_code
        self._allowed: list[Case] = []
        """Inputs whose made-up answers meet both versions."""
        self._true: Case = {}
        """What the code itself last gave for each value that can be made up."""

    def seeds(self, examples: Examples) -> list[Case]:
        """Each seed input is also paired with its true answer, from which mutation reaches near misses."""
        seeds = super().seeds(examples)
        true = [{**seed, **answer} for seed in seeds if (answer := self._answer_to(seed))]
        if true or "result" not in self.made_up:
            return seeds + true
        guessed = ({**seed, "result": each} for seed in seeds[:_MAX_EXAMPLES] for each in self._literals())
        return seeds + [case for case in guessed if self.fits(case)]

    def fallback_inputs(self, valid: Sequence[Case]) -> Iterator[Case]:
        """The shortest calls, each with answers that are nearly its true one, or nearly an allowed one."""
        yield from super().fallback_inputs(valid)
        known = {}
        for case in (*valid, *self._allowed):
            call = {key: case[key] for key in case if key not in self.made_up}
            known[self.session.stored(call)] = call, case
        allowed, calls = set(map(id, self._allowed)), 0
        for text in sorted(known, key=len):
            call, case = known[text]
            answer = self._answer_to(call)
            if not answer and id(case) in allowed:
                answer = {key: case[key] for key in case if key not in call}
            if not answer:
                continue
            misses = ({**answer, key: each} for key in answer for each in near_misses(answer[key]))
            yield from ({**call, **miss} for miss in itertools.islice(misses, _MISSES))
            calls += 1
            if calls == _CALLS:
                return

    def _literals(self) -> list[Any]:
        """What the examples compare with. Where no code is built, these are the only good answers known."""
        assert self.contract
        found = []
        for example in self.contract.spec.examples[:_MAX_EXAMPLES]:
            for node in ast.walk(parse(example.code)):
                if isinstance(node, ast.Compare):
                    with suppress(ValueError, TypeError):
                        found.append(ast.literal_eval(node.comparators[0]))
        return found

    def _answer_to(self, call: Case) -> Case:
        """The plans of what the code itself answers, if it does."""
        self._true = {}
        CaseRunner(self, {}).run(call)
        printer = ValuePrinter(self.session.run.spell)
        pairs = (f"{key!r}: {printer.value(_plan(each))}" for key, each in self._true.items())
        plans = self.session.stored_case("{" + ", ".join(pairs) + "}")
        return plans if plans and self.fits({**call, **plans}) else {}

    def compare(self, case: Case, call: Call, printer: ValuePrinter) -> None:
        printer.lines = []
        texts = {key: printer.value(case[key]) for key in self.made_up if key in case}
        call = replace(call, setup=[*call.setup, *printer.lines])
        holds, answer = self._judged(self.versions[0], call, case, texts)
        if not holds:
            return
        also, other_answer = self._judged(self.versions[1], call, case, texts)
        if also and texts:
            self._allowed.append(case)
        elif not also and alike(list(answer.values()), list(other_answer.values())):
            show = self.session.run.show
            result = answer.pop("result")
            parts = [f"leave {key} as {show(value)}" for key, value in answer.items()]
            if result is not None or "result" in self.made_up:
                parts.insert(0, f"return {show(result)}")
            if case.get(_IDLE):
                parts.append("leave the instance as it was")
            words = brief(" and ".join(parts) or "leave this state", _MAX_CHARACTERS)
            actual = self._old_code and not texts and not case.get(_IDLE)
            found = WitnessFound(pasted(call), words, actual=actual)
            self.show(case, found, weak=self._old_code and not actual)

    def _judged(
        self, version: LoadedVersion, call: Call, case: Case, texts: Mapping[str, str]
    ) -> tuple[bool, Case]:
        """Whether the postconditions hold, and the answer that they were asked about."""
        contract, after = self.admitted(version, call)
        if contract.due(after):
            raise InvalidInput(self.name)
        before = {key: copied(value, None, self.name) for key, value in after.items()}
        result = None
        if any(key not in texts for key in self.made_up) or (contract.is_bound and not case.get(_IDLE)):
            outcome = version.perform(call)
            if not outcome.returned:
                raise InvalidInput(self.name)
            instance = version.names[call.callee.partition(".")[0]] if self.has_instance else outcome.result
            args = (instance, *outcome.args) if contract.is_bound else outcome.args
            after = contract.values(args, outcome.kwargs)
            after |= {key: value for key, value in before.items() if type(value) is ReplayIterator}
            result = None if self.method == "__init__" else outcome.result
        assert self.contract
        names = dict(zip(self.contract.variables, contract.variables, strict=False))
        mutated = {key: names.get(key, key) for key in self.contract.spec.mutates if key != "self"}
        if version is self.versions[0]:
            true = {"result": result, **{_AFTER + key: after[key] for key in mutated}}
            self._true = {key: true[key] for key in self.made_up}
        for key, text in texts.items():
            value = replayable(self.evaluated(version, partial(eval, text, version.names)))
            if key == "result":
                result = value
            else:
                after[mutated[key.removeprefix(_AFTER)]] = value
        answer = {"result": result, **{key: after.get(name) for key, name in mutated.items()}}
        try:
            contract.judge_result(before, after, result)
        except Violation as violation:
            if violation.rule != "postcondition":
                raise
            return False, answer
        return True, answer


def _plan(value: Any) -> Any:
    return Stream(tuple(value.seen)) if isinstance(value, ReplayIterator) else value
