"""How benchmarks print: results as Markdown tables on standard output, and progress on standard error."""

import sys
from collections.abc import Iterable, Sequence


def log(*fields: object) -> None:
    print(*fields, sep=" | ", file=sys.stderr, flush=True)


def print_table(heading: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Print each row as soon as `rows` yields it, since a row can take minutes to measure."""
    _print_row(heading)
    _print_row(["---"] * len(heading))
    for row in rows:
        _print_row(row)


def _print_row(cells: Sequence[object]) -> None:
    print(f"| {' | '.join(map(str, cells))} |", flush=True)
