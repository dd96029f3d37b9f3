"""A plan describes an argument as plain data, from which a new value is built for each call.

Most values are their own plans. An iterator's plan is a `Stream`, and an instance's is a `Recipe`.
A value that cannot be built again is kept in a `Snapshot`.
"""

import dataclasses
import datetime
import enum
import io
import types
from collections import Counter, OrderedDict, defaultdict, deque
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from typing import Any, NamedTuple

from specc.contracts.values.records import record_of

Case = dict[str, Any]
"""Plans by parameter name. An optional parameter may be absent."""

SCALARS = frozenset(
    {int, float, str, bool, bytes, complex, type(None), Decimal, Fraction, range, object}
    | {datetime.date, datetime.datetime, datetime.time, datetime.timedelta}
    | {types.FunctionType, types.BuiltinFunctionType, type}
)
BUFFERS: dict[type, type] = {io.StringIO: str, io.BytesIO: bytes}
"""Files in memory, and what each holds."""
_LARGEST_CELL = 10**6
"""Numbers in arrays stay below this, or the examples' own, so that sums and products do not overflow."""
_CYCLE_DEPTH = 40
"""A walk looks for cycles only below this depth. Above it, a part that occurs twice is walked twice."""


@dataclass(frozen=True)
class Stream:
    """The plan of an iterator."""

    items: tuple[Any, ...]
    is_async: bool = False


@dataclass
class Step:
    """One call of a method, and how it went when it was last run.

    A step may instead change an object that an earlier step passed. Its `method` is then a statement such
    as `{clock}.t = {_0}`, whose fields are that object's parameter and the step's own `arguments`.
    """

    method: str
    arguments: Case
    ran: bool = dataclasses.field(default=True, compare=False)
    raised: str | None = dataclasses.field(default=None, compare=False)

    @property
    def changes(self) -> str:
        """The parameter whose object it changes, or nothing if it is a call."""
        return self.method.partition("{")[2].partition("}")[0]


@dataclass(frozen=True)
class Recipe:
    """The plan of an instance of a spec's class: `__init__`, and then more calls."""

    cls: str
    steps: tuple[Step, ...]


@dataclass(frozen=True, eq=False)
class Snapshot:
    """The plan of an example's value that no constructor call makes, such as a ring. It has no parts."""

    value: Any


class Parts(NamedTuple):
    """A container taken apart. `rebuild` raises if the items do not fit."""

    items: list[Any]
    rebuild: Callable[[list[Any]], Any]
    resizable: bool = True


def is_scalar(value: Any) -> bool:
    """Whether a value has no parts and never changes."""
    return type(value) in SCALARS or isinstance(value, enum.Enum)


def array_kind(value: Any) -> str | None:
    """`ndarray`, `Series`, `DataFrame` or None. It does not import NumPy or pandas."""
    kind = type(value)
    known = kind.__name__ in ("ndarray", "Series", "DataFrame")
    return kind.__name__ if known and kind.__module__.partition(".")[0] in ("numpy", "pandas") else None


def parts_of(value: Any) -> Parts | None:
    """The parts of a container, or None for anything else."""
    kind = type(value)
    if kind in SCALARS or kind is Snapshot:
        return None
    if kind in (list, tuple):
        return Parts(list(value), kind)
    if kind in (set, frozenset):
        return Parts(sorted(value, key=repr), kind)
    if kind in (dict, OrderedDict, Counter):
        return Parts(list(value.items()), lambda items: kind(dict(items)))
    if kind is defaultdict:
        return Parts(list(value.items()), lambda items: defaultdict(value.default_factory, items))
    if kind is deque:
        return Parts(list(value), lambda items: deque(items, value.maxlen))
    if kind in BUFFERS and not value.closed:
        return Parts([value.getvalue()], lambda items: kind(*items), False)
    if kind is Stream:
        return Parts(list(value.items), lambda items: Stream(tuple(items), value.is_async))
    if kind is Recipe:
        return Parts(list(value.steps), lambda steps: Recipe(value.cls, tuple(steps)))
    if kind is Step:
        return _named_parts(value.arguments, lambda arguments: Step(value.method, arguments))
    if (record := record_of(kind)) and (arguments := record.arguments(value)):
        return _named_parts(arguments, record.plan)
    return _array_parts(value) if array_kind(value) else None


