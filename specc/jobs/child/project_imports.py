"""Imports the project's own modules from the text that came with the job.

The sandbox therefore reads no file of the project, and never runs an installed or a preloaded copy of one.
"""

import linecache
import os
import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from importlib.machinery import ModuleSpec, PathFinder
from types import ModuleType

from specc.contracts.session import Session
from specc.jobs.protocol import ModuleUnderTest, ProjectFile


class ProjectImporter:
    """One version of the project's modules. `diff` has two in one process, of which one is active."""

    def __init__(self, files: Mapping[str, ProjectFile]) -> None:
        self.files = files
        self._loaded: dict[str, ModuleType] = {}
        self._programs: list[Mapping[str, str]] = []

    def program(self, sources: Mapping[str, str]) -> Mapping[str, str]:
        """A copy of the sources for a session, by which it and its fresh copies are known later."""
        self._programs.append(dict(sources))
        return self._programs[-1]

    def has_loaded(self, session: Session) -> bool:
        return any(session.sources is each for each in self._programs)

    def activate(self) -> None:
        """Make `import` give this version's modules, and put aside those of any other."""
        if sys.meta_path[0] is self:
            return
        for other in _importers:
            if other in sys.meta_path:
                sys.meta_path.remove(other)
                other._loaded = {name: sys.modules.pop(name) for name in other.files if name in sys.modules}
        for name in self.files:
            sys.modules.pop(name, None)
        sys.modules.update(self._loaded)
        sys.meta_path.insert(0, self)

    @contextmanager
    def active(self) -> Iterator[None]:
        """Activate this version, and afterwards the one that was active before."""
        before = next((each for each in _importers if each in sys.meta_path), self)
        self.activate()
        try:
            yield
        finally:
            before.activate()

    def find_spec(
        self, name: str, path: Sequence[str] | None = None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        if (file := self.files.get(name)) is None:
            return None
        spec = ModuleSpec(name, self, origin=file.path or None, is_package=file.is_package)  # type: ignore[arg-type]
        spec.has_location = bool(file.path)
        if not file.path:  # Other distributions may have parts of a namespace package.
            installed = PathFinder.find_spec(name, path)
            if installed and installed.origin is None:
                spec.submodule_search_locations = list(installed.submodule_search_locations or ())
        return spec

    def create_module(self, spec: ModuleSpec) -> None:
        """Python makes the module in its usual way."""

    def exec_module(self, module: ModuleType) -> None:
        file = self.files[module.__name__]
        filename = file.path or os.devnull
        # `inspect.getsource` looks here. An entry with no time is never compared with the disk.
        linecache.cache[filename] = (len(file.text), None, file.text.splitlines(keepends=True), filename)
        exec(compile(file.text, filename, "exec", dont_inherit=True), vars(module))


_importers: list[ProjectImporter] = []


def importer_for(module: ModuleUnderTest) -> ProjectImporter:
    """Candidates that come with the same files share their modules, and so their classes."""
    for importer in _importers:
        if importer.files == module.project:
            return importer
    _importers.append(ProjectImporter(module.project))
    return _importers[-1]


def importing_as(session: Session) -> AbstractContextManager[None]:
    """For a while, `import` gives the modules of the session's own version of the project."""
    if len(_importers) < 2:
        return nullcontext()
    return next((each for each in _importers if each.has_loaded(session)), _importers[0]).active()


def has_two_versions(module: str) -> bool:
    """Whether this process may have loaded that module of the project twice, each with its own classes."""
    return len(_importers) > 1 and any(module in importer.files for importer in _importers)
