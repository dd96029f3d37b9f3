description: Splitting amounts of money without losing a cent.

helpers: |
  def spread(shares):
      return max(shares) - min(shares)

functions:
  - signature: "def split_evenly(cents: int, parts: int) -> list[int]"
    description: Split an amount into nearly equal shares, larger shares first.
    preconditions:
      - cents >= 0
      - parts <= 20
    raises:
      ValueError: parts < 1
    postconditions:
      - sum(result) == cents
      - len(result) == parts
      - spread(result) <= 1
    examples:
      - split_evenly(10, 3) == [4, 3, 3]
      - call: split_evenly(10, 0)
        raises: ValueError
    holdout:
      - split_evenly(7, 2) == [4, 3]

invariants:
  - says: One part gets everything.
    for_all: "cents: int"
    given: cents >= 0
    holds: split_evenly(cents, 1) == [cents]
  - says: Nobody feels cheated.
