def shortfall(stock: int) -> int:
    return max(5 - stock, 1)
