"""Search targets that look for a witness: an input on which two versions of some conditions disagree."""

import ast
from abc import abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

from specc.contracts.conditions.domain import Domain
from specc.contracts.conditions.functions import Contract
from specc.contracts.exceptions import CheckFailure, InvalidInput, ResourceExhausted, Violation
from specc.contracts.session import Session
from specc.contracts.values.copying import replayable
from specc.contracts.values.plans import Case, Recipe
from specc.contracts.values.printing import ValuePrinter
from specc.contracts.values.type_checks import TypeChecker
from specc.jobs.child.compare.versions import Call, LoadedVersion
from specc.search.targets import LawTarget, Target

Examples = Mapping[str, Sequence[Case]]
_RECEIVER = "the_instance"


class WitnessFound(CheckFailure):
    """`lenient` and `strict` say what each version makes of the call, where that needs saying.

    `actual` says that the old code itself gives the answer that is no longer allowed.
    """

    def __init__(self, call: str, lenient: str = "", strict: str = "", *, actual: bool = False) -> None:
        super().__init__("found", "the conditions disagree")
        self.words = {"call": call, "lenient": lenient, "strict": strict, "actual": actual}


class ConditionTarget(Target):
    """Its inputs are a call's arguments, an instance if it takes one, and the optional values in `more`."""

    def __init__(
        self, own: Session, other: Session, name: str, more: Mapping[str, str] | None = None
    ) -> None:
        self._weak_witnesses: list[Case] = []
        self._accepts_weak = False
        self.versions = LoadedVersion(own, other), LoadedVersion(other, own)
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

    def fallback_inputs(self, valid: Sequence[Case]) -> Iterable[Case]:
        """More inputs, for when a search has tried those and found nothing."""
        self._accepts_weak = True
        return self._weak_witnesses[:1]

    def show(self, case: Case, found: WitnessFound, *, weak: bool) -> None:
        """Raise `found`, or keep its input in case the search finds nothing better."""
        if self._accepts_weak or not weak:
            raise found
        self._weak_witnesses.append(case)

    def check(self, case: Case) -> None:
        for version in self.versions:
            version.restart(self.session.run.steps)
        try:
            self.session.built(case)
            writer = ValuePrinter(self.session.run.spell, self.session.contracts)
            receiver = writer.instance(case[_RECEIVER], named=True) if self.has_instance else self.cls
            call = Call(receiver, setup=writer.lines)
            if self.contract:
                callee = f"{receiver}.{self.method}".removesuffix(".__init__").rstrip(".")
                made = Call.of(self.contract, case, writer, callee)
                call = replace(made, setup=[*call.setup, *made.setup])
            self.compare(case, call, writer)
        except WitnessFound:
            raise
        except (CheckFailure, ResourceExhausted):  # a condition that gives no answer shows nothing
            raise InvalidInput(self.name) from None
        finally:
            self.versions[1].add_coverage_to(self.session)

    @abstractmethod
    def compare(self, case: Case, call: Call, writer: ValuePrinter) -> None:
        """Raise `WitnessFound`, or `InvalidInput` if the input says nothing."""

    def values(self, version: LoadedVersion, call: Call) -> tuple[Contract, Case]:
        """One version's contract, and the value of each of its parameters."""
        contract = version.session.contracts[self.name]
        args, kwargs = self.evaluated(version, lambda: version.arguments(call))
        instance = version.names[call.callee.partition(".")[0]] if self.has_instance else None
        args = tuple(replayable(value, drain=False) for value in args)
        return contract, contract.values((instance, *args) if contract.is_bound else args, kwargs)

    def admitted(self, version: LoadedVersion, call: Call) -> tuple[Contract, Case]:
        """Like `values`, for a call that meets the preconditions."""
        contract, values = self.values(version, call)
        contract.admit(values)
        return contract, values

    def evaluated(self, version: LoadedVersion, make: Any) -> Any:
        """What `make` returns, or the value of some text, in one version."""
        made = (lambda: eval(make, version.names)) if isinstance(make, str) else make
        value, error = version.session.run.candidate(self.name, made)
        if error is not None:
            raise InvalidInput(self.name)
        return value

    def _last_line(self, writer: ValuePrinter, case: Case) -> str:
        return writer.value(case)


