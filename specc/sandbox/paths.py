"""Where a child imports from, and what it may read."""

import os
import sys
import sysconfig
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

PACKAGE = Path(__file__).resolve().parent.parent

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
    readable: tuple[str, ...]
    listable: tuple[str, ...]
    """Folders in which it sees names, as the import system must, but not contents."""


def visible_paths(project: Path | None) -> VisiblePaths:
    """Work out from this process's sys.path what a child may import and read."""
    working = Path.cwd().resolve()
    project = project.resolve() if project else working
    private = (project, Path(os.path.expanduser("~")).resolve())
    entries = dict.fromkeys(Path(entry).resolve() for entry in sys.path)
    imports = [entry for entry in entries if entry not in (working, project) or _holds_packages(entry)]

    roots = [PACKAGE, *_installation(), *(Path(name).resolve() for name in _SYSTEM)]
    listable = []
    for entry in imports:
        if _holds_packages(entry):
            roots.append(entry)
        elif _is_source_folder(entry, roots, project, private):
            listable.append(entry)
            roots.extend(_importable(entry))
    readable = {part for root in roots for part in _without(root, private)}
    outermost = sorted(path for path in readable if readable.isdisjoint(path.parents))
    return VisiblePaths(tuple(map(str, imports)), tuple(map(str, outermost)), tuple(map(str, listable)))


def _installation() -> Iterator[Path]:
    yield Path(sysconfig.get_path("stdlib")).resolve()
    for prefix in (sys.base_prefix, sys.base_exec_prefix):
        for name in ("lib", sys.platlibdir, "share/zoneinfo"):
            yield Path(prefix, name).resolve()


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
