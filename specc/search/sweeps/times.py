"""Dates and times that code tends to get wrong: month ends, leap days, and the hours when clocks change."""

import contextlib
import datetime
import itertools
import re
import zoneinfo
from collections.abc import Iterator, Sequence
from typing import Any

from specc.search.boundaries import interleaved
from specc.search.pieces import Piece, first_of_each_role
from specc.search.sweeps.base import Base, Changes, Sweep

_AWKWARD_DAYS = tuple(
    map(
        datetime.date.fromisoformat,
        (
            *("2024-02-29", "2025-02-28", "2025-03-01", "2024-01-31", "2024-02-28", "2025-01-31"),
            *("2024-03-31", "2024-04-30", "2024-03-01", "2023-12-31", "2024-12-31", "2025-01-01"),
            "2021-01-01",  # It is in the last ISO week of the year before.
            *("2000-02-29", "2096-02-29", "2100-01-31", "2100-02-28"),  # Only one of the centuries leaps.
        ),
    )
)
PAIRED_DAYS = 8  # Two dates take every pair of the first so many.
_CALENDAR_COUNTS = (1, -1, 12, 4)  # As months or years, these lead from one awkward day to another.
MOST_MOMENTS = 3  # The times of one input that each take a turn on the awkward day or hour.

_USUAL_ZONES = ("America/New_York", "Australia/Lord_Howe")
"""The second is south of the equator, and its clocks change by half an hour."""
MOST_ZONES = 3
_MINUTES_FROM_CHANGE = (-30, 30, 0, -90, 90, -12 * 60, 12 * 60, -24 * 60)
_QUARTER_HOUR = datetime.timedelta(minutes=15)  # Clocks change at a multiple of this.
_QUARTERS_IN_MONTH = 30 * 24 * 4


def month_ends(base: Base) -> Sweep:
    """Move dates to the ends of months and to leap days: alone, with the others, and in pairs."""
    dates = base.of_type(datetime.date, datetime.datetime)
    anchors = first_of_each_role(dates, count=2)[:MOST_MOMENTS]
    counts = first_of_each_role(base.of_type(int))

    def singly() -> Sweep:
        for day, anchor in itertools.product(_AWKWARD_DAYS, anchors):
            gap = datetime.timedelta(day.toordinal() - anchor.value.toordinal())
            together = {each.path: each.value + gap for each in dates}
            yield together
            yield {anchor.path: together[anchor.path]}
            for piece, count in itertools.product(counts, _CALENDAR_COUNTS):
                yield {**together, piece.path: count}

    def in_pairs() -> Sweep:
        for days in itertools.product(_AWKWARD_DAYS[:PAIRED_DAYS], repeat=2):
            for pair in itertools.combinations(anchors, 2):
                yield {
                    each.path: each.value.replace(day.year, day.month, day.day)
                    for each, day in zip(pair, days, strict=True)
                }

    yield from interleaved([singly(), in_pairs()])


def clock_changes(base: Base) -> Sweep:
    """Move times to the hours around each change of a real zone's clocks.

    Naive times stay naive. They only move if the input, the code or the spec names a zone.
    """
    moments = base.of_type(datetime.date, datetime.datetime)
    if not moments:
        return
    named = [
        zone
        for value in (*(each.value for each in base.pieces), *base.constants[str])
        for zone in _zone(value)
    ]
    is_aware = any(getattr(each.value, "tzinfo", None) for each in moments)
    if not (named or is_aware):
        return
    usual = [zone for key in _USUAL_ZONES for zone in _zone(key)]
    sweeps = []
    for zone in list(dict.fromkeys([*named, *usual]))[:MOST_ZONES]:
        renamed = _naming(base, zone)
        for change in _changes_of(zone, moments[0].value.year):
            sweeps.append(_around_change(moments, zone, change, renamed))
    yield from interleaved(sweeps)


def in_utc(pieces: Sequence[Piece]) -> Sweep:
    """Give the naive times a zone, if there are any."""
    naive = [each for each in pieces if type(each.value) is datetime.datetime and not each.value.tzinfo]
    if naive:
        yield {each.path: each.value.replace(tzinfo=datetime.UTC) for each in naive}


