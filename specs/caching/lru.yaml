# yaml-language-server: $schema=../../specc/spec/schema.json
description: A cache of bounded size.

types: |
  from collections.abc import Hashable
  from typing import Generic, TypeVar

  K = TypeVar("K", bound=Hashable)
  V = TypeVar("V")

helpers: |
  def without(items, key):
      """The items with another key."""
      return [item for item in items if item[0] != key]

classes:
  - signature: class LRUCache(Generic[K, V])
    description: A mapping that drops its least recently used entry when it is full.
    attributes:
      capacity: int
    invariants:
      - len(self.items()) <= self.capacity
    methods:
      - signature: "def __init__(self, capacity: int) -> None"
        raises:
          ValueError: capacity < 1
        postconditions:
          - self.capacity == capacity
          - self.items() == []
      - signature: "def items(self) -> list[tuple[K, V]]"
        description: The entries, least recently used first. Looking does not count as use.
        postconditions:
          - result == old.self.items() == self.items()
      - signature: "def get(self, key: K) -> V | None"
        description: The key's value, or None. A key that is found becomes the most recently used.
        postconditions:
          - result == dict(old.self.items()).get(key)
          - "self.items() == sorted(old.self.items(), key=lambda item: item[0] == key)"
          - self.capacity == old.self.capacity
      - signature: "def put(self, key: K, value: V) -> None"
        description: Store the value as the most recently used.
        postconditions:
          - self.items() == [*without(old.self.items(), key), (key, value)][-self.capacity:]
          - self.capacity == old.self.capacity
    examples:
      - |
        cache = LRUCache(2)
        cache.put("a", 1)
        cache.put("b", 2)
        cache.get("a") == 1
        cache.put("c", 3)
        cache.items() == [("a", 1), ("c", 3)]
    holdout:
      - |
        cache = LRUCache(1)
        cache.put(1, "x")
        cache.put(1, "y")
        cache.get(1) == "y"
        cache.get(2) is None
