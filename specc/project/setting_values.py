"""Parsers for the values of settings.

Each takes a value from TOML, or text from a flag or a variable. Its `ValueError` says what it expected.
"""

import math
import os
import posixpath
import sys
from contextlib import suppress

STRATEGIES = ("bare", "spec", "test-first", "self-review")
_BOOLEANS = {"true": True, "yes": True, "on": True, "1": True}
_BOOLEANS |= {"false": False, "no": False, "off": False, "0": False}


def folder(value: object) -> str:
    """A folder inside the project, as a normalised relative path."""
    if isinstance(value, str) and value.strip() and not {"\0", ":"} & set(value):
        path = posixpath.normpath(value.replace("\\", "/"))
        if path.split("/")[0] not in ("", "..", "~", ".git", ".specc"):
            return path
    raise ValueError("a folder inside the project, relative to its root")


def path(value: object) -> str:
    text = os.fspath(value) if isinstance(value, os.PathLike) else value
    if isinstance(text, str) and text.strip() and "\0" not in text:
        return text
    raise ValueError("a path")


def url(value: object) -> str:
    if isinstance(value, str) and value.lower().startswith(("http://", "https://")):
        return value
    raise ValueError("a URL that starts with http:// or https://")


def models(value: object) -> tuple[str, ...]:
    """One model or several. Text is never split at commas, which a `command:` may hold."""
    names = [value] if isinstance(value, str) else value
    if isinstance(names, list | tuple) and names and all(isinstance(n, str) and n.strip() for n in names):
        return tuple(name.strip() for name in names)
    raise ValueError("a model's name, or a list of names")


def standard_modules(value: object) -> tuple[str, ...]:
    """Names of standard modules, as a list or separated by commas."""
    names = value.replace(",", " ").split() if isinstance(value, str) else value
    if not isinstance(names, list | tuple):
        raise ValueError("a list of standard modules")
    for name in names:
        if not isinstance(name, str) or name.split(".")[0] not in sys.stdlib_module_names:
            raise ValueError(f"a list of standard modules ({name!r} is not one)")
    return tuple(sorted(set(names)))


def strategy(value: object) -> str:
    if isinstance(value, str) and value in STRATEGIES:
        return value
    raise ValueError(f"one of {', '.join(STRATEGIES)}")


def non_negative(value: object) -> int:
    return _integer(value, 0)


def positive(value: object) -> int:
    return _integer(value, 1)


def dollars(value: object) -> float:
    with suppress(ValueError):
        amount = float(str(value))
        if 0 <= amount < math.inf:
            return amount
    raise ValueError("a number of US dollars, 0 or more")


def share(value: object) -> float:
    with suppress(ValueError):
        number = float(str(value))
        if 0 <= number <= 1:
            return number
    raise ValueError("a number from 0 to 1, such as 0.95")


def boolean(value: object) -> bool:
    if (word := str(value).strip().lower()) in _BOOLEANS:
        return _BOOLEANS[word]
    raise ValueError("true or false")


def _integer(value: object, least: int) -> int:
    with suppress(ValueError):
        number = int(str(value))
        if number >= least:
            return number
    raise ValueError(f"a whole number, {least} or more")
