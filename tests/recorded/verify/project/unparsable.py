def magnitude(n: int) -> int:
    return (n
