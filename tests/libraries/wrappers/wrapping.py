import textwrap
from collections.abc import Callable


def wrap(text: str, width: int = 70) -> list[str]:
    return textwrap.wrap(text, width)


def shorten(text: str, width: int) -> str:
    return textwrap.shorten(text, width)


def indent(text: str, prefix: str, predicate: Callable[[str], bool] | None = None) -> str:
    return textwrap.indent(text, prefix, predicate)
