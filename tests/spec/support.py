"""Specs to test with."""

from specc.spec.load import load_specs

WHOLE = """\
version: 1
description: Stock in a café.
dependencies: [decimal]
types: |
  from dataclasses import dataclass
  from typing import Literal

  @dataclass(frozen=True)
  class Item:
      name: str  # As printed.
      size: Literal["small", "very large"] = "small"
helpers: |
  def total(counts):
      return sum(count for count in counts if math.isfinite(count))
classes:
  - signature: class Shelf
    description: Holds items.
    attributes:
      room: int
      items: list["Item"]
    invariants:
      - len(self.items) <= self.room
    methods:
      - signature: "def __init__(self, room: int) -> None"
        preconditions:
          - room >= 0
      - signature: "def put(self, item: Item) -> None"
        description: Add an item.
        raises:
          OverflowError: self.full
        postconditions:
          - self.items == [*old.self.items, item]
      - signature: |
          @property
          def full(self) -> bool
    examples:
      - |
        shelf = Shelf(1)
        shelf.put(Item("é"))
        shelf.full
functions:
  - signature: "def share(units: int, parts: int = 2) -> list[int]"
    description: |
      Share units out.

      Larger shares come first.
    preconditions:
      - units >= 0
    raises:
      ValueError: parts < 1
      OverflowError: parts > 99
    postconditions:
      - total(result) == units
    examples:
      - share(3) == [2, 1]
      - call: share(1, 0)
        raises: ValueError
    holdout:
      - share(1, 3) == [1, 0, 0]
    inputs:
      parts: st.integers(0, 100)
    complexity:
      call: share(n)
      time: 1
    skip: [symbolic]
invariants:
  - for_all: "units: int"
    given:
      - units >= 0
    holds: share(units, 1) == [units]
  - says: Nothing is wasted.
"""

HEAD = 'functions:\n  - signature: "def f(x: int) -> int"\n    examples: f(1) == 1\n'
"""A sound spec of three lines, to which keys can be added."""


def load(text, **others):
    """The spec `p.m`, or None, and the findings. `others` are more specs of the package."""
    texts = {"m": text, **others}
    files = {f"p.{n}": (f"{n}.yaml", t if isinstance(t, bytes) else t.encode()) for n, t in texts.items()}
    specs, findings = load_specs(files)
    for finding in findings:
        assert finding.check == "spec" and finding.path and finding.help
        assert finding.line >= 1 and finding.column >= 1
    return specs.get("p.m"), findings


def sound(text, **others):
    spec, findings = load(text, **others)
    assert findings == []
    return spec


def faults(text, **others):
    return [(finding.rule, finding.line) for finding in load(text, **others)[1]]


def fault(text, **others):
    spec, (finding,) = load(text, **others)
    assert (spec is None) == (finding.severity == "error")
    return finding
