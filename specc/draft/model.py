"""A spec while it is being drafted."""

import ast
import copy
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Literal

from specc.spec.names import Def, parameters

Key = Literal["preconditions", "raises", "postconditions", "invariants", "examples"]


@dataclass(frozen=True)
class Claim:
    """A condition or an example."""

    key: Key
    text: str
    exception: str = ""
    """What is raised when the condition holds, or by the example."""
    guessed: bool = field(default=True, compare=False)
    """Whether it is a proposal, and not read from the user's code."""

    def __str__(self) -> str:
        text = "; ".join(self.text.split("\n"))
        if self.key == "raises":
            return f"{self.exception} when {text}"
        return f"{text} raises {self.exception}" if self.exception else text


@dataclass(eq=False)
class Entry:
    """A function, a class or a method."""

    node: Def | ast.ClassDef
    """Its signature gains the annotations that it lacks as they become known."""
    description: str = ""
    methods: list["Entry"] = field(default_factory=list)
    attributes: dict[str, str] = field(default_factory=dict)
    proposed: list[Claim] = field(default_factory=list)
    claims: list[Claim] = field(default_factory=list)
    """Those that have stood up so far."""
    mutates: list[str] = field(default_factory=list)
    remarks: list[str] = field(default_factory=list)
    """What was left out or changed, and why."""

    @property
    def name(self) -> str:
        return self.node.name

    @property
    def members(self) -> list["Entry"]:
        """Itself, and then its methods."""
        return [self, *self.methods]

    @property
    def parameters(self) -> list[ast.arg]:
        """Without `self` or `cls`."""
        every = [] if isinstance(self.node, ast.ClassDef) else list(parameters(self.node.args))
        return every[bool(every) and every[0].arg in ("self", "cls") and not every[0].annotation :]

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
        filled = Entry(copy.deepcopy(bare))
        for parameter in filled.parameters:
            parameter.annotation = parameter.annotation or ast.Name("Any")
        if isinstance(filled.node, Def):
            filled.node.returns = filled.node.returns or ast.Name("Any")
        return ast.unparse(filled.node).strip().removesuffix("...").rstrip().removesuffix(":")

    def listed(self, key: Key) -> list[Claim]:
        """The claims under one key, in the order that a spec numbers them."""
        return sorted(
            (claim for claim in self.claims if claim.key == key),
            key=lambda claim: claim.exception if key == "raises" else "",
        )

    def leave_out(self, claim: Claim, why: str) -> None:
        """Give up a claim, and keep the reason."""
        if claim in self.claims:
            self.claims.remove(claim)
        self.remarks.append(f"left out `{claim}`: {why}")


@dataclass
class Sketch:
    """One module."""

    description: str
    units: list[Entry]
    statements: list[ast.stmt] = field(default_factory=list)
    """The imports and definitions from which `types` takes what it needs."""
    dependencies: list[str] = field(default_factory=list)
    left_out: list[Entry] = field(default_factory=list)
    """Units that are written as comments."""
    remarks: list[str] = field(default_factory=list)

    def leave_out(self, unit: Entry, why: str) -> None:
        """Give up a unit, and keep the reason."""
        self.units.remove(unit)
        self.left_out.append(unit)
        unit.remarks.append(f"left out: {why}")
        for member in unit.members:
            member.claims.clear()

    def entries(self) -> Iterator[Entry]:
        """Every unit and method that is not left out."""
        return (member for unit in self.units for member in unit.members)
