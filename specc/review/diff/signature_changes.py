"""Whether every call that fitted an old signature fits the new one."""

import ast
from collections.abc import Iterator
from typing import NamedTuple

from specc.pycode.nodes import Def, base_names, is_record, last_name
from specc.pycode.parsing import parse_expression
from specc.review.diff.messages import quoted

_CALLING = ("property", "cached_property", "staticmethod", "classmethod")
"""The decorators that change how a method is called."""
_KEYWORDS_OF_OPTIONAL_FIELDS = ("default", "default_factory", "factory", "init")
_LOWER_CASE = ("List", "Dict", "Set", "FrozenSet", "Tuple", "Type", "Deque")
_WIDER = {
    "bool": ("int",),
    "int": ("float",),
    "float": ("complex",),
    "list": ("MutableSequence",),
    "MutableSequence": ("Sequence",),
    "Sequence": ("Collection", "Reversible"),
    "set": ("MutableSet",),
    "MutableSet": ("AbstractSet",),
    "frozenset": ("AbstractSet",),
    "AbstractSet": ("Collection",),
    "Collection": ("Iterable",),
    "Iterator": ("Iterable",),
    "dict": ("MutableMapping",),
    "MutableMapping": ("Mapping",),
}


class SignatureChange(NamedTuple):
    """`words` complete a sentence that starts with the name of what has changed."""

    rule: str
    words: str
    breaking: bool


class _Parameter(NamedTuple):
    name: str
    position: int | None
    by_name: bool
    annotation: ast.expr | None
    default: ast.expr | None
    stars: str = ""


def renames(old: Def, new: Def) -> dict[str, str]:
    """Maps each renamed parameter to the new name at its position."""
    before, after = _parameters(old), _parameters(new)
    places = {(each.position, each.stars): name for name, each in after.items() if name not in before}
    places.pop((None, ""), None)
    gone = (each for name, each in before.items() if name not in after)
    return {each.name: places[place] for each in gone if (place := (each.position, each.stars)) in places}


def signature_changes(old: Def, new: Def, *, method: bool = False) -> Iterator[SignatureChange]:
    """Each difference between two `def` lines."""
    if type(old) is not type(new):
        now = "now" if isinstance(new, ast.AsyncFunctionDef) else "no longer"
        yield SignatureChange("signature-changed", f"is {now} `async`", True)
    yield from _heading_changes(old, new)
    before, after, renamed = _parameters(old), _parameters(new), renames(old, new)
    receiver = method and "staticmethod" not in map(_head, old.decorator_list)
    for name, was in before.items():
        if (kept := after.pop(renamed.get(name, name), None)) is None:
            yield SignatureChange("parameter-removed", f"has lost its parameter `{was.stars}{name}`", True)
        elif not (receiver and was.position == 0):
            yield from _parameter_changes(was, kept)
    for name, added in after.items():
        optional = bool(added.default or added.stars)
        shifts = added.position is not None and any(each.stars == "*" for each in before.values())
        words = f"has a new {'optional' if optional else 'required'} parameter `{added.stars}{name}`"
        yield SignatureChange("parameter-added", words, not optional or shifts)
    if change := type_change(old.returns, new.returns):
        breaking = not includes(old.returns, new.returns)
        yield SignatureChange("return-type-changed", f"returns {change}", breaking)


def class_changes(old: ast.ClassDef, new: ast.ClassDef) -> Iterator[SignatureChange]:
    """Differences in the decorators, the bases, the public members, and the fields of a record."""
    yield from _heading_changes(old, new)
    before, after = _members(old), _members(new)
    for name, was in before.items():
        if (kept := after.get(name)) is None:
            yield SignatureChange("member-removed", f"has lost `{name}`", True)
        elif isinstance(was, Def) and isinstance(kept, Def):
            for change in signature_changes(was, kept, method=True):
                yield change._replace(words=f"has a method `{name}` that {change.words}")
        elif isinstance(was, ast.AnnAssign) and isinstance(kept, ast.AnnAssign):
            if words := type_change(was.annotation, kept.annotation):
                yield SignatureChange("attribute-changed", f"gives `{name}` the type {words}", True)
            if _takes_its_fields(old) and was.value and _text(was.value) != _text(kept.value):
                words = f"no longer has the default {_text(was.value)} for `{name}`"
                yield SignatureChange("default-changed", words, True)
        elif ast.dump(was) != ast.dump(kept):
            yield SignatureChange("member-changed", f"has {_text(kept)} in place of {_text(was)}", True)
    for name in (name for name in after if name not in before):
        required = _takes_its_fields(new) and name in _fields(new) and not _has_default(after[name])
        noun = "required field" if required else "member"
        yield SignatureChange("member-added", f"has a new {noun} `{name}`", required)
    order = [name for name in _fields(old) if name in after]
    is_positional = "BaseModel" not in base_names(old)
    if (
        is_positional
        and _takes_its_fields(old)
        and _takes_its_fields(new)
        and order != _fields(new)[: len(order)]
    ):
        yield SignatureChange("parameter-moved", "takes its fields in another order", True)