def _around_change(
    moments: list[Piece], zone: zoneinfo.ZoneInfo, change: datetime.datetime, renamed: Changes
) -> Sweep:
    """The times move together, so they keep their order. `renamed` puts the zone in the other arguments."""
    offset = (change - _QUARTER_HOUR).astimezone(zone).utcoffset() or datetime.timedelta()
    instants = {each.path: _instant(each.value, offset) for each in moments}

    def placed(new: Changes, zones: Sequence[datetime.tzinfo | None]) -> Changes:
        """The times take the `zones` in turn. None stands for a time's own zone."""
        changes = dict(renamed)
        for piece, shown_in in zip(moments, itertools.cycle(zones), strict=False):
            instant = new[piece.path]
            if own := getattr(piece.value, "tzinfo", None):
                changes[piece.path] = instant.astimezone(shown_in or own)
            else:
                wall = (instant + offset).replace(tzinfo=None)
                changes[piece.path] = wall.date() if type(piece.value) is datetime.date else wall
        return changes

    # Times that are close together straddle the change, and may be in the other order on the wall clock.
    ranked = sorted(set(instants.values()))
    close = {
        path: change + (3 * ranked.index(instant) - 2) * _QUARTER_HOUR for path, instant in instants.items()
    }
    yield placed(close, [zone])
    # The same for the last two alone, even if they were equal.
    paths = sorted(instants, key=instants.__getitem__, reverse=True)
    yield placed({path: change + (1 - 3 * back) * _QUARTER_HOUR for back, path in enumerate(paths)}, [zone])
    for minutes in _MINUTES_FROM_CHANGE:
        for anchor in list(dict.fromkeys(instants.values()))[:MOST_MOMENTS]:
            gap = change + datetime.timedelta(minutes=minutes) - anchor
            moved = {path: instant + gap for path, instant in instants.items()}
            yield placed(moved, [zone])
            yield placed(moved, [None])
            yield placed(moved, [zone, datetime.UTC])


def _instant(value: Any, offset: datetime.timedelta) -> datetime.datetime:
    """A date or a time, in UTC. A naive one is read as a wall clock that has this offset."""
    if type(value) is datetime.date:
        value = datetime.datetime.combine(value, datetime.time())
    aware: datetime.datetime = value if value.tzinfo else value.replace(tzinfo=datetime.timezone(offset))
    return aware.astimezone(datetime.UTC)


def _zone(value: Any) -> list[zoneinfo.ZoneInfo]:
    """The real zone that a value is, has or names. The list is empty if there is none."""
    if type(value) is datetime.datetime:
        value = value.tzinfo
    if type(value) is str and re.fullmatch(r"UTC|[A-Z]\w+(/[A-Z][\w-]+)+", value, re.ASCII):
        with contextlib.suppress(zoneinfo.ZoneInfoNotFoundError, OSError, ValueError):
            value = zoneinfo.ZoneInfo(value)
    return [value] if isinstance(value, zoneinfo.ZoneInfo) else []


def _naming(base: Base, zone: zoneinfo.ZoneInfo) -> Changes:
    """Put `zone` wherever the input has a zone, or the name of one."""
    changes: Changes = {each.path: zone.key for each in base.of_type(str) if _zone(each.value)}
    return changes | {each.path: zone for each in base.of_type(zoneinfo.ZoneInfo, datetime.timezone)}


def _changes_of(zone: zoneinfo.ZoneInfo, year: int) -> Iterator[datetime.datetime]:
    """The instants in a year at which the zone's offset changes."""
    new_year = datetime.datetime(year, 1, 1, tzinfo=datetime.UTC)

    def offset(quarters: int) -> datetime.timedelta | None:
        return (new_year + quarters * _QUARTER_HOUR).astimezone(zone).utcoffset()

    for month in range(12):
        low, high = month * _QUARTERS_IN_MONTH, (month + 1) * _QUARTERS_IN_MONTH
        if offset(low) != offset(high):
            while high - low > 1:
                middle = (low + high) // 2
                low, high = (middle, high) if offset(middle) == offset(low) else (low, middle)
            yield new_year + high * _QUARTER_HOUR
