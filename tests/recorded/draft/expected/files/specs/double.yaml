# A model (scripted) wrote this draft.
# Review every line before you build on it.
# Its examples and conditions are guesses, which only lint has seen.
description: Double a whole number.

functions:
  # double: left out `result > n`: double(-3) is to give -6, but then the postcondition result > n is false
  - signature: "def double(n: int) -> int"
    description: Twice the number.
    postconditions:
      - result % 2 == 0
    examples:
      - double(2) == 4
      - double(-3) == -6
