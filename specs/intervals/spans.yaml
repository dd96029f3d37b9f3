# yaml-language-server: $schema=../../specc/spec/schema.json
description: Closed intervals of integers, as (start, end) pairs.

helpers: |
  def covers(spans, low, high):
      """Whether one of the spans holds all of low to high."""
      return any(start <= low and high <= end for start, end in spans)

  def has_no_gap(span, parts):
      """Whether the span starts where a part does, and parts cover all of it."""
      reach = span[0]
      for start, end in sorted(parts):
          if start <= reach:
              reach = max(reach, end)
      return reach == span[1] and any(start == span[0] for start, _ in parts)

functions:
  - signature: "def overlaps(a: tuple[int, int], b: tuple[int, int]) -> bool"
    description: Whether two intervals share a point. Their ends count.
    preconditions:
      - a[0] <= a[1]
      - b[0] <= b[1]
    postconditions:
      - result == (max(a[0], b[0]) <= min(a[1], b[1]))
    examples:
      - overlaps((1, 3), (3, 5))
      - not overlaps((1, 2), (4, 5))
    holdout:
      - overlaps((0, 9), (4, 4))

  - signature: "def merge(spans: list[tuple[int, int]]) -> list[tuple[int, int]]"
    description: Merge overlapping intervals, and return them sorted.
    preconditions:
      - all(start <= end for start, end in spans)
    postconditions:
      - all(a[1] < b[0] for a, b in zip(result, result[1:]))
      - all(covers(result, start, end) for start, end in spans)
      - all(has_no_gap(span, spans) for span in result)
    examples:
      - merge([(5, 8), (1, 3), (2, 4)]) == [(1, 4), (5, 8)]
      - merge([]) == []
    holdout:
      - merge([(1, 10), (2, 3), (10, 11)]) == [(1, 11)]
