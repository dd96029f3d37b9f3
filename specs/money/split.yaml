# yaml-language-server: $schema=../../specc/spec/schema.json
description: Splitting amounts of money without losing a cent.

functions:
  - signature: "def split_evenly(cents: int, parts: int) -> list[int]"
    description: Split an amount into nearly equal shares, larger shares first.
    preconditions:
      - cents >= 0
    raises:
      ValueError: parts < 1
    postconditions:
      - sum(result) == cents
      - len(result) == parts
      - max(result) - min(result) <= 1
      - result == sorted(result, reverse=True)
    examples:
      - split_evenly(10, 3) == [4, 3, 3]
      - call: split_evenly(10, 0)
        raises: ValueError
    holdout:
      - split_evenly(2, 4) == [1, 1, 0, 0]
