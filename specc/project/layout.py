"""Where the files of a spec go. Paths are relative to the project, with forward slashes."""

from pathlib import Path

from specc.project import disk
from specc.project.evidence import digest
from specc.project.settings import Settings

PRIVATE = ".specc"
SHARED = ("/__init__.py", "/py.typed", "/README.md")
"""Suffixes of the files that several modules share. Each module lists the version that it was built with."""


def module_path(settings: Settings, name: str) -> str:
    """`build/money/split.py`."""
    return _join(settings.out, f"{name.replace('.', '/')}.py")


def tests_folder(settings: Settings) -> str:
    return _join(settings.artifacts, "tests")


def docs_folder(settings: Settings) -> str:
    return _join(settings.artifacts, "docs")


def evidence_folder(settings: Settings) -> str:
    return _join(settings.artifacts, "evidence")


def test_path(settings: Settings, name: str) -> str:
    """`build/tests/test_money__split.py`. A name such as `money__split` gets a suffix to tell it apart."""
    stem = name.replace(".", "__")
    if stem.split("__") != name.split("."):
        stem += f"____{digest(name)[:8]}"
    return f"{tests_folder(settings)}/test_{stem}.py"


def docs_path(settings: Settings, name: str) -> str:
    """`build/docs/money/split.md`. A spec named `readme` keeps clear of the folder's own README.md."""
    stem = f"{name}-module" if name.lower() == "readme" else name.replace(".", "/")
    return f"{docs_folder(settings)}/{stem}.md"


def evidence_path(settings: Settings, name: str) -> str:
    """`build/evidence/money/split.json`."""
    return f"{evidence_folder(settings)}/{name.replace('.', '/')}.json"


def init_text() -> str:
    """Every `__init__.py` that specc writes. It must never change: any other text is taken for the user's."""
    return '"""Modules built from specs by specc."""\n'


def package_files(settings: Settings, name: str) -> dict[str, str]:
    """The `__init__.py` of each package above a module, and the top one's `py.typed`, with their text.

    A package whose `__init__.py` the user wrote is theirs, and gets neither.
    """
    files = {}
    parts = name.split(".")
    for depth in range(1, len(parts)):
        package = _join(settings.out, "/".join(parts[:depth]))
        if is_absent_or_equal(settings, f"{package}/__init__.py", init_text()):
            files[f"{package}/__init__.py"] = init_text()
            if depth == 1 and is_absent_or_equal(settings, f"{package}/py.typed", ""):
                files[f"{package}/py.typed"] = ""
    return files


def private_folder(settings: Settings) -> Path:
    """The absolute path of `.specc/`, made on first use and hidden from git."""
    folder = settings.root / PRIVATE
    if not (folder / ".gitignore").exists():
        disk.write_atomic(folder / ".gitignore", "*\n")
    return folder


def is_plain(path: str) -> bool:
    """Whether `path` is a normalised relative path that stays in the project, on every system."""
    if "\\" in path or ":" in path or not path.isprintable():
        return False
    return {"", ".", "..", ".git", PRIVATE}.isdisjoint(path.split("/"))


def is_output(settings: Settings, path: str) -> bool:
    """Whether a plain `path` lies where specc may write and delete."""
    return path.startswith((_join(settings.out, ""), _join(settings.artifacts, "")))


def is_absent_or_equal(settings: Settings, path: str, text: str) -> bool:
    """Whether writing `text` at `path` would replace nothing."""
    return disk.digest_of(settings.root, path) in (None, digest(text))


def _join(folder: str, path: str) -> str:
    return path if folder == "." else f"{folder}/{path}"
