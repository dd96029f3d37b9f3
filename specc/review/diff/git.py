"""The project's files at a commit, through one git process that writes nothing."""

import hashlib
import os
import subprocess
import threading
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from specc.findings import Finding, SpeccError

_FOLDER, _LINK, _SUBMODULE = b"40000", b"120000", b"160000"
_UNSHALLOW = "this clone is shallow: run `git fetch --unshallow`, or give actions/checkout `fetch-depth: 0`"

_Listing = dict[str, tuple[bytes, str]]
"""A folder's names, each with its mode and its object id."""


class Commit:
    """Paths are relative to the project. Before the first commit, `id` is None and all is empty."""

    def __init__(self, process: "subprocess.Popen[bytes]", name: str) -> None:
        self._process = process
        self._lock = threading.Lock()
        found = self._object(f"{name}^{{commit}}")
        self.id = found[0] if found else None
        self._listings: dict[str, tuple[str, _Listing]] = {}

    def read(self, path: str, guess: bytes | None = None) -> bytes | None:
        """A file's bytes, or None when there was no such file. If `guess` has its hash, git is not asked."""
        if guess is not None and self.id:
            mode, id = self._entry(path)
            algorithm = hashlib.sha1 if len(id) == 40 else hashlib.sha256
            hashed = algorithm(b"blob %d\0%b" % (len(guess), guess), usedforsecurity=False)
            if mode != _LINK and hashed.hexdigest() == id:
                return guess
        found = self._at(path)
        return found[2] if found and found[1] == "blob" else None

    def names(self, folder: str) -> Collection[str]:
        """The names in a folder, or none if there was no such folder."""
        return self._listing(folder)[1].keys()

    def files(self, folder: str, above: tuple[str, ...] = ()) -> Iterator[str]:
        """The paths below a folder, leaving out what is hidden. Links are followed, but not in a cycle."""
        id, listing = self._listing(folder)
        if id in above:
            return
        for name, (mode, _) in listing.items():
            path = name if folder == "." else f"{folder}/{name}"
            if name.startswith(".") or mode == _SUBMODULE:
                continue
            if mode == _FOLDER or (mode == _LINK and self._listing(path)[1]):
                yield from self.files(path, (*above, id))
            else:
                yield path

    def _at(self, path: str) -> tuple[str, str, bytes] | None:
        """Asking by path makes git scan each folder on the way, so most objects are asked for by id."""
        if self.id is None:
            return None
        if path == ".":
            return self._object(f"{self.id}:./")
        mode, id = self._entry(path)
        if mode == _SUBMODULE:
            return None
        return self._object(f"{self.id}:./{path}" if mode == _LINK else id)

    def _entry(self, path: str) -> tuple[bytes, str]:
        """The mode and the id of a path. A missing path counts as a submodule, since neither can be read."""
        folder, _, name = path.rpartition("/")
        return self._listing(folder or ".")[1].get(name, (_SUBMODULE, ""))

    def _listing(self, folder: str) -> tuple[str, _Listing]:
        if folder not in self._listings:
            id, kind, data = self._at(folder) or ("", "", b"")
            listing, start = {}, 0
            while kind == "tree" and start < len(data):
                end = data.index(b"\0", start)
                mode, _, name = data[start:end].partition(b" ")
                start = end + 1 + len(id) // 2
                listing[os.fsdecode(name)] = mode, data[end + 1 : start].hex()
            self._listings[folder] = id, listing
        return self._listings[folder]

    def _object(self, name: str) -> tuple[str, str, bytes] | None:
        """Its id, its kind and its contents."""
        process = self._process
        assert process.stdin and process.stdout and process.stderr
        if "\n" in name:
            return None
        with self._lock:  # Comparisons run in threads, and may each need a file.
            with suppress(OSError):  # git has ended, and says why below
                process.stdin.write(os.fsencode(f"{name}\n"))
                process.stdin.flush()
            words = process.stdout.readline().decode(errors="replace").split()
            if not words:
                raise _git_failure(process.stderr.read().decode(errors="replace"))
            if not words[-1].isdigit():
                return None
            data = process.stdout.read(int(words[-1]) + 1)[:-1]
        return (words[0], words[1], data) if len(words) == 3 else None


@contextmanager
def open_commit(root: Path, ref: str) -> Iterator[Commit]:
    """The commit that `ref` names, or for `REF...` its merge base with HEAD. Raises `SpeccError`."""
    name = ref.removesuffix("...")
    if ".." in name or not name.strip() or not name.isprintable():
        help = "the other side is always the work tree: give one ref, or `REF...` for the merge base"
        raise _error("bad-ref", f"{ref!r} is not a single ref", help)
    if name != ref:
        name = _run(root, "merge-base", "--end-of-options", name, "HEAD") or name + "..."
    process = _start(root, "cat-file", "--batch", "--follow-symlinks")
    try:
        commit = Commit(process, name)
        if commit.id is None and ref != "HEAD":
            raise _missing(root, ref)
        yield commit
    finally:
        process.communicate()


def _missing(root: Path, ref: str) -> SpeccError:
    name = ref.removesuffix("...")
    shallow = _run(root, "rev-parse", "--is-shallow-repository") == "true"
    if _run(root, "rev-parse", "--verify", "--end-of-options", f"{name}^{{commit}}"):
        help = _UNSHALLOW if shallow else f"run `specc diff {name}` to compare with the commit itself"
        return _error("no-merge-base", f"`{name}` and HEAD have no commit in common", help)
    commits = _run(root, "rev-list", "--count", "--max-count=2", "HEAD")
    if shallow:
        help = _UNSHALLOW
    elif _run(root, "rev-parse", "--verify", "--end-of-options", f"origin/{name}^{{commit}}"):
        help = f"did you mean `origin/{ref}`?"
    elif not commits:
        help = "this branch has no commit yet, so run `specc diff` with no ref"
    elif commits == "1" and name.startswith(("HEAD~", "HEAD^", "@~", "@^")):
        help = "HEAD is the first commit, so there is nothing before it to compare with"
    else:
        help = "check its spelling, or run `git fetch`"
    return _error("unknown-ref", f"git knows no commit `{name}`", help)


def _start(root: Path, *arguments: str) -> "subprocess.Popen[bytes]":
    environment = {**os.environ, "LC_ALL": "C"}
    if "GIT_WORK_TREE" not in environment:
        # A hook may set it alone, and git then takes the project's folder for the top of the repository.
        environment.pop("GIT_DIR", None)
    pipe = subprocess.PIPE
    try:
        return subprocess.Popen(
            ["git", *arguments], cwd=root, env=environment, stdin=pipe, stdout=pipe, stderr=pipe
        )
    except OSError as error:
        help = "install git, and put it on PATH"
        raise _error("no-git", f"cannot run git: {error.strerror}", help) from None


def _run(root: Path, *arguments: str) -> str:
    """What git printed, or nothing if it failed."""
    process = _start(root, *arguments)
    printed = process.communicate()[0]
    return "" if process.returncode else printed.decode(errors="replace").strip()


def _git_failure(stderr: str) -> SpeccError:
    # git exits with 128 for every fatal error, so only its text tells. `_start` fixes the language.
    if "not a git repository" in stderr:
        message = "the project is not in a git repository, so there is nothing to compare it with"
        return _error("no-repository", message, "run `git init` and commit the specs and the built code")
    return _error("git-failed", f"git failed: {' '.join(stderr.removeprefix('fatal: ').split())}", None)


def _error(rule: str, message: str, help: str | None) -> SpeccError:
    return SpeccError(Finding("diff", rule, message, help=help))
