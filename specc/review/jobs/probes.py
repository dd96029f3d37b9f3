"""Targets that put one input to two versions of some conditions, and raise `Found` if they disagree."""

import ast
from abc import abstractmethod
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

from specc.review.jobs.likeness import alike
from specc.review.jobs.sides import Call, Side
from specc.runtime.clauses import copied
from specc.runtime.conformance import Conformance
from specc.runtime.contracts import Contract
from specc.runtime.domain import Domain
from specc.runtime.plans import Case, Recipe, Stream
from specc.runtime.session import Session
from specc.runtime.show import Writer, brief
from specc.runtime.signals import Breach, Dropped, Expensive, Problem, Signal
from specc.runtime.targets import LawTarget, Target
from specc.runtime.values import Reader, readable

Examples = Mapping[str, Sequence[Case]]
_RECEIVER, _IDLE, _AFTER = "the_instance", "it_is_idle", "afterwards_"


class Found(Problem):
    """`lenient` and `strict` say what each version makes of the call, where that needs saying."""

    def __init__(self, call: str, lenient: str = "", strict: str = "") -> None:
        super().__init__("found", "the conditions disagree")
        self.words = {"call": call, "lenient": lenient, "strict": strict}


class Probe(Target):
    """Its inputs are a call's arguments, an instance if it takes one, and the optional values in `more`."""

    def __init__(
        self, own: Session, other: Session, name: str, more: Mapping[str, str] | None = None
    ) -> None:
        self.sides = Side(own, other), Side(other, own)
        self.contract = contract = own.contracts.get(name)
        self.cls, _, self.method = name.partition(".")
        self.has_instance = contract is None or (contract.is_bound and self.method != "__init__")
        listed = [f"{key}: {hint} = None" for key, hint in (more or {}).items()]
        listed += [f"{_RECEIVER}: {self.cls}"] * self.has_instance
        definition: Any = ast.parse(f"def target({'*, ' * bool(listed)}{', '.join(listed)}): ...").body[0]
        regions: list[list[Any]] = []
        if contract:
            declared: Any = ast.parse(f"{contract.spec.signature}: ...").body[0]
            args, added = declared.args, definition.args
            if any(first.arg not in contract.annotations for first in (args.posonlyargs + args.args)[:1]):
                del (args.posonlyargs or args.args)[0]
            args.kwonlyargs, args.kw_defaults = (
                args.kwonlyargs + added.kwonlyargs,
                args.kw_defaults + added.kw_defaults,
            )
            definition.args = args
            regions = [
                [hint for hint in hints if "self" not in hint.expression] for hints in contract.regions
            ]
        inputs = contract.inputs if contract else {}
        super().__init__(
            own, name, Domain(own.run, own.scope.namespace, name, definition, inputs=inputs, regions=regions)
        )

    def seeds(self, examples: Examples) -> list[Case]:
        """The inputs in the examples. For a method, each with the instance as it was just before."""
        if not self.has_instance:
            seeds = list(examples.get(self.name, ()))
        else:
            recipes = [case["self"] for case in examples.get(self.cls, ())]
            seeds = [
                {_RECEIVER: Recipe(self.cls, recipe.steps[:index]), **step.arguments}
                for recipe in recipes
                for index, step in enumerate(recipe.steps)
                if step.method == self.method
            ]
            seeds += [{_RECEIVER: recipe} for recipe in recipes if not self.method]
        for seed in seeds:
            self.domain.learn(seed, example=True)
        return seeds

    def check(self, case: Case) -> None:
        for side in self.sides:
            side.restart(self.session.run.steps)
        try:
            self.session.built(case)
            writer = Writer(self.session.run.spell, self.session.contracts)
            receiver = writer.instance(case[_RECEIVER], named=True) if self.has_instance else self.cls
            call = Call(receiver, setup=writer.lines)
            if self.contract:
                callee = f"{receiver}.{self.method}".removesuffix(".__init__").rstrip(".")
                made = Call.of(self.contract, case, writer, callee)
                call = replace(made, setup=[*call.setup, *made.setup])
            self.compare(case, call, writer)
        except Found:
            raise
        except (Problem, Expensive):  # a condition that gives no answer shows nothing
            raise Dropped(self.name) from None
        finally:
            self.sides[1].lend_coverage(self.session)

    @abstractmethod
    def compare(self, case: Case, call: Call, writer: Writer) -> None:
        """Raise `Found`, or `Dropped` if the input says nothing."""

    def values(self, side: Side, call: Call) -> tuple[Contract, Case]:
        """One version's contract, and the value of each of its parameters."""
        contract = side.session.contracts[self.name]
        args, kwargs = self.evaluated(side, lambda: side.arguments(call))
        instance = side.names[call.callee.partition(".")[0]] if self.has_instance else None
        args = tuple(readable(value, drain=False) for value in args)
        return contract, contract.values((instance, *args) if contract.is_bound else args, kwargs)

    def admitted(self, side: Side, call: Call) -> tuple[Contract, Case]:
        """Like `values`, for a call that meets the preconditions."""
        contract, values = self.values(side, call)
        contract.admit(values)
        return contract, values

    def evaluated(self, side: Side, make: Any) -> Any:
        """What `make` returns, or the value of some text, in one version."""
        made = (lambda: eval(make, side.names)) if isinstance(make, str) else make
        value, error = side.session.run.candidate(self.name, made)
        if error is not None:
            raise Dropped(self.name)
        return value

    def _last_line(self, writer: Writer, case: Case) -> str:
        return writer.value(case)


