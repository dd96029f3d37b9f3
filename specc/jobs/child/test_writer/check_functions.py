"""Writes a contract as a function that makes one call and asserts each condition."""

import ast
import re
from collections.abc import Iterator, Sequence
from inspect import Parameter

from specc.contracts.conditions.classes import ClassContract
from specc.contracts.conditions.domain import Domain
from specc.contracts.conditions.functions import Contract
from specc.contracts.lowered import Law
from specc.jobs.child.test_writer.expressions import Translator
from specc.jobs.child.test_writer.source_file import block

ITERATOR_TYPE = re.compile(r"\b(Async)?(Iterator|Iterable|Generator)\b")
_MUTABLE_TYPE = re.compile(r"\b(list|dict|set|bytearray|deque|(Mutable)?(Sequence|Mapping))\b")
_BUILT_IN_TYPE = re.compile(r"(bool|int|str|bytes|list|tuple|dict|set|frozenset)(\[[^|]*\])?")


def arguments_of(domain: Domain) -> str:
    """The text that passes each parameter on under its own name."""
    forms: dict[object, str] = {
        Parameter.VAR_POSITIONAL: "*{0}",
        Parameter.VAR_KEYWORD: "**{0}",
        Parameter.KEYWORD_ONLY: "{0}={0}",
    }
    return ", ".join(
        forms.get(each.kind, "{0}").format(name) for name, each in domain.signature.parameters.items()
    )


def law_check(name: str, law: Law, domain: Domain, translator: Translator) -> str:
    parameters = _parameters(f"def law(\n{law.for_all}\n)", skip_first=False)
    body = [*_replayable(domain, translator), f"assert {translator.condition(law.holds, domain.variables)}"]
    return block(f"def {name}({parameters})", body)


def invariants_check(name: str, classes: Sequence[ClassContract], translator: Translator) -> str:
    """`classes` are a class and its bases. The text is empty if they have no invariant."""
    conditions = [text for each in classes for text in each.spec.invariants]
    body = [f"assert {translator.condition(text, ['self'])}" for text in conditions]
    return block(f"def {name}(self)", body) if body else ""


class CallCheck:
    """The check of a function, or of a method of `owner`. `invariants` names the check of those, if any."""

    def __init__(
        self,
        contract: Contract,
        translator: Translator,
        owner: ClassContract | None = None,
        invariants: str = "",
    ) -> None:
        self._contract = contract
        self._spec = contract.spec
        self._translator = translator
        self._support = translator.support
        self._owner = owner
        self._is_constructor = contract.spec.name == "__init__"
        self._self = contract.variables[0] if contract.is_bound else ""
        self._invariants = [f"{invariants}({self._self})"] if invariants and self._self else []
        self._before = list(contract.annotations) if self._is_constructor else contract.variables
        """The variables that exist before the call."""

    def text(self, name: str) -> str:
        """The function. It assumes the preconditions, and that of a constructor returns the instance."""
        takes_class = not self._self and re.search(r"@classmethod\b", self._spec.signature) is not None
        parameters = _parameters(self._spec.signature, skip_first=self._is_constructor or takes_class)
        statements = [*self._raising(), *self._returning()]
        old = [each for each in self._before if re.search(rf"\bold\.{each}\b", "\n".join(statements))]
        body = _replayable(self._contract, self._translator)
        if old:
            body.append(f"old = {self._support}.snapshot({', '.join(f'{each}={each}' for each in old)})")
        return block(f"def {name}({parameters})", [*body, *statements])

    def _call(self) -> str:
        contract, support = self._contract, self._support
        callee = self._spec.name
        if self._owner and self._is_constructor:
            callee = self._owner.spec.name
        elif self._owner:
            callee = f"{self._self or self._owner.spec.name}.{callee}"
        arguments = arguments_of(contract)
        for name in _iterators(contract, self._translator):  # The conditions read them from the start.
            arguments = re.sub(rf"\b{name}\b(?!=)", f"{support}.copied({name})", arguments)
        call = callee if contract.is_property else f"{callee}({arguments})"
        if contract.is_async:
            call = f"{support}.run({call})"
        if self._translator.style.copies and ITERATOR_TYPE.search(contract.signature.return_annotation):
            call = f"{support}.replayable({call})"
        return call

    def _raising(self) -> Iterator[str]:
        """If several conditions hold, any of their exceptions will do."""
        entries = [(kind, self._translator.condition(text, self._before)) for kind, text in self._spec.raises]
        kinds = {kind for kind, _ in entries}
        afterwards = ["return"] if self._is_constructor else [*self._unchanged_self(), "return"]
        if len(entries) == 1:
            expecting = block(f"with {self._support}.raises({kinds.pop()})", [self._call()])
            yield block(f"if {entries[0][1]}", [expecting, *afterwards])
        elif entries:
            due = "expected_errors"
            yield f"{due} = []"
            yield from (block(f"if {condition}", [f"{due}.append({kind})"]) for kind, condition in entries)
            expecting = block(f"with {self._support}.raises(*{due})", [self._call()])
            yield block(f"if {due}", [expecting, *afterwards])

    def _unchanged_self(self) -> Iterator[str]:
        if self._owner and self._self and self._self not in self._spec.mutates:
            for name in self._owner.spec.attributes:
                yield f"assert {self._support}.same({self._self}.{name}, old.{self._self}.{name})"
        yield from self._invariants

    def _returning(self) -> Iterator[str]:
        variables = [*self._contract.variables, "old", "result"]
        assertions = [
            f"assert {self._translator.condition(each, variables)}" for each in self._spec.postconditions
        ]
        returns = _BUILT_IN_TYPE.fullmatch(self._contract.signature.return_annotation)
        if returns and returns[1] not in variables and not self._spec.name.endswith("__"):
            assertions.insert(0, f"assert isinstance(result, {returns[1]})")
        if self._is_constructor:
            yield f"{self._self} = {self._call()}"
        elif any("result" in each for each in assertions):
            yield f"result = {self._call()}"
        else:
            yield self._call()
        yield from assertions
        for name, annotation in self._contract.annotations.items():
            may_change = name in self._spec.mutates or ITERATOR_TYPE.search(annotation)
            if _MUTABLE_TYPE.search(annotation) and not may_change:
                yield f"assert {self._support}.same({name}, old.{name})"
        yield from self._invariants
        if self._is_constructor:
            yield f"return {self._self}"


def _iterators(domain: Domain, translator: Translator) -> list[str]:
    names = [name for name, annotation in domain.annotations.items() if ITERATOR_TYPE.search(annotation)]
    return names if translator.style.copies else []


def _replayable(domain: Domain, translator: Translator) -> list[str]:
    return [f"{name} = {translator.support}.replayable({name})" for name in _iterators(domain, translator)]


def _parameters(signature: str, *, skip_first: bool) -> str:
    """The parameters of a signature with their defaults, and without their annotations."""
    definition = ast.parse(f"{signature}: ...").body[0]
    assert isinstance(definition, ast.FunctionDef | ast.AsyncFunctionDef)
    if skip_first:
        del (definition.args.posonlyargs or definition.args.args)[0]
    for node in ast.walk(definition.args):
        if isinstance(node, ast.arg):
            node.annotation = None
    return ast.unparse(definition.args)
