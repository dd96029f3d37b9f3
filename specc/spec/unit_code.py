"""Splits a module into the code of its spec's units: each definition with its helpers and imports."""

import ast
import functools
import sys
from collections.abc import Collection, Iterator
from dataclasses import replace

from specc.pycode.imports import FUTURE_ANNOTATIONS, Import, absolute, relative
from specc.pycode.nodes import is_text
from specc.pycode.outline import Outline, Statement, render
from specc.pycode.scopes import global_uses
from specc.pycode.source import Source, Splice, identifiers
from specc.spec.model import Spec


def split(spec: Spec, source: str) -> dict[str, str]:
    """The code of each unit that `source` defines. Raises `SyntaxError`."""
    module = ModuleUnits(spec, source)
    return {name: module.code(name) for name in module.defined}


def leftovers(spec: Spec, source: str) -> list[tuple[int, str]]:
    """The number and text of the first line of each top-level statement that `split` drops."""
    module = ModuleUnits(spec, source)
    kept = {statement for name in module.defined for statement in module.statements(name)}
    written_by_specc = {*module.types.bound, "__all__"}
    return [
        (statement.node.lineno, module.outline.source.segment(statement.node).partition("\n")[0].strip())
        for statement in module.outline.statements
        if statement not in kept
        and not module.in_types(statement)
        and not is_text(statement.node)
        and not (statement.binds and written_by_specc.issuperset(statement.binds))
    ]


def unit_at(spec: Spec, source: str, line: int) -> str | None:
    """The unit that owns a line. A helper belongs to the first unit that reaches it."""
    module = ModuleUnits(spec, source)
    owners = (name for name in module.defined for each in module.statements(name) if line in each.lines)
    return next(owners, None)


@functools.lru_cache(maxsize=8)
def outline_of_types(text: str) -> Outline:
    """A spec's `types`, parsed once for all its units."""
    return Outline(text)


class ModuleUnits:
    """A module's source, divided among the units of a spec.

    Its statements for a name from `types` are ignored. With `own_privates`, a private name that it defines
    differently is a helper of its own. `borrowed` are the names that used specs offer.
    """

    def __init__(
        self, spec: Spec, source: str, *, own_privates: bool = False, borrowed: Collection[str] = ()
    ) -> None:
        self.spec = spec
        self.outline = Outline(source, [unit.name for unit in spec.units])
        self.types = outline_of_types(spec.types.text)
        self.defined = [unit.name for unit in spec.units if unit.name in self.outline.definitions]
        self._types = {ast.dump(statement.node) for statement in self.types.statements}
        self._given = set(self.types.bound)
        self._borrowed = borrowed
        if own_privates:
            own = (statement for statement in self.outline.statements if not self.in_types(statement))
            self._given -= {name for statement in own for name in statement.binds if name.startswith("_")}

    def in_types(self, statement: Statement) -> bool:
        """Whether `types` has the very same statement."""
        return bool(self._types) and ast.dump(statement.node) in self._types

    def statements(self, name: str) -> list[Statement]:
        """A unit's definition and helpers."""
        return self.outline.reach(name, self._given)[0]

    def code(self, name: str) -> str:
        """A unit's definition and helpers, under the imports that they need."""
        statements, names = self.outline.reach(name, self._given)
        own = [each for each in self.outline.imports if self._counts(each)]
        shadowed = {*(each.binds for each in own), *self.outline.bound}
        offered = [*own, *(each for each in self.types.imports if each.binds not in shadowed)]
        needed = [each for each in offered if each.binds in names or (each.implicit and each in own)]
        imports, body = self._relative(needed, render((), statements))
        return f"{render(imports, ())}\n\n{body}".lstrip("\n")

    def _counts(self, each: Import) -> bool:
        """False for an import that is overridden, or is a guess at where the spec's own names live."""
        if each == FUTURE_ANNOTATIONS:
            return not self.spec.classes
        if each.binds in self.outline.definitions:
            return False
        borrowed = each.binds in self._borrowed and each.module and not each.alias
        if each.binds not in self._given and each.binds not in self.outline.units and not borrowed:
            return True
        package = each.origin.partition(".")[0]
        declared = (dependency.text.partition(".")[0] for dependency in self.spec.dependencies)
        return package in sys.stdlib_module_names or package in declared

    def _relative(self, imports: list[Import], body: str) -> tuple[list[Import], str]:
        """Make the imports of used specs relative, and drop those that assembly writes by itself."""
        here, used = self.spec.name, self.spec.used
        kept = []
        for each in imports:
            whole = absolute(each.origin, here) if each.module else each.name
            if (module := absolute(each.module, here)) in used:
                if each.alias or each.name.startswith("_"):
                    kept.append(replace(each, module=relative(module, here)))
            elif whole in used:
                package, _, last = whole.rpartition(".")
                alias = each.alias
                if not each.module and not alias:
                    alias = f"_{last}"
                    while alias in identifiers(body):
                        alias += "_"
                    source = Source(body)
                    body = source.edited(_shortened(source, whole, alias))
                kept.append(Import(relative(package, here), last, alias))
            else:
                kept.append(each)
        return kept, body


def _shortened(source: Source, dotted: str, name: str) -> Iterator[Splice]:
    """Edits that put `name` where the code spells out the module `dotted`."""
    roots = {use.node for use in global_uses(source.tree)}
    for node in ast.walk(source.tree):
        spelt = isinstance(node, ast.Attribute) and source.segment(node) == dotted
        if spelt and roots.intersection(ast.walk(node)):
            yield *source.span(node), name
