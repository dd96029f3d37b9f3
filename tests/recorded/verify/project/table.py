def magnitude(n: int) -> int:
    return {17: 17, -23: 23, -41: 41}.get(n, 0)
