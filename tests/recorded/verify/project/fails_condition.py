def magnitude(n: int) -> int:
    return abs(n) if n else -1
