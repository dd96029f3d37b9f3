"""The `__init__` of a class that lists none."""

import ast
import dataclasses
from collections.abc import Iterator, Mapping

from specc.pycode.nodes import base_names, is_record
from specc.pycode.parsing import parse
from specc.spec.model import Class, Code, Function, Spec

Known = Mapping[str, Class]
"""The classes that may be bases, by name."""


def classes_of(spec: Spec) -> dict[str, Class]:
    """Those that it declares, and the records in its `types`."""
    known: dict[str, Class] = {}
    for node in parse(spec.types.text).body:
        if isinstance(node, ast.ClassDef) and (is_record(node) or _is_model(_as_class(node), known)):
            known[node.name] = _as_class(node)
    return known | {cls.name: cls for cls in spec.classes}


def init_of(cls: Class, known: Known) -> Function:
    """The one that the class lists, or else one that takes a record's fields or its base's parameters."""
    if own := next((method for method in cls.methods if method.name == "__init__"), None):
        return own
    if not is_record(cls.node) and not _is_model(cls, known) and (bases := list(_bases(cls, known))):
        return dataclasses.replace(
            init_of(*bases[0]), postconditions=(), examples=(), holdout=(), complexity=None
        )
    fields = _fields(cls, known)
    listed = ["self", *(text for text, keyword_only in fields.values() if not keyword_only)]
    if named := [text for text, keyword_only in fields.values() if keyword_only]:
        listed += ["*", *named]
    return Function("__init__", Code(f"def __init__({', '.join(listed)}) -> None"))


def _bases(cls: Class, known: Known) -> Iterator[tuple[Class, Known]]:
    """Each with the classes that may be its own bases, so that a cycle ends."""
    others = {name: each for name, each in known.items() if name != cls.name}
    return ((others[name], others) for name in base_names(cls.node) if name in others)


def _is_model(cls: Class, known: Known) -> bool:
    """Whether it is a pydantic model. Unlike a dataclass, a subclass of a model needs no decorator."""
    return "BaseModel" in base_names(cls.node) or any(_is_model(*base) for base in _bases(cls, known))


def _fields(cls: Class, known: Known) -> dict[str, tuple[str, bool]]:
    """Each as a parameter, and whether it is keyword-only. Those of its bases come first."""
    fields: dict[str, tuple[str, bool]] = {}
    for base in reversed(list(_bases(cls, known))):
        fields |= _fields(*base)
    is_model = _is_model(cls, known)
    keyword_only = is_model or any(_has_option(each, "kw_only=True") for each in cls.node.decorator_list)
    for name, code in cls.attributes:
        is_field = not name.startswith("_") if is_model else is_record(cls.node)
        if is_field and "ClassVar" not in code.text:
            fields[name] = f"{name}: {code.text}", keyword_only
    return fields


def _as_class(node: ast.ClassDef) -> Class:
    attributes = tuple(
        (ast.unparse(each.target), Code(ast.unparse(each.annotation)))
        for each in node.body
        if isinstance(each, ast.AnnAssign) and not _has_option(each.value, "init=False")
    )
    lines = [f"@{ast.unparse(each)}" for each in node.decorator_list]
    heading = f"class {node.name}({', '.join(map(ast.unparse, node.bases))})"
    return Class(node.name, Code("\n".join([*lines, heading])), attributes=attributes)


def _has_option(node: ast.expr | None, option: str) -> bool:
    return isinstance(node, ast.Call) and option in map(ast.unparse, node.keywords)
