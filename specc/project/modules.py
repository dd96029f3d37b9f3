"""Finding the project's own Python modules, as `import` would, without running any.

An up-to-date `specc check` runs this, so it imports nothing heavy.
"""

import os
import posixpath
import sys
from collections.abc import Callable, Collection, Iterator, Mapping
from functools import cache, cached_property, partial
from pathlib import PurePosixPath
from typing import NamedTuple

from specc.project import disk, layout
from specc.project.evidence import digest
from specc.project.settings import Settings
from specc.spec.files import find_specs

PACKAGE_FILE = "__init__.py"
SOURCE_ROOTS = ("src", ".")
_NEVER_OWN = sys.stdlib_module_names | {"specc", "support", "hypothesis", "crosshair", "z3"}
"""The sandbox itself runs on these, so a file of the project cannot take their place."""


class Location(NamedTuple):
    """Where a module is. A namespace package has no `path`, and a plain module has no `folders`."""

    path: str | None
    folders: tuple[str, ...]


class ProjectModules:
    """The modules of one version of the project. Each file and folder is read once.

    `read` gives a file's bytes and `listing` a folder's names. By default they look at the working tree.
    """

    def __init__(
        self,
        settings: Settings,
        read: Callable[[str], bytes | None] | None = None,
        listing: Callable[[str], Collection[str]] | None = None,
    ) -> None:
        self.settings = settings
        self.read = cache(read or partial(disk.read, settings.root))
        self.listing = cache(listing or self._list_folder)

    @property
    def roots(self) -> tuple[str, ...]:
        """The folders that hold top-level modules, in the order in which they are searched."""
        roots = list(SOURCE_ROOTS)
        out = PurePosixPath(self.settings.out)
        if not any(PACKAGE_FILE in self.listing(str(folder)) for folder in (out, *out.parents[:-1])):
            roots.append(self.settings.out)
        return tuple(dict.fromkeys(roots))

    @cached_property
    def specs(self) -> dict[str, tuple[str, str]]:
        """The name and the path of each spec of the working tree, by the path of its module."""
        paths, _ = find_specs(self.settings.root, self.settings.specs)
        return {layout.module_path(self.settings, name): (name, path) for name, path in paths.items()}

    @cached_property
    def once_built(self) -> "ProjectModules":
        """The project with an empty module for each spec that has not been built."""
        places = ((path, *posixpath.split(path)) for path in self.specs)
        return self.with_files(
            {path: "" for path, folder, file in places if file not in self.listing(folder or ".")}
        )

    def with_files(self, texts: Mapping[str, str]) -> "ProjectModules":
        """The project as it would be once these texts were written at their paths."""
        added: dict[str, set[str]] = {}
        for path in texts:
            parts = path.split("/")
            for depth, part in enumerate(parts):
                added.setdefault("/".join(parts[:depth]) or ".", set()).add(part)
        return ProjectModules(
            self.settings,
            lambda path: texts[path].encode("utf-8", "replace") if path in texts else self.read(path),
            lambda folder: {*self.listing(folder), *added.get(folder, ())},
        )

    def locate(self, name: str) -> Location | None:
        """Where the project has the module with this dotted name, if it has."""
        if name.partition(".")[0] in _NEVER_OWN:
            return None
        location = Location(None, self.roots)
        for part in name.split("."):
            location = self._locate_in(location.folders, part)
        return location if location.path or location.folders else None

    def digest(self, name: str) -> str:
        """The digest of a module's file, or an empty text if it has none, or only specc's `__init__.py`."""
        location = self.locate(name)
        data = self.read(location.path) if location and location.path else None
        if data is None or digest(data) == digest(layout.init_text()):
            return ""
        return digest(data)

    def root_of(self, path: str) -> str:
        """The innermost of `roots` from which the file at `path` is imported."""
        return max((root for root in self.roots if path.startswith(f"{root}/")), key=len, default=".")

    def names_below(self, package: str) -> Iterator[str]:
        """The name of every module and package inside a package, at any depth."""
        location = self.locate(package)
        if location is None:
            return
        for folder in location.folders:
            for entry in sorted(self.listing(folder)):
                stem = entry.removesuffix(".py")
                if stem.isidentifier() and not stem.startswith("__"):
                    yield f"{package}.{stem}"
                    yield from self.names_below(f"{package}.{stem}")

    def _locate_in(self, folders: tuple[str, ...], part: str) -> Location:
        """As in Python, a package comes before a module, and both come before a folder with no package."""
        namespace = []
        for folder in folders:
            inner = posixpath.normpath(f"{folder}/{part}")
            entries = self.listing(inner) if part in self.listing(folder) else ()
            if PACKAGE_FILE in entries:
                return Location(f"{inner}/{PACKAGE_FILE}", (inner,))
            if f"{part}.py" in self.listing(folder):
                return Location(f"{inner}.py", ())
            if entries:
                namespace.append(inner)
        return Location(None, tuple(namespace))

    def _list_folder(self, folder: str) -> Collection[str]:
        try:
            return frozenset(os.listdir(f"{self.settings.root}/{folder}"))
        except OSError:  # Python finds nothing in such a folder either.
            return ()


def with_packages(name: str) -> list[str]:
    """The modules that importing `a.b.c` runs: `a`, `a.b` and `a.b.c`."""
    parts = name.split(".")
    return [".".join(parts[:end]) for end in range(1, len(parts) + 1)]
