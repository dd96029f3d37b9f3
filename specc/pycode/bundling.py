"""Joins modules of one package into a single file that runs without the package.

The modules must import each other only with a top-level `from package.module import name`, with no `as`,
and no two of them may define the same top-level name.
"""

import re
from collections.abc import Iterable
from importlib import resources


def bundle(roots: Iterable[str], header: str) -> str:
    """The header, followed by the modules `roots` and every module of their package that they import."""
    return "\n\n".join([header, *_sources(roots).values()])


def _sources(roots: Iterable[str]) -> dict[str, str]:
    """The text of each module without its imports of the others. Each comes after those that it imports."""
    sources: dict[str, str] = {}

    def add(module: str) -> None:
        if module in sources:
            return
        package, _, path = module.partition(".")
        text = (resources.files(package) / f"{path.replace('.', '/')}.py").read_text("utf-8")
        own_import = re.compile(rf"^from ({package}\.[\w.]+) import (?:\([^)]*\)|.*)\n", re.M)
        for imported in own_import.findall(text):
            add(imported)
        sources[module] = own_import.sub("", text)

    for root in roots:
        add(root)
    return sources
