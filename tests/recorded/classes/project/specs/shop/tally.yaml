description: Counting visitors.

classes:
  - signature: class Tally
    description: How many people are inside.
    attributes: {inside: int}
    invariants: self.inside >= 0
    methods:
      - signature: "def __init__(self) -> None"
        postconditions: self.inside == 0
      - signature: "def enter(self) -> None"
        description: One person comes in.
        postconditions: self.inside == old.self.inside + 1
      - signature: "def leave(self) -> int"
        description: One person goes out. Returns how many are left.
        raises:
          LookupError: self.inside == 0
        postconditions: result == self.inside == old.self.inside - 1
    examples:
      - |
        tally = Tally()
        tally.enter()
        tally.leave() == 0
