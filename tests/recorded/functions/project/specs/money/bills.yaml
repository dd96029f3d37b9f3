description: Sharing a bill.
uses: money.split

types: |
  from dataclasses import dataclass

  @dataclass(frozen=True)
  class Bill:
      cents: int
      tip: int

functions:
  - signature: "def halve(bill: Bill) -> list[int]"
    description: What each of two people pays, with the tip.
    preconditions:
      - bill.cents >= 0 and bill.tip >= 0
    postconditions:
      - sum(result) == bill.cents + bill.tip
    examples:
      - halve(Bill(10, 1)) == [6, 5]
    skip: symbolic