def type_change(old: ast.expr | None, new: ast.expr | None) -> str:
    """Such as "`int` in place of `str`", or nothing for two spellings of one type."""
    same = _text(old) == _text(new) or (includes(old, new) and includes(new, old))
    return "" if same else f"{_text(new)} in place of {_text(old)}"


def includes(wide: ast.expr | None, narrow: ast.expr | None) -> bool:
    """Whether the text alone shows that every value of one type is a value of the other."""
    offered = _options(wide)
    if {"Any", "object"}.intersection(name for name, _ in offered):
        return True
    return all(any(_covers(option, each) for option in offered) for each in _options(narrow))


_Option = tuple[str, list[ast.expr]]
"""One member of a union: its name and its arguments."""


def _options(node: ast.expr | None) -> list[_Option]:
    if node is None:
        return [("Any", [])]
    if isinstance(node, ast.BinOp):
        return _options(node.left) + _options(node.right)
    if isinstance(node, ast.Constant) and isinstance(node.value, str):
        try:
            return _options(parse_expression(node.value.strip()))
        except (SyntaxError, ValueError):
            pass
    name, arguments = _head(node), []
    if isinstance(node, ast.Subscript):
        arguments = node.slice.elts if isinstance(node.slice, ast.Tuple) else [node.slice]
    if name == "Optional":
        arguments = [*arguments, ast.Constant(None)]
    if name in ("Union", "Optional"):
        return [each for part in arguments for each in _options(part)]
    if name == "Literal":
        return [(name, [each]) for each in arguments]
    return [(name.lower() if name in _LOWER_CASE else name, arguments)]


def _covers(wide: _Option, narrow: _Option) -> bool:
    (name, arguments), (inner, inner_arguments) = wide, narrow
    if inner == "Literal" and name != inner:
        value = inner_arguments[0]
        return isinstance(value, ast.Constant) and _covers(wide, (type(value.value).__name__, []))
    if name != inner:
        return any(_covers(wide, (wider, inner_arguments)) for wider in _WIDER.get(inner, ()))
    if name in ("Literal", "Callable", "Annotated"):
        return list(map(ast.dump, arguments)) == list(map(ast.dump, inner_arguments))
    if not arguments:
        return True
    return len(arguments) == len(inner_arguments) and all(map(includes, arguments, inner_arguments))


def _parameter_changes(old: _Parameter, new: _Parameter) -> Iterator[SignatureChange]:
    name = f"`{new.stars}{new.name}`"
    if old.name != new.name:
        words = f"has renamed its parameter `{old.name}` to {name}"
        yield SignatureChange("parameter-renamed", words, old.by_name)
    if old.stars != new.stars or (old.position is not None and old.position != new.position):
        how = "by name only" if new.position is None and not new.stars else "in another position"
        yield SignatureChange("parameter-moved", f"takes {name} {how}", True)
    elif old.by_name and not new.by_name:
        yield SignatureChange("parameter-moved", f"takes {name} by position only", True)
    elif (old.position, old.by_name) != (new.position, new.by_name):
        yield SignatureChange("parameter-moved", f"takes {name} by position or by name", False)
    if words := type_change(old.annotation, new.annotation):
        widened = includes(new.annotation, old.annotation)
        yield SignatureChange("parameter-type-changed", f"takes {name} as {words}", not widened)
    if _text(old.default) != _text(new.default):
        words = f"gives {name} the default {_text(new.default)}" if new.default else f"now requires {name}"
        was = f", where the default was {_text(old.default)}" if old.default else ""
        yield SignatureChange("default-changed", words + was, old.default is not None)


