description: From the documentation of `heapq`.
dependencies: heapq
types: from collections.abc import Callable, Iterable, Iterator
helpers: |
  def is_heap(heap):
      return all(heap[(k - 1) // 2] <= heap[k] for k in range(1, len(heap)))

functions:
  - signature: "def heappush(heap: list[int], item: int) -> None"
    preconditions: is_heap(heap)
    mutates: heap
    postconditions:
      - is_heap(heap)
      - sorted(heap) == sorted([*old.heap, item])

  - signature: "def heappop(heap: list[int]) -> int"
    preconditions: is_heap(heap)
    raises:
      IndexError: not heap
    mutates: heap
    postconditions:
      - is_heap(heap)
      - sorted(old.heap) == [result, *sorted(heap)]

  - signature: "def nsmallest(n: int, iterable: Iterable[int], key: Callable[[int], int] | None = None) -> list[int]"
    preconditions: n >= 0
    postconditions: result == sorted(iterable, key=key)[:n]

  - signature: "def merge(*iterables: Iterable[int], reverse: bool = False) -> Iterator[int]"
    preconditions: all(items == sorted(items, reverse=reverse) for items in map(list, iterables))
    postconditions: list(result) == sorted(itertools.chain(*iterables), reverse=reverse)
    examples: list(merge([1, 3, 5, 7], [0, 2, 4, 8], [])) == [0, 1, 2, 3, 4, 5, 7, 8]
