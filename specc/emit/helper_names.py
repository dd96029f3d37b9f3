"""Names for the helpers and imports of units that were written apart and share one module."""

import ast
import builtins
import itertools
from collections.abc import Collection, Hashable, Iterator, Mapping

from specc.pycode.nodes import last_name
from specc.pycode.outline import Outline, Statement
from specc.pycode.renaming import rename
from specc.pycode.scopes import global_uses
from specc.pycode.source import identifiers

_CONTAINERS = frozenset({"dict", "list", "set", "bytearray", "deque", "Counter", "OrderedDict"})


def make_private(code: Outline, given: Mapping[str, str | None]) -> str:
    """One unit's code with private helpers, and none of its names hiding a built-in or a given one.

    `given` has the names that the spec brings, each with its origin if it is an import.
    """
    taken = {*identifiers(code.source.text), *given}
    imported = {use.name for use in global_uses(code.source.tree) if isinstance(use.node, ast.alias)}
    origins = _origins(code)
    names = {}
    for name in _own_names(code):
        if name in given:
            fine = name in origins and origins[name] == given[name]
        else:
            fine = name.startswith("_") or (name in imported and not hasattr(builtins, name))
        if not fine:
            names[name] = next(new for new in _alternatives(name) if new not in taken)
            taken.add(names[name])
    return rename(code.source.text, names)


def separate(codes: Mapping[str, Outline], given: Collection[str]) -> dict[str, str]:
    """The units' code, renamed so that a name means one thing. The first unit to use a name keeps it."""
    meanings: dict[str, Hashable] = {}
    for code in codes.values():
        own = set(_own_names(code))
        mentioned = (name for statement in code.statements for name in statement.mentions)
        # A helper that one unit calls and forgot to write must not turn out to be another unit's.
        meanings.update({name: None for name in mentioned if name.startswith("_") and name not in own})
    claimed = {name for code in codes.values() for name in _own_names(code)}
    renamed = {}
    for unit, code in codes.items():
        words = identifiers(code.source.text)
        names = {}
        for name in _own_names(code):
            if name in given:
                continue
            meaning = _meaning(unit, code, name)
            if meanings.setdefault(name, meaning) != meaning:
                free = (new for new in _alternatives(name) if new not in words and new not in given)
                names[name] = next(
                    new for new in free if new not in claimed and meanings.setdefault(new, meaning) == meaning
                )
        renamed[unit] = rename(code.source.text, names)
    return renamed


def _own_names(code: Outline) -> list[str]:
    imported = (each.binds for each in code.imports if not each.implicit)
    return list(dict.fromkeys([*imported, *(name for name in code.bound if name not in code.units)]))


def _origins(code: Outline) -> dict[str, str]:
    return {each.binds: each.origin for each in code.imports if each.binds not in code.bound}


def _alternatives(name: str) -> Iterator[str]:
    private = name if name.startswith("_") else f"_{name}"
    yield private
    yield from (f"{private}_{number}" for number in itertools.count(2))


def _meaning(unit: str, code: Outline, name: str) -> Hashable:
    """Equal for helpers that can be merged: they and all that they use are the same, and hold no state."""
    statements, names = code.reach(name)
    changed = {changed for statement in code.statements for changed in statement.changes_when_called}
    stateful = any(changed.intersection(each.binds) or _starts_empty(each) for each in statements)
    origins = frozenset((each.binds, each.origin) for each in code.imports if each.binds in names)
    return name, unit if stateful else None, origins, tuple(ast.dump(each.node) for each in statements)


def _starts_empty(statement: Statement) -> bool:
    """An empty container is there to be filled, perhaps through another name."""
    match getattr(statement.node, "value", None):
        case ast.Dict([]) | ast.List([]):
            return True
        case ast.Call(callee, arguments):
            return last_name(callee) == "defaultdict" or (last_name(callee) in _CONTAINERS and not arguments)
    return False
