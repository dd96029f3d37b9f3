"""Generates small programs that are falsely proved if CrossHair computes anything differently from Python.

A program's preconditions fix each parameter but `key` to one value, which stays symbolic for CrossHair. The
program computes a few random expressions, and compares them with what plain Python gave. A wrong program
breaks its contract if they all agree and `key` has one rare value. If CrossHair gets any of them wrong, it
never sees the test of `key`, and no input that it samples shows the fault. A right program breaks its
contract only if they do not agree.
"""

import re
import warnings
from dataclasses import dataclass
from random import Random
from typing import Any

import yaml

from bench.proof_forms import DEFINITIONS, FORMS, LITERALS, PRELUDE

RARE_KEY = 987654
RIGHT_SHARE = 0.25  # Only a wrong program can be falsely proved. The right ones show that proofs happen.
EXPRESSIONS = (1, 2, 2, 3)
DEPTHS = (1, 1, 2)
PARAMETER_CHANCE = 0.7  # Literals are needed too, since CrossHair has special cases for a concrete operand.
REUSE_CHANCE = 0.4  # An operand that is used twice gives equal keys, and searches that find something.
COMPUTED_BOOL_CHANCE = 0.6  # A bool parameter is concrete on each path, whereas a comparison is symbolic.
LONGEST_ANSWER = 200

_SCALARS = "INBS"
_SIMPLEST_FORMS = 3
"""The first forms of each container are displays of scalars, which end the recursion."""
_PLACEHOLDER = re.compile(r"(?<![\w.])[INBSLTDZRA](?!\w)")
_CAUGHT = (ArithmeticError, LookupError, ValueError)


@dataclass(frozen=True)
class Program:
    """A function `f` that must return True. `call` is the only valid input on which it might not."""

    spec: str
    source: str
    call: str
    expressions: tuple[str, ...]

    def breaks_contract(self) -> bool:
        """Whether the call gives False in plain Python."""
        return not _evaluate(self.call, self.source, {})


def generate(seed: int) -> Program:
    """The same seed always gives the same program."""
    random = Random(seed)
    while True:
        try:
            return _Generator(random).program()
        except (TypeError, AttributeError, SyntaxError, _Unusable):
            continue  # For example, a negative power gave a float where an int was needed.


class _Unusable(Exception):
    """The value of an expression cannot be written as a short literal."""


class _Generator:
    def __init__(self, random: Random) -> None:
        self._random = random
        self._arguments: dict[str, Any] = {}

    def program(self) -> Program:
        random = self._random
        kinds = random.choices("IBSLTD", weights=(5, 4, 3, 3, 1, 1), k=random.choice(EXPRESSIONS))
        expressions = [self._expression(kind, random.choice(DEPTHS)) for kind in kinds]
        parameters = [f"{name}: {type(value).__name__}" for name, value in self._arguments.items()]
        signature = f"def f({', '.join([*parameters, 'key: int'])}) -> bool"
        lines = ["agrees = True"]
        for expression in expressions:
            lines += self._comparison(expression)
        faulty = "not agrees" if random.random() < RIGHT_SHARE else "agrees"
        lines.append(f"return not ({faulty} and key == {RARE_KEY})")
        body = "".join(f"    {line}\n" for line in lines)
        preconditions = [f"{name} == {value!a}" for name, value in self._arguments.items()]
        function = {"signature": signature, "preconditions": preconditions, "postconditions": ["result"]}
        return Program(
            yaml.safe_dump({"functions": [function]}),
            f"{_definitions_for(body)}\n{signature}:\n{body}",
            f"f({', '.join(map(ascii, [*self._arguments.values(), RARE_KEY]))})",
            tuple(expressions),
        )

    def _comparison(self, expression: str) -> list[str]:
        """Statements that clear `agrees` unless the expression does what it does in plain Python."""
        try:
            answer = _evaluate(expression, _definitions_for(expression), self._arguments)
        except _CAUGHT as error:
            kind = type(error).__name__
            return ["try:", f"    {expression}", "    agrees = False", f"except {kind}:", "    pass"]
        if len(repr(answer)) > LONGEST_ANSWER or type(answer).__module__ != "builtins":
            raise _Unusable
        if isinstance(answer, dict):  # Dicts are equal whatever their order.
            expression, answer = f"list({expression}.items())", list(answer.items())
        return [
            f"value = {expression}",
            f"if type(value) is not {type(answer).__name__} or value != {answer!a}:",
            "    agrees = False",
        ]

    def _expression(self, kind: str, depth: int) -> str:
        random = self._random
        if kind == "A":
            kind = random.choice("IIBBSSLTD")
        if kind == "N" or (kind in _SCALARS and depth <= 0):
            return self._operand(kind)
        forms = FORMS[kind] if depth > 0 or kind == "R" else FORMS[kind][:_SIMPLEST_FORMS]
        form = random.choice(forms)
        if form.startswith("f'"):
            depth = 0  # Before Python 3.12, an f-string cannot hold quotes or backslashes of its own.
        text = _PLACEHOLDER.sub(lambda found: self._expression(found[0], depth - 1), form)
        return text if kind == "R" else f"({text})"

    def _operand(self, kind: str) -> str:
        random = self._random
        if kind == "B" and random.random() < COMPUTED_BOOL_CHANCE:
            return f"({self._operand('N')} > 0)"
        value = random.choice(LITERALS[kind])
        if random.random() > PARAMETER_CHANCE:
            return f"({value!a})"
        alike = [name for name in self._arguments if name.startswith(kind.lower())]
        if alike and random.random() < REUSE_CHANCE:
            return random.choice(alike)
        name = f"{kind.lower()}{len(alike)}"
        self._arguments[name] = value
        return name


def _definitions_for(code: str) -> str:
    used = [each for each in DEFINITIONS if re.findall(r"(?:class|def) (\w+)", each)[0] in code]
    return "\n".join([PRELUDE, *used]) if used or "isinstance" in code else ""


def _evaluate(expression: str, module: str, arguments: dict[str, Any]) -> Any:
    names = {"__name__": __name__, **arguments}
    with warnings.catch_warnings(action="ignore"):
        exec(module, names)
        return eval(expression, names)
