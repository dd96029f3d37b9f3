"""The id of a clause, such as `clamp/postconditions/0`."""

from typing import Literal, Self

Section = Literal[
    "attributes",
    "complexity",
    "examples",
    "given",
    "holdout",
    "inputs",
    "invariants",
    "postconditions",
    "preconditions",
    "raises",
]
"""The YAML key under which a clause is written."""

EXAMPLE_SECTIONS: tuple[Section, ...] = ("examples", "holdout")

_LAWS = "invariants"


class ClauseId(str):
    """Written as `owner/section/key`, which is how JSON and evidence spell it.

    The owner is a function (`clamp`), a class (`Cache`), a method (`Cache.get`) or a law (`invariants/0`).
    An owner alone stands for its signature, or for a law's `holds`. `types` and `helpers` are ids too.
    """

    @classmethod
    def of(cls, owner: str, section: Section, key: int | str | None = None) -> Self:
        """`key` is a position in a list or a name in a mapping. A `complexity` clause has none."""
        return cls(f"{owner}/{section}" if key is None else f"{owner}/{section}/{key}")

    @classmethod
    def of_law(cls, index: int) -> Self:
        """The id of an entry in the module's `invariants`."""
        return cls(f"{_LAWS}/{index}")

    @property
    def is_in_law(self) -> bool:
        """Whether the owner is a law. A function may be called `invariants` too."""
        first, *rest = self.split("/")
        return first == _LAWS and bool(rest) and rest[0].isdigit()

    @property
    def owner(self) -> "ClauseId":
        """`Cache.get`, for `Cache.get/raises/0`."""
        parts = self.split("/")
        return ClauseId("/".join(parts[:2]) if self.is_in_law else parts[0])

    @property
    def unit(self) -> "ClauseId":
        """The owner, or its class if it is a method: `Cache`, for `Cache.get/raises/0`."""
        return ClauseId(self.owner.partition(".")[0])

    @property
    def section(self) -> str:
        """`raises`, for `Cache.get/raises/0`. It is empty for an owner alone."""
        return self._after_owner.partition("/")[0]

    @property
    def key(self) -> str:
        """`0`, for `Cache.get/raises/0`. It is empty if the id has no key."""
        return self._after_owner.partition("/")[2]

    @property
    def _after_owner(self) -> str:
        return self[len(self.owner) + 1 :]
