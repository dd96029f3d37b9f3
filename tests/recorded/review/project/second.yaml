functions:
  - signature: "def shortfall(stock: int) -> int"
    description: How many to order, to have five in stock. The least order is one.
    preconditions:
      - 1 <= stock <= 9
    postconditions:
      - result >= 1
    examples:
      - shortfall(2) == 3