class PreconditionTarget(ConditionTarget):
    """A valid call that the other version's preconditions, or the meaning of its types, exclude.

    One that had to raise is second best.
    """

    def compare(self, case: Case, call: Call, writer: ValuePrinter) -> None:
        own, own_values = self.admitted(self.versions[0], call)
        other, values = self.values(self.versions[1], call)
        # An annotation that reads differently is reported with the signature.
        unchanged = (key for key, hint in own.annotations.items() if other.annotations.get(key) == hint)
        if all(_fits(other, values, key) or not _fits(own, own_values, key) for key in unchanged):
            with suppress(InvalidInput):
                other.admit(values)
                return
        self.show(case, WitnessFound(pasted(call)), weak=bool(own.due(own_values)))


class RaisesTarget(ConditionTarget):
    """A call that both admit, on which the other version demands an exception that changes the answer."""

    def __init__(self, own: Session, other: Session, name: str, *, is_old: bool) -> None:
        super().__init__(own, other, name)
        self.is_old = is_old

    def compare(self, case: Case, call: Call, writer: ValuePrinter) -> None:
        pairs = [self.admitted(version, call) for version in self.versions]
        own, other = ([kind for kind, _ in contract.due(values)] for contract, values in pairs)
        old, new = (own, other) if self.is_old else (other, own)
        caught = {kind.__name__ for kind in old}
        kept = new and all(caught.intersection(base.__name__ for base in kind.__mro__) for kind in new)
        # A change from one exception to another is reported once, by the search of the old version.
        if other and not kept and (self.is_old or not own):
            words = [" or ".join(dict.fromkeys(kind.__name__ for kind in kinds)) for kinds in (own, other)]
            raise WitnessFound(pasted(call), *(f"raise {each}" if each else "return" for each in words))


class InvariantTarget(ConditionTarget):
    """An instance that meets these invariants and not the other's. Its attributes may be set by hand."""

    def __init__(self, own: Session, other: Session, name: str) -> None:
        super().__init__(own, other, name, own.classes[name].spec.attributes)

    def compare(self, case: Case, call: Call, writer: ValuePrinter) -> None:
        for key in (key for key in case if key != _RECEIVER):
            line = f"object.__setattr__({call.callee}, {key!r}, {writer.value(case[key])})"
            writer.lines.append(line)
        call = replace(call, setup=writer.lines)
        if self._holds(self.versions[0], call) and not self._holds(self.versions[1], call):
            raise WitnessFound("\n".join(call.setup))

    def _holds(self, version: LoadedVersion, call: Call) -> bool:
        self.evaluated(version, lambda: version.arguments(call))
        values = {"self": version.names[call.callee]}
        return all(each.holds(values, Violation) for each in version.session.classes[self.name].invariants)


class LawPairTarget(LawTarget):
    """An input on which this law asks for more: the other does not apply to it, or holds where this fails."""

    def __init__(self, own: Session, other: Session, name: str, other_name: str) -> None:
        super().__init__(own, next(law for law in own.spec.laws if law.name == name))
        self.other = LawTarget(other, next(law for law in other.spec.laws if law.name == other_name))

    def seeds(self, examples: Examples) -> list[Case]:
        """No example calls a law."""
        return []

    def check(self, case: Case) -> None:
        own = _law_outcome(super().check, case)
        self.other.session.run.steps = self.session.run.steps
        copy = self.other.session.stored_case(self.session.stored(case))
        other = (
            None if copy is None or own in (None, "does not apply") else _law_outcome(self.other.check, copy)
        )
        if other is None:
            raise InvalidInput(self.name)
        if other == "does not apply" or (own, other) == ("is false", "holds"):
            raise WitnessFound(
                self.written(case), other, "applies" if other == "does not apply" else own or ""
            )


def _law_outcome(check: Any, case: Case) -> str | None:
    try:
        check(case)
    except InvalidInput as dropped:
        return "does not apply" if "/given/" in dropped.clause else None
    except (CheckFailure, ResourceExhausted) as problem:
        return "is false" if getattr(problem, "rule", "") == "invariant" else None
    return "holds"


def _fits(contract: Contract, values: Case, key: str) -> bool:
    return TypeChecker(contract.namespace, contract.run.declared).fits(values[key], contract.annotations[key])


def pasted(call: Call) -> str:
    """The call, after the lines that make its instances."""
    return "\n".join([*call.setup, call.text])
