"""Finds the first place where two large values differ."""

from collections import deque
from collections.abc import Callable, Mapping, Set
from typing import Any

from specc.contracts.exceptions import ResourceExhausted
from specc.contracts.values.compare import Approx, same, state_of
from specc.contracts.values.plans import array_kind

_EASY_TO_COMPARE = 40  # A reader can compare values of up to this many characters without help.
_EXCERPT_LENGTH = 20
_DEEPEST_PLACE = 20  # This also ends the walk through a cyclic value.
_ABBREVIATIONS = (" * ", "range(")  # With these, a long value may be written in a few characters.


def place_of_difference(left: Any, right: Any, show: Callable[[Any], str]) -> str:
    """Text such as `; at [17].price, 3 != 4` to follow two unequal values. It is empty if they are small."""
    texts = show(left), show(right)
    is_abbreviated = any(mark in text for text in texts for mark in _ABBREVIATIONS)
    if max(map(len, texts)) <= _EASY_TO_COMPARE and not is_abbreviated:
        return ""
    try:
        return _DifferenceFinder(show).describe(left, right)
    except (Exception, ResourceExhausted):  # The values' own methods may fail, and the failure still stands.
        return ""


class _DifferenceFinder:
    def __init__(self, show: Callable[[Any], str]) -> None:
        self._show = show
        self._path: list[str] = []
        self._tolerance: tuple[float, float] | None = None

    def describe(self, left: Any, right: Any) -> str:
        difference = self._difference(left, right)
        if self._path:
            return f"; at {''.join(self._path)}, {difference}"
        return f"; {difference}" if difference else ""

    def _difference(self, left: Any, right: Any) -> str:
        """How they differ at the end of the path, which this extends. Empty if they have no parts."""
        left, right = self._unwrapped(left), self._unwrapped(right)
        if isinstance(left, str | bytes) and type(left) is type(right):
            return self._in_text(left, right)
        if any(isinstance(left, kind) and isinstance(right, kind) for kind in (list, tuple, deque)):
            return self._in_sequence(left, right)
        if isinstance(left, Set) and isinstance(right, Set):
            return self._on_one_side(left, right, "")
        if isinstance(left, Mapping) and isinstance(right, Mapping):
            return self._in_mapping(left, right, lambda key: f"[{self._show(key)}]")
        if type(left) is type(right) and isinstance(fields := state_of(left, strict=False), dict):
            return self._in_mapping(fields, state_of(right, strict=False), lambda name: f".{name}")
        return ""

    def _unwrapped(self, value: Any) -> Any:
        if isinstance(value, Approx):
            self._tolerance, value = value.tolerance, value.expected
        if array_kind(value) == "ndarray":
            return value.tolist()
        return value.to_dict() if array_kind(value) else value

    def _in_part(self, step: str, left: Any, right: Any) -> str:
        self._path.append(step)
        deeper = self._difference(left, right) if len(self._path) < _DEEPEST_PLACE else ""
        return deeper or f"{self._show(left)} != {self._show(right)}"

    def _in_text(self, left: Any, right: Any) -> str:
        if self._path and max(len(left), len(right)) <= _EXCERPT_LENGTH:
            return ""
        pairs = enumerate(zip(left, right, strict=False))
        start = next((index for index, (one, other) in pairs if one != other), min(len(left), len(right)))
        end = start + _EXCERPT_LENGTH
        self._path.append(f"[{start}:{end}]")
        return f"{self._show(left[start:end])} != {self._show(right[start:end])}"

    def _in_sequence(self, left: Any, right: Any) -> str:
        names = getattr(left, "_fields", None)  # those of a named tuple
        for index, (one, other) in enumerate(zip(left, right, strict=False)):
            if not same(one, other, tolerance=self._tolerance):
                return self._in_part(f".{names[index]}" if names else f"[{index}]", one, other)
        if len(left) == len(right):
            return ""
        side, longer = ("first", left) if len(left) > len(right) else ("second", right)
        extra = self._show(longer[min(len(left), len(right))])
        return f"the lengths are {len(left)} and {len(right)}, and the {side} goes on with {extra}"

    def _in_mapping(
        self, left: Mapping[Any, Any], right: Mapping[Any, Any], step: Callable[[Any], str]
    ) -> str:
        if left.keys() != right.keys():
            return self._on_one_side(left.keys(), right.keys(), "the key ")
        for key in left:
            if not same(left[key], right[key], tolerance=self._tolerance):
                return self._in_part(step(key), left[key], right[key])
        return ""

    def _on_one_side(self, left: Set[Any], right: Set[Any], noun: str) -> str:
        parts = []
        for side, extra in (("first", left - right), ("second", right - left)):
            if extra:
                more = f" and {len(extra) - 1} more" if len(extra) > 1 else ""
                parts.append(f"only the {side} has {noun}{min(map(self._show, extra))}{more}")
        return ", and ".join(parts)
