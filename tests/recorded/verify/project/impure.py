import os


def magnitude(n: int) -> int:
    return abs(n) + len(os.listdir())
