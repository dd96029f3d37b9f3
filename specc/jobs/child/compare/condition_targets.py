"""Search targets that look for a witness: an input on which two versions of some conditions disagree."""

from abc import abstractmethod
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from enum import Enum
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
from specc.jobs.compare import Witness
from specc.pycode.parsing import parse
from specc.search.targets import LawTarget, Target
from specc.spec.clause_id import ClauseId

Examples = Mapping[str, Sequence[Case]]
_RECEIVER = "the_instance"


class WitnessFound(CheckFailure):
    """Ends the search, which first shrinks the input as it would a counterexample."""

    def __init__(self, call: str, lenient: str = "", strict: str = "", *, actual: bool = False) -> None:
        super().__init__("found", "the conditions disagree")
        self.witness = Witness(call, lenient, strict, actual)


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
        parameters = [f"{key}: {hint} = None" for key, hint in (more or {}).items()]
        if self.has_instance:
            parameters.append(f"{_RECEIVER}: {self.cls}")
        inputs = contract.inputs if contract else {}
        all_regions = contract.regions if contract else []
        regions = [[hint for hint in hints if "self" not in hint.expression] for hints in all_regions]
        definition = _definition(contract, parameters)
        domain = Domain(own.run, own.scope.namespace, name, definition, inputs=inputs, regions=regions)
        super().__init__(own, name, domain)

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
            if not self.method:
                seeds += [{_RECEIVER: recipe} for recipe in recipes]
        for seed in seeds:
            self.domain.learn(seed, example=True)
        return seeds

    def fallback_inputs(self, valid: Sequence[Case]) -> Iterable[Case]:
        """More inputs to try after a search of `valid` has found nothing. A weak witness is now accepted."""
        self._accepts_weak = True
        return self._weak_witnesses[:1]

    def show(self, case: Case, found: WitnessFound, *, weak: bool) -> None:
        """Raise `found`. The input of a `weak` witness is kept instead, in case nothing better is found."""
        if self._accepts_weak or not weak:
            raise found
        self._weak_witnesses.append(case)

    def check(self, case: Case) -> None:
        for version in self.versions:
            version.restart(self.session.run.steps)
        try:
            self.session.built(case)
            printer = ValuePrinter(self.session.run.spell, self.session.contracts)
            receiver = printer.instance(case[_RECEIVER], named=True) if self.has_instance else self.cls
            call = Call(receiver, setup=printer.lines)
            if self.contract:
                callee = f"{receiver}.{self.method}".removesuffix(".__init__").rstrip(".")
                made = Call.of(self.contract, case, printer, callee)
                call = replace(made, setup=[*call.setup, *made.setup])
            self.compare(case, call, printer)
        except WitnessFound:
            raise
        except (CheckFailure, ResourceExhausted):  # a condition that gives no answer shows nothing
            raise InvalidInput(self.name) from None
        finally:
            self.versions[1].add_coverage_to(self.session)

    @abstractmethod
    def compare(self, case: Case, call: Call, printer: ValuePrinter) -> None:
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

    def evaluated(self, version: LoadedVersion, make: Callable[[], Any]) -> Any:
        """What `make` returns when it runs as code of one version. An exception makes the input invalid."""
        value, error = version.session.run.candidate(self.name, make)
        if error is not None:
            raise InvalidInput(self.name)
        return value

    def _last_line(self, writer: ValuePrinter, case: Case) -> str:
        return writer.value(case)


class PreconditionTarget(ConditionTarget):
    """A valid call that the other version's preconditions, or the meaning of its types, exclude.

    A call that had to raise anyway is a weak witness.
    """

    def compare(self, case: Case, call: Call, printer: ValuePrinter) -> None:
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

    def compare(self, case: Case, call: Call, printer: ValuePrinter) -> None:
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

    def compare(self, case: Case, call: Call, printer: ValuePrinter) -> None:
        for key, plan in case.items():
            if key != _RECEIVER:
                line = f"object.__setattr__({call.callee}, {key!r}, {printer.value(plan)})"
                printer.lines.append(line)
        call = replace(call, setup=printer.lines)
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
        if copy is None or own in (None, _LawOutcome.NOT_APPLICABLE):
            raise InvalidInput(self.name)
        other = _law_outcome(self.other.check, copy)
        if other is None:
            raise InvalidInput(self.name)
        if other is _LawOutcome.NOT_APPLICABLE:
            raise WitnessFound(self.written(case), other.value, "applies")
        if own is _LawOutcome.FALSE and other is _LawOutcome.HOLDS:
            raise WitnessFound(self.written(case), other.value, own.value)


class _LawOutcome(Enum):
    HOLDS = "holds"
    FALSE = "is false"
    NOT_APPLICABLE = "does not apply"


def _law_outcome(check: Callable[[Case], None], case: Case) -> _LawOutcome | None:
    """None if the input says nothing about the law."""
    try:
        check(case)
    except InvalidInput as invalid:
        return _LawOutcome.NOT_APPLICABLE if ClauseId(invalid.clause).section == "given" else None
    except CheckFailure as failure:
        return _LawOutcome.FALSE if failure.rule == "invariant" else None
    except ResourceExhausted:
        return None
    return _LawOutcome.HOLDS


def _definition(contract: Contract | None, keyword_only: Sequence[str]) -> Any:
    """A `def` with the parameters of the contract, apart from `self` or `cls`, and some more."""
    listed = ", ".join(["*", *keyword_only]) if keyword_only else ""
    definition: Any = parse(f"def target({listed}): ...").body[0]
    if contract:
        declared: Any = parse(f"{contract.spec.signature}: ...").body[0]
        positional = declared.args.posonlyargs or declared.args.args
        if positional and positional[0].arg not in contract.annotations:
            del positional[0]
        declared.args.kwonlyargs += definition.args.kwonlyargs
        declared.args.kw_defaults += definition.args.kw_defaults
        definition.args = declared.args
    return definition


def _fits(contract: Contract, values: Case, key: str) -> bool:
    return TypeChecker(contract.namespace, contract.run.declared).fits(values[key], contract.annotations[key])


def pasted(call: Call) -> str:
    """The call, after the lines that make its instances."""
    return "\n".join([*call.setup, call.text])
