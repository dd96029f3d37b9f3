"""Values of each type in the places that allow several, such as `Any` or `int | float`."""

from typing import Any

from specc.contracts.values.plans import is_scalar
from specc.search.pieces import first_of_each_role
from specc.search.sweeps.base import Base, Sweep

_ONE_OF_EACH_TYPE: tuple[Any, ...] = (True, False, None, 1, 0, 1.0, 0.5, "1", "", [], [1], (1,), {})
"""Some equal each other, some are false and some cannot be hashed, which is what code overlooks."""


def other_types(base: Base) -> Sweep:
    """The search drops the types that a place does not allow."""
    scalars = [piece for piece in base.pieces if is_scalar(piece.value)]
    for piece in first_of_each_role(scalars):
        same_number = []
        if type(piece.value) in (int, float) and piece.value % 1 == 0:
            same_number = [int(piece.value), float(piece.value)]
        for value in (*same_number, *_ONE_OF_EACH_TYPE):
            if type(value) is not type(piece.value):
                yield {piece.path: value}
