# yaml-language-server: $schema=../../specc/spec/schema.json
description: A balance that cannot go below zero.

classes:
  - signature: class Wallet
    description: An amount of cents.
    attributes:
      balance: int
    invariants:
      - self.balance >= 0
    methods:
      - signature: "def __init__(self) -> None"
        description: Start empty.
        postconditions:
          - self.balance == 0
      - signature: "def deposit(self, cents: int) -> None"
        description: Add to the balance.
        preconditions:
          - cents > 0
        postconditions:
          - self.balance == old.self.balance + cents
      - signature: "def withdraw(self, cents: int) -> None"
        description: Take from the balance. A refused withdrawal changes nothing.
        preconditions:
          - cents > 0
        raises:
          ValueError: cents > self.balance
        postconditions:
          - self.balance == old.self.balance - cents
    examples:
      - |
        wallet = Wallet()
        wallet.deposit(10)
        wallet.withdraw(3)
        wallet.balance == 7
