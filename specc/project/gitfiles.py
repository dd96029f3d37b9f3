"""The `.gitignore` and `.gitattributes` lines for a project's output."""

import re
import subprocess
from collections.abc import Iterable
from pathlib import Path, PurePosixPath

from specc.project import layout
from specc.project.settings import Settings

_NEVER_TRACKED = (f"{layout.PRIVATE}/", ".nox/", "__pycache__/", ".hypothesis/", ".pytest_cache/")
_SETUPTOOLS_OUTPUT = ("/build/lib.*/", "/build/temp.*/", "/build/bdist.*/")


def ignore_lines(settings: Settings) -> list[str]:
    """Lines for `.gitignore` that undo patterns such as `build/`, and hide caches wherever they are."""
    outputs = map(PurePosixPath, (settings.out, settings.artifacts))
    folders = {str(folder) for output in outputs for folder in (output, *output.parents)} - {"."}
    return [*(f"!{_pattern(folder)}/" for folder in sorted(folders)), *_NEVER_TRACKED]


def setuptools_lines(settings: Settings, names: Iterable[str]) -> list[str]:
    """Lines that keep hiding what setuptools writes into `build/`, if specc's output makes git look there."""
    if "!/build/" not in ignore_lines(settings):
        return []
    if any(layout.module_path(settings, name).startswith("build/lib/") for name in names):
        return [*_SETUPTOOLS_OUTPUT]
    return ["/build/lib/", *_SETUPTOOLS_OUTPUT]


def attribute_lines(settings: Settings, names: Iterable[str]) -> list[str]:
    """Lines that mark the output of the specs `names` as generated, so that GitHub folds it in diffs."""
    folders = [layout.evidence_folder(settings)]
    if settings.artifacts != ".":
        folders += [layout.tests_folder(settings), layout.docs_folder(settings)]
    modules = []
    if settings.out == Settings.out:
        folders = [settings.out, *(each for each in folders if not each.startswith(f"{settings.out}/"))]
    else:  # The folder may hold the user's own code too.
        modules = [layout.module_path(settings, name) for name in sorted(names)]
    patterns = [*(f"{_pattern(folder)}/**" for folder in folders), *map(_pattern, modules)]
    return [f"{pattern} linguist-generated" for pattern in patterns]


def repository_root(folder: Path) -> Path:
    """The top of the work tree that holds `folder`, or `folder` if it is in none."""
    return next((above for above in (folder, *folder.parents) if (above / ".git").exists()), folder)


def ignored(root: Path, paths: Iterable[str]) -> list[str]:
    """Those of `paths` that git ignores. Without git or a repository, the list is empty."""
    command = ["git", "check-ignore", "--no-index", "--stdin", "-z"]
    try:
        run = subprocess.run(command, cwd=root, input="\0".join(paths), capture_output=True, encoding="utf-8")
    except FileNotFoundError:
        return []
    return run.stdout.split("\0")[:-1]


def _pattern(path: str) -> str:
    """A pattern for just this path. A space would end the pattern in `.gitattributes`."""
    return "/" + re.sub(r"[*?[]", r"\\\g<0>", path).replace(" ", "[[:space:]]")
