# yaml-language-server: $schema=../../specc/spec/schema.json
description: Numbers and closed intervals.

functions:
  - signature: "def clamp(value: int, low: int, high: int) -> int"
    description: The number from low to high, inclusive, that is nearest to value.
    preconditions:
      - low <= high
    postconditions:
      - result == sorted([low, value, high])[1]
    examples:
      - clamp(5, 0, 10) == 5
      - clamp(42, 0, 10) == 10
    holdout:
      - clamp(-7, -3, 3) == -3