class Admission(Probe):
    """A valid call that the other version's preconditions, or the meaning of its types, exclude."""

    def compare(self, case: Case, call: Call, writer: Writer) -> None:
        own, own_values = self.admitted(self.sides[0], call)
        other, values = self.values(self.sides[1], call)
        # An annotation that reads differently is reported with the signature.
        unchanged = (key for key, hint in own.annotations.items() if other.annotations.get(key) == hint)
        if all(_fits(other, values, key) or not _fits(own, own_values, key) for key in unchanged):
            with suppress(Dropped):
                return other.admit(values)
        raise Found(_pasted(call))


class Demands(Probe):
    """A call that both admit, on which the other version demands an exception that changes the answer."""

    def __init__(self, own: Session, other: Session, name: str, *, is_old: bool) -> None:
        super().__init__(own, other, name)
        self.is_old = is_old

    def compare(self, case: Case, call: Call, writer: Writer) -> None:
        pairs = [self.admitted(side, call) for side in self.sides]
        own, other = ([kind for kind, _ in contract.due(values)] for contract, values in pairs)
        old, new = (own, other) if self.is_old else (other, own)
        caught = {kind.__name__ for kind in old}
        kept = new and all(caught.intersection(base.__name__ for base in kind.__mro__) for kind in new)
        # A change from one exception to another is reported once, by the search of the old version.
        if other and not kept and (self.is_old or not own):
            words = [" or ".join(dict.fromkeys(kind.__name__ for kind in kinds)) for kinds in (own, other)]
            raise Found(_pasted(call), *(f"raise {each}" if each else "return" for each in words))


