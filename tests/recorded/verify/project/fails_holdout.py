def magnitude(n: int) -> int:
    return max(abs(n), 1)
