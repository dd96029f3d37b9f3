"""Turns the `__import__` calls in printed values into import statements, for text that a person reads."""

import re
import sys
from collections import defaultdict
from collections.abc import Mapping
from typing import Any

_TEXT_OR_IMPORT = re.compile(
    r"""'(?:[^'\\\n]|\\.)*'|"(?:[^"\\\n]|\\.)*"|__import__\('(?P<module>[\w.]+)'\)\.(?P<path>[\w.]+)"""
)
"""Strings are matched too, so that nothing inside one is changed."""


def imported_name(module: str, name: str) -> str:
    """An expression for a name in a module, which needs no import statement."""
    package, *inner = module.split(".")
    first = name.partition(".")[0]
    if getattr(sys.modules.get(package), first, None) is getattr(sys.modules.get(module), first, None):
        return f"__import__({package!r}).{name}"
    return ".".join([f"__import__({module!r})", *inner, name])


def split_imports(text: str, bound: Mapping[str, Any]) -> tuple[list[str], str]:
    """The import statements that `text` needs, and the text that uses them. They hide no `bound` name."""
    modules: set[str] = set()
    members: defaultdict[str, set[str]] = defaultdict(set)
    names = dict(bound)

    def claim(name: str, value: Any) -> bool:
        return names.setdefault(name, value) is value

    def replacement(match: re.Match[str]) -> str:
        module = match["module"]
        if module is None:
            return match[0]
        name, *rest = match["path"].split(".")[module.count(".") :]
        if "." not in module and claim(module, sys.modules.get(module)):
            modules.add(module)
            return ".".join([module, name, *rest])
        alias = name
        while not claim(alias, getattr(sys.modules.get(module), name, None)):
            alias += "_"
        members[module].add(name if alias == name else f"{name} as {alias}")
        return ".".join([alias, *rest])

    text = _TEXT_OR_IMPORT.sub(replacement, text) if "__import__" in text else text
    statements = [f"import {module}" for module in sorted(modules)]
    statements += [f"from {module} import {', '.join(sorted(members[module]))}" for module in sorted(members)]
    return statements, text
