functions:
  - signature: "def shortfall(stock: int) -> int"
    description: How many to order, to have five in stock.
    preconditions:
      - 0 <= stock <= 9
    postconditions:
      - result >= 0
    examples:
      - shortfall(2) == 3
