"""Where a child imports from, and what it may read."""

import os
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from importlib.machinery import PathFinder
from importlib.util import find_spec
from pathlib import Path

from specc.sandbox.interpreter import Interpreter

PACKAGE = Path(__file__).resolve().parent.parent

# Another interpreter gets these from specc's installation, since jobs depend on their versions.
_TOOLS = (
    "hypothesis",
    "_hypothesis_globals",
    "_hypothesis_ftz_detector",
    "crosshair",
    "_crosshair_tracers",
    "z3",
)
# It gets these only if it lacks them, since the project's packages may depend on the versions that it has.
_TOOL_DEPENDENCIES = (
    "mypy_extensions",
    "packaging",
    "sortedcontainers",
    "typeshed_client",
    "typing_extensions",
    "typing_inspect",
)

_SYSTEM = (
    "/lib",
    "/lib64",
    "/usr/lib",
    "/usr/lib64",
    "/usr/local/lib",
    "/nix/store",
    "/etc/ld.so.cache",
    "/usr/share/zoneinfo",
    "/sys/devices/system/cpu",
    "/dev/urandom",
)


@dataclass(frozen=True)
class VisiblePaths:
    imports: tuple[str, ...]
    """The child's sys.path."""
    tools: Mapping[str, str]
    """The folder of each top-level module that comes from specc's installation, whatever `imports` holds."""
    readable: tuple[str, ...]
    listable: tuple[str, ...]
    """Folders in which it sees names, as the import system must, but not contents."""


def visible_paths(project: Path | None, interpreter: Interpreter) -> VisiblePaths:
    """Work out from the interpreter's sys.path what a child may import and read."""
    working = Path.cwd().resolve()
    project = project.resolve() if project else working
    private = (project, Path(os.path.expanduser("~")).resolve())
    entries = dict.fromkeys(Path(entry).resolve() for entry in interpreter.path)
    imports = [entry for entry in entries if entry not in (working, project) or _holds_packages(entry)]

    lent = {} if interpreter.is_own else _tools_for(interpreter)
    roots = [PACKAGE, *(path.resolve() for path in lent.values())]
    roots += [Path(name).resolve() for name in (*interpreter.installation, *_SYSTEM)]
    listable = sorted({path.parent.resolve() for path in lent.values()})
    for entry in imports:
        if _holds_packages(entry):
            roots.append(entry)
        elif _is_source_folder(entry, roots, project, private):
            listable.append(entry)
            roots.extend(_importable(entry))
    readable = {part for root in roots for part in _without(root, private)}
    outermost = sorted(path for path in readable if readable.isdisjoint(path.parents))
    tools = {name: str(path.parent) for name, path in {"specc": PACKAGE, **lent}.items()}
    return VisiblePaths(
        tuple(map(str, imports)), tools, tuple(map(str, outermost)), tuple(map(str, listable))
    )


def _tools_for(interpreter: Interpreter) -> dict[str, Path]:
    """The file or folder of each module that jobs need from specc's installation."""
    lacking = [name for name in _TOOL_DEPENDENCIES if PathFinder.find_spec(name, interpreter.path) is None]
    tools = {}
    for name in (*_TOOLS, *lacking):
        spec = find_spec(name)
        if spec and spec.origin:
            tools[name] = Path(spec.origin).parent if spec.submodule_search_locations else Path(spec.origin)
    return tools


def _holds_packages(entry: Path) -> bool:
    return entry.name in ("site-packages", "dist-packages")


def _is_source_folder(entry: Path, roots: list[Path], project: Path, private: tuple[Path, ...]) -> bool:
    """Whether this is where an editable install or PYTHONPATH offers somebody else's modules."""
    return (
        os.path.isdir(entry)
        and os.access(entry, os.R_OK)
        and not any(entry.is_relative_to(folder) for folder in (project, *roots))
        and not any(folder.is_relative_to(entry) for folder in private)
        and not (entry == PACKAGE.parent and (entry / "pyproject.toml").exists())  # specc's own checkout
    )


def _importable(entry: Path) -> Iterator[Path]:
    for path in entry.iterdir():
        if path.is_symlink():
            continue
        if path.suffix in (".py", ".so", ".dist-info", ".libs") or os.path.isfile(path / "__init__.py"):
            yield path


def _without(root: Path, private: tuple[Path, ...]) -> Iterator[Path]:
    """VisiblePaths that cover `root` except for any private folder in it, since Landlock can only allow."""
    if root in private or not os.path.exists(root):
        return
    if not any(folder.is_relative_to(root) for folder in private):
        yield root
        return
    for path in root.iterdir():
        if not path.is_symlink():
            yield from _without(path, private)
