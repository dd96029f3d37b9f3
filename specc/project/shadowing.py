"""Finding files that Python would import in place of a built module."""

import posixpath
from collections import defaultdict
from collections.abc import Iterator
from functools import cache

from specc.findings import Finding, Severity
from specc.project import layout
from specc.project.modules import PACKAGE_FILE, ProjectModules

_EXTENSIONS = (".so", ".pyd")
"""Those of every system and version, since the project may run on another than this."""
_IMPORTABLE = (*_EXTENSIONS, ".py", ".pyc")


class HiddenModules:
    def __init__(self, modules: ProjectModules) -> None:
        self._modules = modules
        self._files_in = cache(self._importable_files)

    def findings(self, name: str) -> Iterator[Finding]:
        """An error for a file that always hides the module, and a warning for one that may."""
        path = layout.module_path(self._modules.settings, name)
        *packages, last = path.removesuffix(".py").split("/")
        folder = "."
        start = len(packages) - name.count(".")
        above = []
        for depth, part in enumerate(packages):
            inner = posixpath.normpath(f"{folder}/{part}")
            if depth < start and (self._is_package(folder) or self._is_package(inner)):
                start = depth  # The output folder is itself part of a package.
            if depth < start:
                above.append(folder)
            elif not self._is_package(inner):
                yield from (_finding(each, path, "error") for each in self._files(folder, part))
            folder = inner
        extensions = [each for each in self._files(folder, last) if each.endswith(_EXTENSIONS)]
        for each in (*self._files(f"{folder}/{last}", "__init__"), *extensions):
            yield _finding(each, path, "error")
        top = [*packages, last][start]
        for outer in above:
            if top != packages[above.index(outer)]:
                for each in (*self._files(f"{outer}/{top}", "__init__"), *self._files(outer, top)):
                    yield _finding(each, path, "warning")

    def _is_package(self, folder: str) -> bool:
        return folder != "." and PACKAGE_FILE in self._modules.listing(folder)

    def _files(self, folder: str, module: str) -> list[str]:
        return self._files_in(folder).get(module, [])

    def _importable_files(self, folder: str) -> dict[str, list[str]]:
        """The paths of a folder's files, by the name under which Python would import each."""
        found = defaultdict(list)
        parent, _, name = folder.rpartition("/")
        if folder == "." or name in self._modules.listing(parent or "."):
            for entry in sorted(self._modules.listing(folder)):
                stem, _, suffix = entry.partition(".")
                if entry.endswith(_EXTENSIONS) or f".{suffix}" in _IMPORTABLE:
                    found[stem].append(posixpath.normpath(f"{folder}/{entry}"))
        return found


def _finding(path: str, hidden: str, severity: Severity) -> Finding:
    message = f"{path} hides {hidden}, so Python imports code that specc has not checked"
    if severity == "warning":
        message = f"{path} hides {hidden} from a program that starts in its folder"
    return Finding("status", "hidden", message, path=path, help="delete or rename it", severity=severity)