def _heading_changes(old: Def | ast.ClassDef, new: Def | ast.ClassDef) -> Iterator[SignatureChange]:
    """Decorators, bases and type parameters."""
    before, after = _heading(old), _heading(new)
    kept = {_head(node) for node in after.values()}
    of_class = isinstance(old, ast.ClassDef)
    for text in sorted(before.keys() - after.keys()):
        name = _head(before[text])
        lost_option = "=True" in text and not _extends(text, after)
        lost = name in _CALLING or (of_class and name not in kept) or lost_option
        if lost or name not in {_head(after[each]) for each in after.keys() - before.keys()}:
            yield SignatureChange("signature-changed", f"no longer has {quoted(text)}", lost)
    for text in sorted(after.keys() - before.keys()):
        limits = (word for word in ("frozen=True", "kw_only=True") if word not in "".join(before))
        limiting = _head(after[text]) in _CALLING or any(word in text for word in limits)
        yield SignatureChange("signature-changed", f"now has {quoted(text)}", limiting)


def _extends(text: str, after: dict[str, ast.AST]) -> bool:
    """Whether each option that a decorator had, such as `order=True`, is still there."""
    return all(option.strip() in "".join(after) for option in text.rstrip(")").partition("(")[2].split(","))


def _heading(node: Def | ast.ClassDef) -> dict[str, ast.AST]:
    others = [each for key in ("bases", "keywords", "type_params") for each in getattr(node, key, ())]
    decorators = {f"@{ast.unparse(each)}": each for each in node.decorator_list}
    return {**decorators, **{ast.unparse(each): each for each in others}}


def _parameters(node: Def) -> dict[str, _Parameter]:
    args = node.args
    positional = [*args.posonlyargs, *args.args]
    defaults = [*[None] * (len(positional) - len(args.defaults)), *args.defaults]
    found = [
        _Parameter(arg.arg, index, index >= len(args.posonlyargs), arg.annotation, default)
        for index, (arg, default) in enumerate(zip(positional, defaults, strict=True))
    ]
    for arg, default in zip(args.kwonlyargs, args.kw_defaults, strict=True):
        found.append(_Parameter(arg.arg, None, True, arg.annotation, default))
    for stars, rest in (("*", args.vararg), ("**", args.kwarg)):
        if rest:
            found.append(_Parameter(rest.arg, None, False, rest.annotation, None, stars))
    return {each.name: each for each in found}


def _members(node: ast.ClassDef) -> dict[str, ast.stmt]:
    found = {}
    for each in node.body:
        targets = each.targets if isinstance(each, ast.Assign) else [getattr(each, "target", each)]
        name = getattr(targets[0], "id", None) or getattr(each, "name", "_")
        if not name.startswith("_") or name.endswith("__"):
            found[name] = each
    return found


def _fields(node: ast.ClassDef) -> list[str]:
    annotated = ((name, each) for name, each in _members(node).items() if isinstance(each, ast.AnnAssign))
    return [name for name, each in annotated if _head(each.annotation) != "ClassVar"]


def _takes_its_fields(node: ast.ClassDef) -> bool:
    """Whether a caller gives the fields in order to make an instance."""
    return "__init__" not in _members(node) and (is_record(node) or "TypedDict" in base_names(node))


def _has_default(field: ast.stmt) -> bool:
    """A value such as `Field(gt=0)` or `field(repr=False)` only describes the field."""
    value = field.value if isinstance(field, ast.AnnAssign) else None
    if not isinstance(value, ast.Call) or last_name(value) not in ("field", "Field"):
        return value is not None
    if value.args and ast.unparse(value.args[0]) != "...":
        return True
    return any(keyword.arg in _KEYWORDS_OF_OPTIONAL_FIELDS for keyword in value.keywords)


def _head(node: ast.AST) -> str:
    """`list` for `list[int]`, and `dataclass` for `dataclasses.dataclass(frozen=True)`."""
    return ast.unparse(node).partition("[")[0].partition("(")[0].rpartition(".")[2] or ast.unparse(node)


def _text(node: ast.AST | None) -> str:
    return quoted(ast.unparse(node)) if node else "none"
