"""The inputs that a function, a method or a law takes."""

import __future__

import ast
import inspect
import keyword
import re
from collections.abc import Mapping, Sequence
from typing import Any

from specc.contracts.conditions.clauses import Clause
from specc.contracts.exceptions import InvalidInput, InvalidSpec
from specc.contracts.execution.run import RunState
from specc.contracts.lowered import Hint
from specc.contracts.values.annotations import annotation_code
from specc.contracts.values.plans import Case
from specc.contracts.values.printing import ValuePrinter
from specc.contracts.values.type_checks import TypeChecker


class Domain:
    """Parameters with their types, their own strategies, and the conditions on them."""

    def __init__(
        self,
        run: RunState,
        namespace: dict[str, Any],
        name: str,
        definition: ast.FunctionDef | ast.AsyncFunctionDef,
        *,
        receiver: bool = False,
        inputs: Mapping[str, str],
        regions: Sequence[Sequence[Hint]],
    ) -> None:
        self.run = run
        self.namespace = namespace
        self.name = name
        self.inputs = inputs
        self.regions = regions
        self.bind = _binder(definition, namespace, name)
        """Takes a call's arguments, and returns the value of every parameter."""
        whole = inspect.signature(self.bind)
        self.variables = list(whole.parameters)
        parameters = list(whole.parameters.values())
        self.signature = whole.replace(parameters=parameters[1:] if receiver else parameters)
        """The signature without `self`."""
        self.annotations = {key: _annotation(each) for key, each in self.signature.parameters.items()}
        self.optional = [
            key for key, each in self.signature.parameters.items() if each.default is not each.empty
        ]
        self.preconditions: list[Clause] = []
        self._types: dict[str, Any] = {}
        self._lenient: set[str] = set()
        self._allowed: dict[str, set[str]] = {key: set() for key in inputs}

    def clauses(
        self, key: str, texts: Sequence[str], more: Sequence[str] = (), outputs: Sequence[str] = ()
    ) -> list[Clause]:
        """Compile the conditions that the spec lists under `key`."""
        variables = [*self.variables, *more]
        return [
            Clause(self.run, self.namespace, f"{self.name}/{key}/{index}", text, variables, outputs)
            for index, text in enumerate(texts)
        ]

    def evaluated(self, annotation: str) -> Any:
        """The value of an annotation in its signature. Each is evaluated once, on its first use."""
        if annotation not in self._types:
            self._types[annotation] = eval(annotation_code(annotation), self.namespace)
        return self._types[annotation]

    def admit(self, values: Mapping[str, Any]) -> None:
        """Raise `InvalidInput` unless the preconditions hold."""
        for clause in self.preconditions:
            if not clause.decides(values, excusing=False):
                raise InvalidInput(clause.id)

    def learn(self, case: Case, *, example: bool = False) -> None:
        """Allow the values of `case` for parameters with their own strategy.

        Where an example passes an int for a float, generated inputs may do so too.
        """
        for key, value in case.items():
            if key in self._allowed:
                self._allowed[key].add(ValuePrinter(self.run.spell).value(value))
            elif example and not self._type_checker().fits(value, self.annotations[key]):
                self._lenient.add(key)

    def fits(self, case: Case, variables: dict[Any, type], callbacks: list[Any] | None = None) -> bool:
        """Whether a generated input has the right types, and stays within `inputs`.

        `variables` gathers the type that each type variable stands for, and `callbacks` the functions.
        """
        check = self._type_checker()
        check.variables, check.callbacks = variables, [] if callbacks is None else callbacks
        for key, annotation in self.annotations.items():
            if key not in case:
                fitting = key in self.optional
            elif key in self._allowed:
                fitting = ValuePrinter(self.run.spell).value(case[key]) in self._allowed[key]
            else:
                check.widens_numbers = key in self._lenient
                fitting = check.fits(case[key], self.evaluated(annotation)) and self._has_keywords(
                    key, case[key]
                )
            if not fitting:
                return False
        return case.keys() <= self.annotations.keys()

    def _type_checker(self) -> TypeChecker:
        return TypeChecker(self.namespace, self.run.declared, is_input=True)

    def _has_keywords(self, key: str, value: Any) -> bool:
        if self.signature.parameters[key].kind is not inspect.Parameter.VAR_KEYWORD:
            return True
        return all(
            word.isascii()
            and word.isidentifier()
            and not keyword.iskeyword(word)
            and word not in self.variables
            for word in value
        )


def _binder(definition: ast.FunctionDef | ast.AsyncFunctionDef, namespace: dict[str, Any], name: str) -> Any:
    """Make a function with the spec's own signature that returns its arguments by name."""
    names = [each.arg for each in ast.walk(definition.args) if isinstance(each, ast.arg) and each.annotation]
    first = [*definition.args.posonlyargs, *definition.args.args][:1]
    pairs = ", ".join(f"{key!r}: {key}" for key in {*names, *(each.arg for each in first)})
    tree: Any = ast.parse(f"def {definition.name}() -> None: return {{{pairs}}}")
    tree.body[0].args, tree.body[0].returns = definition.args, definition.returns or tree.body[0].returns
    tree.body[0].type_params = getattr(definition, "type_params", [])
    found: dict[str, Any] = {}
    flags = __future__.annotations.compiler_flag
    try:
        exec(compile(tree, "<spec>", "exec", flags, dont_inherit=True), namespace, found)
    except Exception as error:
        raise InvalidSpec("bad-default", f"a default of {name} raised {error!r}", name) from None
    function = found[definition.name]
    namespace.update({each.__name__: each for each in getattr(function, "__type_params__", ())})
    return function


def _annotation(parameter: inspect.Parameter) -> str:
    if parameter.kind is parameter.VAR_POSITIONAL:
        return f"tuple[{parameter.annotation}, ...]"
    if parameter.kind is parameter.VAR_KEYWORD:
        unpacked = re.fullmatch(r"(?:\w+\.)?Unpack\[(.+)\]", str(parameter.annotation))
        return unpacked[1] if unpacked else f"dict[str, {parameter.annotation}]"
    return str(parameter.annotation)
