functions:
  - signature: "def negate(flag: bool) -> bool"
    preconditions:
      - flag and not flag
    postconditions:
      - result != flag
