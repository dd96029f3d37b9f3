def half(n: int) -> int:
    """Half of a count, rounded down.

    >>> half(7)
    3
    >>> half(8)
    5
    """
    if n < 0:
        raise ValueError("a count cannot be negative")
    return n // 2
