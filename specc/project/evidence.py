"""The record of why a module was accepted, and its JSON form."""

import json
import math
from collections.abc import Mapping
from dataclasses import MISSING, Field, dataclass, field, fields, is_dataclass
from hashlib import sha256
from types import UnionType
from typing import Any, get_args, get_origin

from specc.findings import Finding, SpeccError
from specc.printable import counted

VERSION = 1


@dataclass(frozen=True)
class CheckRecord:
    """One check of the gate, on one target."""

    name: str
    result: str
    count: int
    reason: str = ""
    target: str = ""
    """The id of a unit, a method or a law; empty for the whole module."""
    dropped: int = 0
    expensive: int = 0
    branches: int = 0
    covered: int = 0
    unreached: tuple[int, ...] = ()
    """Lines of the module."""
    clauses: Mapping[str, int] = field(default_factory=dict)
    """Clause ids, with the number of inputs that reached each."""
    reached: int | None = None
    """The inputs of a search that reached the postconditions. None if that was not recorded."""


@dataclass(frozen=True)
class Strength:
    """How many wrong results were tried on a unit's spec, and how many of them it refused."""

    tried: int
    refused: int

    @property
    def share(self) -> float:
        return self.refused / self.tried if self.tried else 0.0

    @property
    def percent(self) -> int:
        """Rounded down, so that 100 means all."""
        return 100 * self.refused // self.tried if self.tried else 0

    @property
    def is_weak(self) -> bool:
        """Whether any wrong result passed. One is enough to show that wrong code could."""
        return self.refused < self.tried

    def __str__(self) -> str:
        return (
            f"strength {self.percent}% (it refused {self.refused} of {counted(self.tried, 'wrong result')})"
        )


@dataclass(frozen=True)
class UnitRecord:
    """Where the code of one function or class came from. `code`, `prose` and `contract` are digests."""

    origin: str
    """A model's name, or `supplied`."""
    code: str
    prose: str
    contract: str
    attempts: int
    tokens_in: int
    tokens_out: int
    cost: float | None
    """US dollars; None when the price is unknown."""
    holdout_judged: int
    skip: tuple[str, ...]
    repair: str = ""
    strength: Strength | None = None
    """None if it was not measured, as by an earlier release."""
    wrong_result: str = ""
    """A sentence about one wrong result that the spec allows."""


@dataclass(frozen=True)
class Evidence:
    """Which bytes were accepted, for which spec, by which checks. Paths are relative to the project."""

    name: str
    spec: str
    meaning: str
    uses: Mapping[str, str]
    """Every spec that this one uses, directly or not, with its `link`."""
    module: str
    files: Mapping[str, str]
    """Every emitted path, with its `digest`."""
    verdict: str
    checks: tuple[CheckRecord, ...]
    units: Mapping[str, UnitRecord]
    counterexamples: Mapping[str, tuple[str, ...]]
    """Target ids, with inputs as Python text."""
    sandbox: str
    tools: Mapping[str, str]
    budget: Mapping[str, int]
    unchecked: tuple[str, ...]
    """Laws that are only prose."""
    warnings: tuple[str, ...]
    imports: Mapping[str, str] = field(default_factory=dict)
    """The project's own modules that it imports, directly or not, with `ProjectModules.digest`."""
    packages: Mapping[str, str] = field(default_factory=dict)
    """The installed distributions that it imports, with their versions."""
    requires_python: str = ""
    """The lowest version of Python that the code was checked for."""


def digest(data: bytes | str) -> str:
    """SHA-256, with CRLF read as LF so that a checkout's line endings do not matter."""
    raw = data.encode("utf-8", "surrogatepass") if isinstance(data, str) else data
    return sha256(raw.replace(b"\r\n", b"\n")).hexdigest()


def link(meaning: str, module: str) -> str:
    """What evidence records of a used module: one digest of its spec's meaning and of its code."""
    return digest(f"{meaning} {module}")


def dumps(evidence: Evidence) -> str:
    document = {"version": VERSION, **_encode(evidence)}
    return json.dumps(document, indent=2, sort_keys=True, allow_nan=False) + "\n"


def loads(text: str, name: str = "NAME", path: str | None = None) -> Evidence:
    """Parse an evidence file. `name` and `path` are only for the `SpeccError` that a bad one raises."""
    help = f"run `specc adopt {name}` to check the module again and write new evidence"
    try:
        if any(line.startswith(("<<<<<<<", ">>>>>>>")) for line in text.splitlines()):
            raise ValueError("it holds a merge conflict")
        data = json.loads(text)
        _expect(isinstance(data, dict), "", "an object")
        version = data.get("version")
        _expect(type(version) is int and version >= 1, "version", "a whole number from 1")
        if version > VERSION:
            help = "upgrade specc"
            raise ValueError(f"it has version {version}, and this specc reads version {VERSION}")
        evidence: Evidence = decode(Evidence, data, "")
    except (ValueError, RecursionError) as error:
        message = f"the evidence of {name} cannot be read: {error}"
        raise SpeccError(Finding("status", "unreadable", message, path=path, help=help)) from error
    return evidence


def _default(item: Field[Any]) -> object:
    return item.default if item.default_factory is MISSING else item.default_factory()


def _encode(value: Any) -> Any:
    if is_dataclass(value):
        pairs = ((item, getattr(value, item.name)) for item in fields(value))
        return {item.name: _encode(inner) for item, inner in pairs if inner != _default(item)}
    if isinstance(value, Mapping):
        return {key: _encode(inner) for key, inner in value.items()}
    if isinstance(value, tuple | list):
        return [_encode(inner) for inner in value]
    return value


def decode(kind: Any, value: Any, where: str) -> Any:
    """Check `value` against the annotation `kind`, and build it. Keys that `kind` lacks are ignored."""
    if kind is str or kind is int:
        _expect(type(value) is kind, where, "text" if kind is str else "a whole number")
        return value
    if isinstance(kind, UnionType) and float not in get_args(kind):
        return None if value is None else decode(get_args(kind)[0], value, where)
    if isinstance(kind, UnionType):
        is_amount = type(value) in (int, float) and 0 <= value < math.inf
        _expect(value is None or is_amount, where, "a number or null")
        return value
    if get_origin(kind) is tuple:
        _expect(isinstance(value, list), where, "a list")
        return tuple(decode(get_args(kind)[0], inner, f"{where}[{i}]") for i, inner in enumerate(value))
    _expect(isinstance(value, dict), where, "an object")
    if get_origin(kind) is Mapping:
        return {key: decode(get_args(kind)[1], inner, f"{where}.{key}") for key, inner in value.items()}
    found = {}
    for item in fields(kind):
        inside = f"{where}.{item.name}" if where else item.name
        if item.name in value:
            found[item.name] = decode(item.type, value[item.name], inside)
        elif _default(item) is MISSING:
            raise ValueError(f"`{inside}` is missing")
    return kind(**found)


def _expect(condition: bool, where: str, expected: str) -> None:
    if not condition:
        raise ValueError(f"`{where}` must be {expected}" if where else f"it must be {expected}")
