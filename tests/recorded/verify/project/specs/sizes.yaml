functions:
  - signature: "def magnitude(n: int) -> int"
    description: How far a number is from zero.
    postconditions:
      - result >= 0
    examples:
      - magnitude(17) == 17
      - magnitude(-23) == 23
      - magnitude(-41) == 41
    holdout:
      - magnitude(0) == 0

invariants:
  - for_all: "n: int"
    given: n > 0
    holds: magnitude(n) == magnitude(-n)
