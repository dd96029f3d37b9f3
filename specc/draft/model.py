"""A spec while it is being drafted. Unlike a `Spec`, it can be changed, and it may be incomplete."""

import ast
import copy
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Literal

from specc.pycode.nodes import Def, parameters

ClauseKind = Literal["preconditions", "raises", "postconditions", "invariants", "laws", "examples"]
CONDITION_KINDS: tuple[ClauseKind, ...] = ("postconditions", "invariants", "laws")
"""The clauses that say what is right for every input."""


@dataclass(frozen=True)
class DraftClause:
    """A condition or an example."""

    key: ClauseKind
    text: str
    exception: str = ""
    """What is raised when the condition holds, or by the example."""
    guessed: bool = field(default=True, compare=False)
    """Whether it is a guess, rather than something that the user's code states."""
    for_all: str = ""
    """A law's parameters, which must meet `given`."""
    given: tuple[str, ...] = ()

    def __str__(self) -> str:
        text = "; ".join(self.text.split("\n"))
        if self.key == "raises":
            return f"{self.exception} when {text}"
        if self.key == "laws":
            return " ".join(
                [f"for all {self.for_all}", *(f"given {each}" for each in self.given), f"holds {text}"]
            )
        return f"{text} raises {self.exception}" if self.exception else text


@dataclass(eq=False)
class DraftUnit:
    """A function, a class or a method."""

    node: Def | ast.ClassDef
    """Its signature gains the annotations that it lacks as they become known."""
    description: str = ""
    methods: list["DraftUnit"] = field(default_factory=list)
    attributes: dict[str, str] = field(default_factory=dict)
    proposed: list[DraftClause] = field(default_factory=list)
    clauses: list[DraftClause] = field(default_factory=list)
    """The proposed clauses that have been checked and kept."""
    mutates: list[str] = field(default_factory=list)
    remarks: list[str] = field(default_factory=list)
    """What was left out or changed, and why."""

    @property
    def name(self) -> str:
        return self.node.name

    @property
    def members(self) -> list["DraftUnit"]:
        """Itself, and then its methods."""
        return [self, *self.methods]

    @property
    def parameters(self) -> list[ast.arg]:
        """Without `self` or `cls`."""
        every = [] if isinstance(self.node, ast.ClassDef) else list(parameters(self.node.args))
        has_receiver = every and every[0].arg in ("self", "cls") and not every[0].annotation
        return every[1:] if has_receiver else every

    @property
    def untyped(self) -> bool:
        """Whether an annotation is missing."""
        if isinstance(self.node, ast.ClassDef):
            return False
        return not self.node.returns or not all(each.annotation for each in self.parameters)

    @property
    def signature(self) -> str:
        """With `Any` for each missing annotation."""
        bare = copy.copy(self.node)
        bare.body = [ast.Expr(ast.Constant(...))]
        filled = DraftUnit(copy.deepcopy(bare))
        for parameter in filled.parameters:
            parameter.annotation = parameter.annotation or ast.Name("Any")
        if isinstance(filled.node, Def):
            filled.node.returns = filled.node.returns or ast.Name("Any")
        return ast.unparse(filled.node).strip().removesuffix("...").rstrip().removesuffix(":")

    def listed(self, key: ClauseKind) -> list[DraftClause]:
        """The clauses under one key, in the order that a spec numbers them."""
        clauses = [clause for clause in self.clauses if clause.key == key]
        return sorted(clauses, key=lambda clause: clause.exception) if key == "raises" else clauses

    def leave_out(self, clause: DraftClause, why: str) -> None:
        """Drop a clause, and record the reason as a remark."""
        if clause in self.clauses:
            self.clauses.remove(clause)
        self.remarks.append(f"left out `{clause}`: {why}")


Proposed = tuple[DraftUnit, DraftClause]
"""A clause, with the function, class or method that it is for."""


@dataclass
class DraftSpec:
    description: str
    units: list[DraftUnit]
    statements: list[ast.stmt] = field(default_factory=list)
    """The imports and definitions from which `types` takes what it needs."""
    dependencies: list[str] = field(default_factory=list)
    left_out: list[DraftUnit] = field(default_factory=list)
    """Units that are written as comments."""
    remarks: list[str] = field(default_factory=list)

    def leave_out(self, unit: DraftUnit, why: str) -> None:
        """Turn a unit into a comment, and record the reason as a remark."""
        self.units.remove(unit)
        self.left_out.append(unit)
        unit.remarks.append(f"left out: {why}")
        for member in unit.members:
            member.clauses.clear()

    def members(self) -> Iterator[DraftUnit]:
        """Every unit and method that is not left out."""
        return (member for unit in self.units for member in unit.members)
