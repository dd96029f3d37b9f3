"""The literals of the code and of the spec, which show where behaviour is likely to change."""

import ast
import operator
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from typing import Any

from specc.contracts.examples import examples_of
from specc.contracts.session import Session
from specc.search.scalar_ranges import LARGEST_FLOAT

Constants = defaultdict[type, list[Any]]

# Larger literals are of no use as inputs.
LARGEST_LITERAL = 10**30
LONGEST_LITERAL = 64
LARGEST_EXPONENT = 100

_ARITHMETIC: dict[type, Callable[[int, int], int]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Pow: operator.pow,
    ast.LShift: operator.lshift,
}


def constants_in(session: Session) -> Constants:
    """The literals of the code and of the spec, by type. Holdouts are left out."""
    examples = [example.code for _, example in examples_of(session.spec)]
    code = session.sources[session.spec.name]
    return _by_type([code, session.spec.helpers, *examples, *conditions_of(session)])


def size_limits_in(session: Session) -> list[int]:
    """The integers that may limit a size: those in the code, and in the spec's Python that takes a length."""
    about_lengths = [text for text in (session.spec.helpers, *conditions_of(session)) if "len(" in text]
    return _by_type([session.sources[session.spec.name], *about_lengths])[int]


def conditions_of(session: Session) -> list[str]:
    """The source of every condition, law and invariant."""
    spec, texts = session.spec, []
    for contract in session.contracts.values():
        clauses = [*contract.preconditions, *(each for _, each in contract.raises), *contract.postconditions]
        texts += [clause.source for clause in clauses]
    texts += [f"(\n{text}\n)" for law in spec.laws for text in (*law.given, law.holds)]
    texts += [f"(\n{text}\n)" for cls in spec.classes for text in cls.invariants]
    return texts


def _by_type(sources: Iterable[str]) -> Constants:
    found: Constants = defaultdict(list)
    for kind, value in dict.fromkeys((type(value), value) for text in sources for value in _literals(text)):
        found[kind].append(value)
    return found


def _literals(source: str) -> Iterator[Any]:
    """The order does not depend on that of the definitions. Those with few literals come before tables."""
    statements = [list(_literals_under(statement)) for statement in ast.parse(source).body]
    for values in sorted(statements, key=lambda values: (len(values), repr(values))):
        yield from values


def _literals_under(statement: ast.AST) -> Iterator[Any]:
    nodes = [statement]
    for node in nodes:  # The list grows, since recursion would overflow on the deepest expressions.
        if _is_layout(node):
            continue
        if _is_useful(value := _literal_value(node)):
            yield value
        annotation = getattr(node, "annotation", None) or getattr(node, "returns", None)
        nodes += [child for child in ast.iter_child_nodes(node) if child is not annotation]


def _is_layout(node: ast.AST) -> bool:
    """Whether it is a docstring, or a statement that building a module adds or removes."""
    match node:
        case ast.Expr(ast.Constant()):
            return True
        case ast.Assign([ast.Name("__all__")]) | ast.AnnAssign(ast.Name("__all__")):
            return True
        case ast.If(ast.Compare(ast.Name("__name__"))):
            return True
    return False


def _literal_value(node: ast.AST, depth: int = 4) -> Any:
    """The value of a literal, or of arithmetic on integers such as `64 * 1024`. None for anything else."""
    match node:
        case ast.Constant(value):
            return value
        case ast.UnaryOp(ast.USub(), ast.Constant(int() | float() as number)):
            return -number
        case ast.BinOp(left, op, right) if depth and type(op) in _ARITHMETIC:
            one, other = _literal_value(left, depth - 1), _literal_value(right, depth - 1)
            if type(one) is not int or type(other) is not int or not _is_useful(one):
                return None
            if not isinstance(op, ast.Pow | ast.LShift) or 0 <= other <= LARGEST_EXPONENT:
                return _ARITHMETIC[type(op)](one, other)
    return None


def _is_useful(value: Any) -> bool:
    if type(value) is int:
        return abs(value) < LARGEST_LITERAL
    if type(value) is float:
        return abs(value) < LARGEST_FLOAT
    return isinstance(value, str | bytes) and len(value) <= LONGEST_LITERAL