def items_of(value: Any) -> Sequence[Any] | None:
    """The `items` of `parts_of`, for a caller that only reads them. For most containers, it is quicker."""
    kind = type(value)
    if kind is list or kind is tuple:
        return value  # type: ignore[no-any-return]
    if kind in SCALARS:
        return None
    if kind not in (Snapshot, Stream, Recipe, Step) and (record := record_of(kind)):
        arguments = record.arguments(value)
        return list(arguments.values()) if arguments else None
    parts = parts_of(value)
    return parts.items if parts else None


def walk_plan(value: Any) -> Iterator[Any]:
    """A value and everything inside it. The walk ends even if the value contains itself."""
    pending = [iter([value])]
    walked: dict[int, Any] = {}
    while pending:
        for item in pending[-1]:
            yield item
            if type(item) in SCALARS or (walked and id(item) in walked):
                continue
            if (parts := parts_of(item)) is not None:
                if len(pending) > _CYCLE_DEPTH:
                    walked[id(item)] = item
                pending.append(iter(parts.items))
                break
        else:
            pending.pop()


def map_plan(value: Any, change: Callable[[Any], Any]) -> Any:
    """`value`, with `change` applied to everything in it that has no parts."""
    parts = parts_of(value)
    return parts.rebuild([map_plan(item, change) for item in parts.items]) if parts else change(value)


def map_case(case: Case, kind: type, change: Callable[[Any], Any]) -> Case:
    """`case`, with `change` applied to every scalar of one type in its arguments."""
    return {
        key: map_plan(case[key], lambda each: change(each) if type(each) is kind else each) for key in case
    }


def _named_parts(named: Case, build: Callable[[Case], Any]) -> Parts:
    return Parts(list(named.values()), lambda items: build(dict(zip(named, items, strict=True))), False)


def _array_parts(value: Any) -> Parts | None:
    """Take an array or a frame apart into rows. Whatever is rebuilt keeps the columns and dtypes."""
    kind = array_kind(value)
    if kind == "ndarray":
        if not value.ndim:
            return None
        numpy = __import__("numpy")

        def array(rows: list[Any]) -> Any:
            _check_cells(rows, value.tolist())
            return numpy.array(rows, dtype=value.dtype).reshape(len(rows), *value.shape[1:])

        return Parts(value.tolist(), array)
    pandas = __import__("pandas")
    frame = value.to_frame() if kind == "Series" else value
    labelled = not frame.index.equals(pandas.RangeIndex(len(frame)))
    columns = [frame.iloc[:, index].tolist() for index in range(frame.shape[1])]
    if labelled:
        columns.append(frame.index.tolist())
    before = list(zip(*columns, strict=True))

    def table(rows: list[Any]) -> Any:
        _check_cells(rows, before)
        if any(len(row) != len(columns) for row in rows):
            raise ValueError("a row has the wrong length")
        cells = {
            i: pandas.Series([row[i] for row in rows], dtype=dtype) for i, dtype in enumerate(frame.dtypes)
        }
        built = pandas.DataFrame(cells).set_axis(frame.columns, axis=1)
        if labelled:
            labels = [row[-1] for row in rows]
            built.index = pandas.Index(labels, dtype=frame.index.dtype, name=frame.index.name)
            if frame.index.is_unique and not built.index.is_unique:
                raise ValueError("a label is repeated")
        return built.iloc[:, 0].rename(value.name) if kind == "Series" else built

    return Parts(before, table)


def _check_cells(rows: list[Any], before: list[Any]) -> None:
    known = [cell for cell in walk_plan(before) if not parts_of(cell)]
    limit = max(
        [_LARGEST_CELL, *(abs(cell) for cell in known if type(cell) in (int, float) and cell == cell)]
    )
    kinds = set(map(type, known))
    for cell in walk_plan(rows):
        if type(cell) in (int, float) and abs(cell) > limit:
            raise ValueError("a number is too large")
        if known and not parts_of(cell) and type(cell) not in kinds:
            raise ValueError("a cell has a new type")
