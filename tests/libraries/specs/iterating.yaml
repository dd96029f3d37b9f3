description: From the documentation of `more_itertools`.
dependencies: more_itertools
types: |
  from collections.abc import Callable, Iterable, Iterator
  from typing import Generic, TypeVar

  T = TypeVar("T")
helpers: |
  def rest(peekable):
      """What it has yet to give. A condition reads its own copy."""
      return list(peekable)

classes:
  - signature: class Peekable(Generic[T])
    methods:
      - signature: "def __init__(self, iterable: Iterable[T]) -> None"
        postconditions: rest(self) == list(iterable)
      - signature: "def __iter__(self) -> Iterator[T]"
      - signature: "def __bool__(self) -> bool"
        postconditions: result == (rest(self) != [])
      - signature: "def __next__(self) -> T"
        raises:
          StopIteration: not self
        postconditions: rest(old.self) == [result, *rest(self)]
      - signature: "def peek(self) -> T"
        raises:
          StopIteration: not self
        postconditions:
          - result == rest(self)[0]
          - rest(self) == rest(old.self)
      - signature: "def prepend(self, *items: T) -> None"
        postconditions: rest(self) == [*items, *rest(old.self)]
    examples: |
      p = Peekable(["a", "b"])
      p.peek() == "a"
      next(p) == "a"

functions:
  - signature: "def chunked(iterable: Iterable[T], n: int, strict: bool = False) -> Iterator[list[T]]"
    preconditions: n > 0
    raises:
      ValueError: strict and len(list(iterable)) % n != 0
    postconditions:
      - sum(result, []) == list(iterable)
      - all(0 < len(chunk) <= n for chunk in result)
      - all(len(chunk) == n for chunk in list(result)[:-1])
    examples: list(chunked([1, 2, 3, 4, 5, 6, 7, 8], 3)) == [[1, 2, 3], [4, 5, 6], [7, 8]]

  - signature: "def unique_everseen(iterable: Iterable[str], key: Callable[[str], str] | None = None) -> Iterator[str]"
    postconditions: |
      list(result) == [
          item
          for items in [list(iterable)]
          for index, item in enumerate(items)
          if (key or str)(item) not in map(key or str, items[:index])
      ]
    examples: list(unique_everseen("ABBCcAD", str.lower)) == ["A", "B", "C", "D"]

  - signature: "def partition(pred: Callable[[T], bool], iterable: Iterable[T]) -> tuple[Iterator[T], Iterator[T]]"
    postconditions:
      - list(result[0]) == list(itertools.filterfalse(pred, iterable))
      - list(result[1]) == list(filter(pred, iterable))
    examples: |
      even, odd = partition(lambda x: x % 2 != 0, range(6))
      list(even) == [0, 2, 4]

  - signature: "def one(iterable: Iterable[T]) -> T"
    raises:
      ValueError: len(list(iterable)) != 1
    postconditions: list(iterable) == [result]
