"""Reading and writing single files, with failures that name the path and the cause."""

import errno
import os
import stat
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from specc.findings import Finding, SpeccError
from specc.project.evidence import digest


@contextmanager
def explained(verb: str, path: Path | str) -> Iterator[None]:
    """Turn a failure to `verb` the file at `path` into a `SpeccError`."""
    try:
        yield
    except (OSError, UnicodeError) as error:
        raise _file_error(verb, path, error) from error


def read(root: Path, path: str) -> bytes | None:
    """The bytes of a file of the project, or None when there is no such file."""
    try:
        with open(f"{root}/{path}", "rb", buffering=0) as file:
            return file.readall()
    except (FileNotFoundError, NotADirectoryError):
        return None
    except OSError as error:
        raise _file_error("read", path, error) from error


def digest_of(root: Path, path: str) -> str | None:
    """The digest of a file of the project, or None when there is no such file."""
    data = read(root, path)
    return None if data is None else digest(data)


def write_beside(target: Path, temporary: Path, text: str | bytes) -> None:
    """Put `text` on the disk at `temporary`, ready to be renamed to `target`, whose permissions it takes."""
    data = text.encode() if isinstance(text, str) else text
    temporary.parent.mkdir(parents=True, exist_ok=True)
    temporary.unlink(missing_ok=True)
    with open(temporary, "xb") as file:
        file.write(data)
        file.flush()
        os.fsync(file.fileno())
    with suppress(FileNotFoundError):
        temporary.chmod(stat.S_IMODE(target.stat().st_mode))


def write_atomic(path: Path, text: str | bytes) -> None:
    """Write UTF-8, making folders as needed. Readers see the old file or the new one, never a part."""
    with explained("write", path):
        target = Path(os.path.realpath(path))
        if path.exists() and not path.is_file():
            raise OSError(errno.EINVAL, "it is not a regular file")
        temporary = target.with_name(f".specc-{os.urandom(8).hex()}.tmp")
        try:
            write_beside(target, temporary, text)
            os.replace(temporary, target)
        finally:
            temporary.unlink(missing_ok=True)


def _file_error(verb: str, path: Path | str, error: OSError | UnicodeError) -> SpeccError:
    cause = getattr(error, "strerror", None) or error
    return SpeccError(Finding("status", f"cannot-{verb}", f"cannot {verb} {path}: {cause}", path=str(path)))
