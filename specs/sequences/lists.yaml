# yaml-language-server: $schema=../../specc/spec/schema.json
description: Reshaping lists.

types: |
  from collections.abc import Hashable
  from typing import TypeVar

  T = TypeVar("T")
  H = TypeVar("H", bound=Hashable)

functions:
  - signature: "def chunk(items: list[T], size: int) -> list[list[T]]"
    description: Split items into consecutive lists of the given size. The last may be shorter.
    preconditions:
      - size >= 1
    postconditions:
      - "[item for part in result for item in part] == items"
      - all(len(part) == size for part in result[:-1])
      - all(1 <= len(part) <= size for part in result)
    examples:
      - chunk([1, 2, 3, 4, 5], 2) == [[1, 2], [3, 4], [5]]
      - chunk([], 3) == []
    holdout:
      - chunk(["a", "b"], 5) == [["a", "b"]]

  - signature: "def dedupe(items: list[H]) -> list[H]"
    description: Remove repeated items, keeping the first of each, in order.
    postconditions:
      - result == [item for i, item in enumerate(items) if item not in items[:i]]
    examples:
      - dedupe([3, 1, 3, 2, 1]) == [3, 1, 2]
    holdout:
      - dedupe(["b", "a", "b"]) == ["b", "a"]
    complexity:
      call: dedupe(list(range(n)))
      time: n
