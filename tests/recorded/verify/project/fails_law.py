def magnitude(n: int) -> int:
    return max(-n, 0) if n < 2 else n + int(n < 3)
