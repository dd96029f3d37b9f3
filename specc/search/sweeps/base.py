"""What each sweep starts from, and what it gives."""

from collections.abc import Iterator
from dataclasses import dataclass
from random import Random
from typing import Any

from specc.contracts.conditions.domain import Domain
from specc.contracts.values.plans import Case
from specc.search.literals import Constants
from specc.search.pieces import Piece, PiecePath

Changes = dict[PiecePath, Any]
"""New values for some pieces of an input. The result need not be valid, or even of the right type."""
Sweep = Iterator[Changes]


@dataclass(frozen=True)
class Base:
    """A valid input that the sweeps change, with what they need to know about its target."""

    case: Case
    pieces: list[Piece]
    domain: Domain
    constants: Constants
    random: Random

    def of_type(self, *kinds: type) -> list[Piece]:
        return [piece for piece in self.pieces if type(piece.value) in kinds]
