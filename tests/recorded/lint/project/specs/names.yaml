functions:
  - signature: "def double(n: int) -> int"
    postconditions:
      - reslt == 2 * n
  - signature: "def triple(n) -> int"
    examples:
      - triple(1) == 3
