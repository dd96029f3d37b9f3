"""A validated spec. Every piece of Python in it parses, and every name in it is known."""

import ast
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from specc.pycode.canonical import canonical
from specc.pycode.parsing import parse
from specc.spec.clause_id import ClauseId, Section


@dataclass(frozen=True)
class Code:
    """Python as the author wrote it, and where in the YAML file it starts (from 1)."""

    text: str = ""
    line: int = field(default=1, compare=False)
    column: int = field(default=1, compare=False)


@dataclass(frozen=True)
class Example:
    """An expression or a block of statements. With `raises`, running it must raise that exception."""

    code: Code
    raises: str | None = None


@dataclass(frozen=True)
class Complexity:
    """Bounds on the growth of `call`, an expression in `n`: `1`, `log n`, `n`, `n log n` or `n^2`."""

    call: Code
    time: str | None = None
    memory: str | None = None


@dataclass(frozen=True)
class Function:
    """A function, or a method of a class."""

    name: str
    signature: Code
    """Any decorator lines, then the `def` line, with no closing colon."""
    description: str = ""
    preconditions: tuple[Code, ...] = ()
    raises: tuple[tuple[str, Code], ...] = ()
    """Exception names with their conditions, sorted by name. A name may come more than once."""
    postconditions: tuple[Code, ...] = ()
    mutates: tuple[str, ...] = ()
    examples: tuple[Example, ...] = ()
    holdout: tuple[Example, ...] = ()
    inputs: tuple[tuple[str, Code], ...] = ()
    """Parameter names with their strategies, sorted by name."""
    complexity: Complexity | None = None
    skip: tuple[str, ...] = ()
    unspecified: tuple[Code, ...] = ()
    """Calls for which any answer that meets the contract will do. Only `specc refine` reads them."""

    @property
    def node(self) -> ast.FunctionDef | ast.AsyncFunctionDef:
        """The signature, parsed."""
        node = parse(f"{self.signature.text}: ...").body[0]
        assert isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef)
        if node.name == "__init__" and node.returns is None:
            node.returns = ast.copy_location(ast.Constant(None), node)
        return node


@dataclass(frozen=True)
class Class:
    """A class with its public attributes and methods."""

    name: str
    signature: Code
    """Any decorator lines, then the `class` line, with no closing colon."""
    description: str = ""
    attributes: tuple[tuple[str, Code], ...] = ()
    """Names with their annotations, in the order written, which a dataclass depends on."""
    methods: tuple[Function, ...] = ()
    invariants: tuple[Code, ...] = ()
    examples: tuple[Example, ...] = ()
    holdout: tuple[Example, ...] = ()
    skip: tuple[str, ...] = ()
    unspecified: tuple[Code, ...] = ()

    @property
    def node(self) -> ast.ClassDef:
        """The signature, parsed."""
        node = parse(f"{self.signature.text}: ...").body[0]
        assert isinstance(node, ast.ClassDef)
        return node


Unit = Function | Class


@dataclass(frozen=True)
class Law:
    """An entry of a module's `invariants`. Without `holds` it is prose, and unchecked."""

    for_all: Code = Code()
    """Annotated parameters, as between the brackets of a `def`."""
    given: tuple[Code, ...] = ()
    holds: Code | None = None
    inputs: tuple[tuple[str, Code], ...] = ()
    says: Code = Code()


@dataclass(frozen=True)
class Spec:
    """One YAML file."""

    name: str
    """Dotted, such as `money.split`."""
    path: str
    """Relative to the project, with forward slashes."""
    description: str = ""
    dependencies: tuple[Code, ...] = ()
    """Sorted module names."""
    uses: tuple[Code, ...] = ()
    """Sorted spec names."""
    types: Code = Code()
    helpers: Code = Code()
    classes: tuple[Class, ...] = ()
    functions: tuple[Function, ...] = ()
    invariants: tuple[Law, ...] = ()

    @property
    def units(self) -> tuple[Unit, ...]:
        """In the order of building and of output: classes first, since signatures name them."""
        return (*self.classes, *self.functions)

    @property
    def used(self) -> list[str]:
        """The names in `uses`."""
        return [use.text for use in self.uses]

    @property
    def laws(self) -> dict[str, Law]:
        """The invariants that can be checked, by an id such as `invariants/0`."""
        return {ClauseId.of_law(index): law for index, law in enumerate(self.invariants) if law.holds}

    def unit(self, name: str) -> Unit:
        """The function or class of that name."""
        return next(unit for unit in self.units if unit.name == name)

    def callables(self) -> Iterator[tuple[str, Function]]:
        """Every method and function, with its id: `Cache.get` or `clamp`."""
        for cls in self.classes:
            yield from ((f"{cls.name}.{method.name}", method) for method in cls.methods)
        yield from ((function.name, function) for function in self.functions)

    def owners(self) -> Iterator[tuple[str, Unit]]:
        """All that can have clauses of its own, with its id: the classes, and then the callables."""
        yield from ((cls.name, cls) for cls in self.classes)
        yield from self.callables()

    def is_unspecified(self, call: str) -> bool:
        """Whether the call is listed under any `unspecified`, however it is spaced and quoted there."""
        listed = {canonical(code.text) for _, owner in self.owners() for code in owner.unspecified}
        return bool(listed) and canonical(call) in listed

    def clauses(self) -> dict[ClauseId, Code]:
        """Everything that a finding can point at, by its id."""
        found = {ClauseId("types"): self.types, ClauseId("helpers"): self.helpers}

        def add(owner: str, section: Section, codes: Iterable[Code]) -> None:
            found.update({ClauseId.of(owner, section, index): code for index, code in enumerate(codes)})

        for owner, item in self.owners():
            found[ClauseId(owner)] = item.signature
            add(owner, "examples", (example.code for example in item.examples))
            add(owner, "holdout", (example.code for example in item.holdout))
            if isinstance(item, Class):
                add(owner, "invariants", item.invariants)
                found.update({ClauseId.of(owner, "attributes", name): code for name, code in item.attributes})
                continue
            add(owner, "preconditions", item.preconditions)
            add(owner, "raises", (code for _, code in item.raises))
            add(owner, "postconditions", item.postconditions)
            found.update({ClauseId.of(owner, "inputs", name): code for name, code in item.inputs})
            if item.complexity:
                found[ClauseId.of(owner, "complexity")] = item.complexity.call
        for index, law in enumerate(self.invariants):
            owner = ClauseId.of_law(index)
            found[owner] = law.holds or law.says
            add(owner, "given", law.given)
            found.update({ClauseId.of(owner, "inputs", name): code for name, code in law.inputs})
        return found

    def clauses_in(self, *sections: Section) -> dict[ClauseId, Code]:
        """The clauses that are written under any of these keys."""
        return {clause: code for clause, code in self.clauses().items() if clause.section in sections}
