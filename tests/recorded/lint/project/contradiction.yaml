functions:
  - signature: "def double(n: int) -> int"
    preconditions:
      - n >= 0
    postconditions:
      - result == 2 * n
    examples:
      - double(2) == 5
      - double(-1) == -2