class Answers(Probe):
    """An answer that meets these postconditions and not the other's. What is not made up is the code's own."""

    def __init__(self, own: Session, other: Session, name: str) -> None:
        contract = own.contracts[name]
        returns = contract.signature.return_annotation
        more = (
            {} if returns == "None" else {"result": name.partition(".")[0] if returns == "Self" else returns}
        )
        more |= {_AFTER + key: contract.annotations[key] for key in contract.spec.mutates if key != "self"}
        if contract.is_bound and not name.endswith(".__init__"):
            more[_IDLE] = "bool"
        super().__init__(own, other, name, more)
        self.made_up = [key for key in more if key != _IDLE]
        self._true: Case = {}
        """What the code itself last gave for each of those."""

    def seeds(self, examples: Examples) -> list[Case]:
        """Also each with its true answer, since the answers that are nearly right lie close to it."""
        seeds = super().seeds(examples)
        for seed in seeds[:]:
            self._true = {}
            with suppress(Signal):
                self.check(seed)
            texts = {
                key: Writer(self.session.run.spell).value(_plan(each)) for key, each in self._true.items()
            }
            plans = self.session.stored_case("{" + ", ".join(f"{k!r}: {v}" for k, v in texts.items()) + "}")
            if plans and self.fits({**seed, **plans}):
                seeds.append({**seed, **plans})
        return seeds

    def compare(self, case: Case, call: Call, writer: Writer) -> None:
        writer.lines = []
        texts = {key: writer.value(case[key]) for key in self.made_up if key in case}
        call = replace(call, setup=[*call.setup, *writer.lines])
        holds, answer = self._judged(self.sides[0], call, case, texts)
        if not holds:
            return
        also, other_answer = self._judged(self.sides[1], call, case, texts)
        if not also and alike(list(answer.values()), list(other_answer.values())):
            show = self.session.run.show
            words = [f"return {show(answer.pop('result'))}"]
            words += [f"leave {key} as {show(value)}" for key, value in answer.items()]
            words += ["leave the instance as it was"] * bool(case.get(_IDLE))
            raise Found(_pasted(call), brief(" and ".join(words), 600))

    def _judged(self, side: Side, call: Call, case: Case, texts: Mapping[str, str]) -> tuple[bool, Case]:
        """Whether the postconditions hold, and the answer that they were asked about."""
        contract, after = self.admitted(side, call)
        if contract.due(after):
            raise Dropped(self.name)
        before = {key: copied(value, None, self.name) for key, value in after.items()}
        result = None
        if any(key not in texts for key in self.made_up) or (contract.is_bound and not case.get(_IDLE)):
            reply = side.reply(call)
            if not reply.returned:
                raise Dropped(self.name)
            instance = side.names[call.callee.partition(".")[0]] if self.has_instance else reply.result
            after = contract.values(
                (instance, *reply.args) if contract.is_bound else reply.args, reply.kwargs
            )
            after |= {key: value for key, value in before.items() if type(value) is Reader}
            result = None if self.method == "__init__" else reply.result
        assert self.contract
        names = dict(zip(self.contract.variables, contract.variables, strict=False))
        mutated = {key: names.get(key, key) for key in self.contract.spec.mutates if key != "self"}
        if side is self.sides[0]:
            true = {"result": result, **{_AFTER + key: after[key] for key in mutated}}
            self._true = {key: true[key] for key in self.made_up}
        for key, text in texts.items():
            value = readable(self.evaluated(side, text))
            if key == "result":
                result = value
            else:
                after[mutated[key.removeprefix(_AFTER)]] = value
        answer = {"result": result, **{key: after.get(name) for key, name in mutated.items()}}
        try:
            contract.judge_result(before, after, result)
        except Breach as breach:
            if breach.rule != "postcondition":
                raise
            return False, answer
        return True, answer


class States(Probe):
    """An instance that meets these invariants and not the other's. Its attributes may be set by hand."""

    def __init__(self, own: Session, other: Session, name: str) -> None:
        super().__init__(own, other, name, own.classes[name].spec.attributes)

    def compare(self, case: Case, call: Call, writer: Writer) -> None:
        for key in (key for key in case if key != _RECEIVER):
            line = f"object.__setattr__({call.callee}, {key!r}, {writer.value(case[key])})"
            writer.lines.append(line)
        call = replace(call, setup=writer.lines)
        if self._holds(self.sides[0], call) and not self._holds(self.sides[1], call):
            raise Found("\n".join(call.setup))

    def _holds(self, side: Side, call: Call) -> bool:
        self.evaluated(side, lambda: side.arguments(call))
        values = {"self": side.names[call.callee]}
        return all(each.holds(values, Breach) for each in side.session.classes[self.name].invariants)


class Laws(LawTarget):
    """An input on which this law asks for more: the other does not apply to it, or holds where this fails."""

    def __init__(self, own: Session, other: Session, name: str, other_name: str) -> None:
        super().__init__(own, next(law for law in own.spec.laws if law.name == name))
        self.other = LawTarget(other, next(law for law in other.spec.laws if law.name == other_name))

    def seeds(self, examples: Examples) -> list[Case]:
        """No example calls a law."""
        return []

    def check(self, case: Case) -> None:
        own = _standing(super().check, case)
        self.other.session.run.steps = self.session.run.steps
        copy = self.other.session.stored_case(self.session.stored(case))
        other = None if copy is None or own in (None, "does not apply") else _standing(self.other.check, copy)
        if other is None:
            raise Dropped(self.name)
        if other == "does not apply" or (own, other) == ("is false", "holds"):
            raise Found(self.written(case), other, "applies" if other == "does not apply" else own or "")


def _standing(check: Any, case: Case) -> str | None:
    try:
        check(case)
    except Dropped as dropped:
        return "does not apply" if "/given/" in dropped.clause else None
    except (Problem, Expensive) as problem:
        return "is false" if getattr(problem, "rule", "") == "invariant" else None
    return "holds"


def _fits(contract: Contract, values: Case, key: str) -> bool:
    return Conformance(contract.namespace, contract.run.declared).fits(values[key], contract.annotations[key])


def _plan(value: Any) -> Any:
    return Stream(tuple(value.seen)) if isinstance(value, Reader) else value


def _pasted(call: Call) -> str:
    return "\n".join([*call.setup, call.text])
