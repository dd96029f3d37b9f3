description: From the documentation of `bisect`.
dependencies: bisect
types: from collections.abc import Callable

functions:
  - signature: "def bisect_left(a: list[int], x: int, lo: int = 0, hi: int | None = None) -> int"
    preconditions:
      - a == sorted(a)
      - lo <= len(a)
      - hi is None or 0 <= lo <= hi <= len(a)
    raises:
      ValueError: lo < 0
    postconditions:
      - lo <= result <= (len(a) if hi is None else hi)
      - all(item < x for item in a[lo:result])
      - all(item >= x for item in a[result:hi])
    examples: bisect_left([1, 2, 4], 3) == 2

  - signature: "def bisect_right(a: list[str], x: int, *, key: Callable[[str], int]) -> int"
    preconditions: a == sorted(a, key=key)
    postconditions:
      - 0 <= result <= len(a)
      - all(key(item) <= x for item in a[:result])
      - all(key(item) > x for item in a[result:])
    examples: bisect_right(["a", "bbb"], 2, key=len) == 1

  - signature: "def insort(a: list[float], x: float) -> None"
    preconditions: a == sorted(a)
    mutates: a
    postconditions: a == sorted([*old.a, x])
