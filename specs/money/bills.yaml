# yaml-language-server: $schema=../../specc/spec/schema.json
description: Sharing a bill.

uses:
  - money.split

functions:
  - signature: "def share_bill(cents: int, tip: int, people: int) -> list[int]"
    description: Split the bill plus the tip evenly among the people, with split_evenly.
    preconditions:
      - cents >= 0
      - tip >= 0
      - people >= 1
    postconditions:
      - result == split_evenly(cents + tip, people)
    examples:
      - share_bill(900, 100, 3) == [334, 333, 333]
    holdout:
      - share_bill(0, 1, 2) == [1, 0]
