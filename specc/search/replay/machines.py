"""Finds answers that depend on the machine: on its time zone, or on which equal values are one object."""

import ast
import contextlib
import os
import re
import time
from collections.abc import Callable, Iterator, Sequence

from specc.contracts.exceptions import CheckFailure, Violation
from specc.contracts.execution.identity import identity_tests
from specc.contracts.session import Session
from specc.contracts.values.printing import brief
from specc.search.replay.scripts import Line, answers_of, limited, text_of

UTC_ZONE = "UTC0"
OTHER_ZONES = ("AAA11BBB,M3.2.0,M11.1.0", "CCC-12:45DDD,M9.5.0,M4.1.0")
"""One far to the west and one far to the east, with summer time in opposite halves of the year.

They are written as rules, which need no database of zones.
"""
_LOCAL_TIME_WORDS = re.compile(
    r"timestamp|astimezone|strftime|strptime|localtime|mktime|ctime|\btime\.|tzlocal"
)


def may_use_local_time(session: Session) -> bool:
    """Whether the code has any means to read the zone, and the spec's own conditions do not ask for it."""
    spec, source = session.spec, session.sources[session.spec.name]
    if not hasattr(time, "tzset") or not (_LOCAL_TIME_WORDS.search(source) or "from time " in source):
        return False
    conditions = [clause.source for unit in session.contracts.values() for clause in unit.postconditions]
    nodes = (node for text in [spec.helpers, *conditions] for node in ast.walk(ast.parse(text)))
    return not any(map(_asks_for_local_time, nodes))


def _asks_for_local_time(node: ast.AST) -> bool:
    match node:
        case ast.Call(ast.Attribute(_, "astimezone"), [], []):
            return True
        case ast.Call(ast.Attribute(_, "fromtimestamp" | "localtime" | "mktime"), [_], []):
            return True
    return False


def depends_on_zone(session: Session, lines: Sequence[Line]) -> CheckFailure | None:
    """Fail if a script gives other answers in another time zone."""

    def answers_in(zone: str) -> Callable[[], list[str]]:
        def answers() -> list[str]:
            with _local_zone(zone):
                return answers_of(session, lines)

        return answers

    for zone in OTHER_ZONES:
        if difference := _difference(lines, answers_in(UTC_ZONE), answers_in(zone)):
            unit, call, usual, other = difference
            message = (
                f"the answer depends on the machine's time zone: it is {usual} in UTC, and {other} in another"
            )
            setup = f"import os, time\nos.environ['TZ'] = {zone!r}\ntime.tzset()"
            return Violation("time-zone", message, unit, f"{setup}\n{call}").with_help(
                "name the zone, as in `datetime.fromtimestamp(ts, timezone.utc)`; `timestamp()` and "
                "`astimezone()` take a naive time to be local, so set its `tzinfo` first"
            )
    return None


class IdentityCheck:
    """Compares a copy of the module in which equal values are always one object with one where none are."""

    def __init__(self, session: Session, tests: Sequence[str]) -> None:
        self._tests = tests
        self._merged, self._separate = session.fresh("merged_values"), session.fresh("separate_values")

    @classmethod
    def if_needed(cls, session: Session) -> "IdentityCheck | None":
        tests = identity_tests(ast.parse(session.sources[session.spec.name]))
        return cls(session, [ast.unparse(test) for test in tests]) if tests else None

    def depends_on_identity(self, lines: Sequence[Line]) -> CheckFailure | None:
        """Fail if the two copies answer a script differently."""

        def answers_on(session: Session) -> list[str]:
            with limited(session):
                return answers_of(session, lines)

        difference = _difference(lines, lambda: answers_on(self._merged), lambda: answers_on(self._separate))
        if difference is None:
            return None
        unit, call, merged, separate = difference
        tests = " or ".join(f"`{test}`" for test in dict.fromkeys(self._tests))
        message = (
            f"the answer depends on whether equal values are one object, in {brief(tests)}: "
            f"it is {merged} if they are, and {separate} if they are not"
        )
        return Violation("identity", message, unit, call).with_help(
            "compare numbers, strings and tuples with `==`: Python reuses only some of them, "
            "such as the ints up to 256, so `is` fails on others"
        )


def _difference(
    lines: Sequence[Line], usual: Callable[[], list[str]], other: Callable[[], list[str]]
) -> tuple[str | None, str, str, str] | None:
    """The unit whose answer first differs, the calls up to there, and both answers. They must repeat."""
    ones, others = usual(), other()
    if ones == others or usual() != ones or other() != others:
        return None
    index = next(index for index, answer in enumerate(ones) if answer != others[index])
    line = lines[index]
    last = (
        line
        if "__init__" in getattr(line.unit, "name", "")
        else Line(line.code.removeprefix(f"{line.variable} = "))
    )
    call = text_of([*lines[:index], last])
    return line.unit.name if line.unit else None, call, brief(ones[index]), brief(others[index])


@contextlib.contextmanager
def _local_zone(zone: str) -> Iterator[None]:
    before = os.environ.get("TZ")
    os.environ["TZ"] = zone
    time.tzset()
    try:
        yield
    finally:
        if before is None:
            del os.environ["TZ"]
        else:
            os.environ["TZ"] = before
        time.tzset()
