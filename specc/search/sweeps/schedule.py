"""Chooses the inputs that the sweeps start from, and takes a change from each sweep in turn."""

import contextlib
import itertools
import re
from collections.abc import Iterator, Sequence
from random import Random
from typing import Any

from specc.contracts.exceptions import ResourceExhausted
from specc.contracts.values.plans import Case
from specc.search.boundaries import interleaved
from specc.search.literals import Constants, conditions_of
from specc.search.pieces import pieces_of, with_pieces
from specc.search.sweeps.amounts import simple_shares, ties
from specc.search.sweeps.base import Base, Sweep
from specc.search.sweeps.references import graphs
from specc.search.sweeps.text import look_alike_pairs, numbers_in_text, other_scripts
from specc.search.sweeps.times import clock_changes, in_utc, month_ends
from specc.search.sweeps.unions import other_types
from specc.search.targets import Target

SWEEPS = (
    other_types,
    numbers_in_text,
    other_scripts,
    look_alike_pairs,
    clock_changes,
    month_ends,
    ties,
    simple_shares,
    graphs,
)
MOST_BASES = 3  # A further input is only taken if it has a kind of piece that the earlier ones lack.
MOST_CANDIDATES = 40  # Of the examples' inputs, and of the others. Listing an input's pieces takes time.
LONGEST_SWEEP = 400  # The changes of one input, which multiply with the number of pieces.


def sweep_cases(
    target: Target, bases: Sequence[Case], constants: Constants, random: Random
) -> Iterator[Case]:
    """The sweeps take turns, so that each gets its share when the budget ends early."""
    starts = [
        Base(case, pieces_of(case, target.domain.inputs), target.domain, constants, random) for case in bases
    ]
    return interleaved(_applied(base.case, sweep(base)) for base in starts for sweep in SWEEPS)


def choose_bases(target: Target, examples: Sequence[Case], others: Sequence[Case]) -> list[Case]:
    """A few valid inputs that have every kind of piece between them. Those of the examples come first."""
    bases: list[Case] = []
    known: set[Any] = set()
    for cases in (examples, others):
        sample = cases[:: len(cases) // MOST_CANDIDATES + 1]
        described = [(_kinds_of_piece(case, target), case) for case in sample]
        for kinds, case in sorted(described, key=lambda each: (-len(each[0]), len(pieces_of(each[1])))):
            if len(bases) < MOST_BASES and not kinds <= known:
                known |= kinds
                bases.append(case)
    return bases


def aware_copies(target: Target, cases: Sequence[Case]) -> list[Case]:
    """The inputs with their times in UTC, if the conditions look at zones. Draws give naive times only."""
    if not any(re.search(r"\.(tzinfo|utcoffset)\b", text) for text in conditions_of(target.session)):
        return []
    pinned = target.domain.inputs
    return [copy for case in cases for copy in _applied(case, in_utc(pieces_of(case, pinned)))]


def _kinds_of_piece(case: Case, target: Target) -> set[Any]:
    """Each role with its type. The second item of a list counts too, since some sweeps need a pair."""
    kinds: set[Any] = set()
    for piece in pieces_of(case, target.domain.inputs):
        is_empty_text = type(piece.value) in (str, bytes) and not piece.value
        is_naive = getattr(piece.value, "tzinfo", None) is None
        kind = (piece.role, None if is_empty_text else type(piece.value), is_naive)
        kinds.add((kind, "again") if kind in kinds else kind)
    return kinds


def _applied(case: Case, sweep: Sweep) -> Iterator[Case]:
    """Leave out the changes that a constructor refuses. A sweep ends at a value too extreme to work with."""
    with contextlib.suppress(ArithmeticError, ValueError):
        for changes in itertools.islice(sweep, LONGEST_SWEEP):
            try:
                changed = with_pieces(case, changes)
            except (Exception, ResourceExhausted):
                continue
            yield changed
