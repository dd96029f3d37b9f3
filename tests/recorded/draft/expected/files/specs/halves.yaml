# specc drafted this, with no model's help.
# Review every line before you build on it.
# It was checked against halves.py, so it says what that code does, bugs included.

functions:
  # half: left out `half(8) == 5`: half(8) == 5 is false: 4 != 5
  - signature: "def half(n: int) -> int"
    description: Half of a count, rounded down.
    raises:
      ValueError: n < 0
    examples:
      - half(7) == 3
