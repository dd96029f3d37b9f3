"""Writes values and calls as Python that can be pasted."""

import cmath
import datetime
import enum
import functools
import inspect
import keyword
import math
import re
from collections import Counter, OrderedDict, defaultdict, deque
from collections.abc import Callable, Mapping
from decimal import Decimal
from typing import Any
from zoneinfo import ZoneInfo

from specc.contracts.values.compare import Approx, state_of
from specc.contracts.values.copying import DRAIN_CAP, ReplayIterator
from specc.contracts.values.imports import imported_name
from specc.contracts.values.long_values import (
    DECIMAL_BITS,
    LONGEST_IN_FULL,
    are_plain_numbers,
    long_statements,
    long_value,
)
from specc.contracts.values.plans import BUFFERS, Case, Recipe, Snapshot, Step, Stream, array_kind, is_scalar
from specc.contracts.values.records import Record, generic_class, given_arguments, record_of
from specc.contracts.values.statements import StatementWriter

Speller = Callable[[type], str | None]
"""How the spec's own namespace names a class, if it does."""
COLLABORATOR_PREFIX = "the_"
"""It starts the variable of an object that a sequence of calls changes between them."""
_SIZED_TYPES = frozenset({str, bytes, list, tuple, dict, set, frozenset})
_WRITTEN_BY_REPR = frozenset({datetime.date, datetime.datetime, datetime.timedelta, Decimal, ZoneInfo})
"""The commonest objects in inputs, which need none of the tests for other objects."""
_UNSTABLE_TEXT = re.compile(r" at 0x[0-9a-fA-F]+|_specc_\d+\.")
_EXTENDED = (int, float, str, bytes, list, tuple, dict)
"""The `repr` of a subclass of one of these does not show its class."""


def call_shape(signature: inspect.Signature, case: Case) -> tuple[list[Any], dict[str, Any]]:
    """The arguments of a call: by position up to the first parameter that is left out, then by name."""
    positional: list[Any] = []
    named: dict[str, Any] = {}
    by_name = False
    for name, parameter in signature.parameters.items():
        kind = parameter.kind
        if name not in case:
            rest = list(signature.parameters.values())[len(positional) + 1 :]
            later = {each.kind for each in rest if each.name in case}
            later_need_position = later & {parameter.POSITIONAL_ONLY, parameter.VAR_POSITIONAL}
            if kind <= parameter.POSITIONAL_OR_KEYWORD and later_need_position:
                positional.append(parameter.default)
            else:
                by_name = True
        elif kind is parameter.VAR_POSITIONAL:
            positional += case[name]
        elif kind is parameter.VAR_KEYWORD:
            named |= case[name]
        elif by_name or kind is parameter.KEYWORD_ONLY:
            named[name] = case[name]
        else:
            positional.append(case[name])
    return positional, named


class _Variable(str):
    """A name that is written in place of a value."""


class ValuePrinter:
    """Writes values. An instance that takes several calls to make adds them to `lines`.

    Without `methods` it writes plans as they are stored, for `Session.stored_case` to read.
    """

    def __init__(self, spell: Speller, methods: Mapping[str, Any] | None = None) -> None:
        self.spell = spell
        self.methods = methods
        self.lines: list[str] = []
        self.taken: set[str] = set()
        self._variables: dict[str, int] = defaultdict(int)
        self._enclosing: dict[int, Any] = {}
        """The objects that are being written, by id. A cyclic result is shown with `...` for them."""
        self._has_met_cycle = False

    def value(self, value: Any) -> str:
        kind = type(value)
        if kind is int:
            return repr(value) if value.bit_length() < DECIMAL_BITS else hex(value)
        if kind is float:
            return repr(value) if math.isfinite(value) else f"float('{value}')"
        if kind in _SIZED_TYPES and len(value) > LONGEST_IN_FULL and (text := long_value(value, self.value)):
            return text
        if kind in (str, bool, bytes, bytearray) or value is None:
            return repr(value)
        if kind is complex and not cmath.isfinite(value):
            return f"complex({self.value(value.real)}, {self.value(value.imag)})"
        if kind is list:
            return repr(value) if are_plain_numbers(value) else f"[{self.items(value)}]"
        if kind is tuple:
            return f"({self.items(value)},)" if len(value) == 1 else f"({self.items(value)})"
        if kind is dict:
            entries = (f"{self.value(key)}: {self.value(item)}" for key, item in value.items())
            return "{" + ", ".join(entries) + "}"
        if kind is set or kind is frozenset:
            if not value:
                return f"{kind.__name__}()"
            text = "{" + ", ".join(sorted(map(self.value, value))) + "}"
            return text if kind is set else f"frozenset({text})"
        if kind in _WRITTEN_BY_REPR:
            return self._from_repr(value)
        if is_scalar(value):
            return self._object(value)
        if id(value) in self._enclosing:
            self._has_met_cycle = True
            return "..."
        self._enclosing[id(value)] = value
        text = self._plan(value) or self._array(value) or self._object(value)
        if not self._has_met_cycle:  # In a cyclic value, writing every path could take exponential time.
            del self._enclosing[id(value)]
        return text

    def items(self, values: Any) -> str:
        """Expressions with commas between them."""
        return ", ".join(map(self.value, values))

    def arguments(self, signature: inspect.Signature, case: Case) -> str:
        """Write the arguments of a call, without its brackets."""
        return self._argument_list(*call_shape(signature, case))

    def _argument_list(self, positional: list[Any], named: dict[str, Any]) -> str:
        texts = [self.value(item) for item in positional]
        for key, item in named.items():
            is_name = key.isidentifier() and not keyword.iskeyword(key)  # An alias may be any text.
            texts.append(f"{key}={self.value(item)}" if is_name else f"**{self.value({key: item})}")
        return ", ".join(texts)

    def instance(self, recipe: Recipe, *, named: bool = False) -> str:
        """Write the calls that make an instance, and return its name."""
        assert self.methods is not None
        first = self.methods[f"{recipe.cls}.__init__"]
        collaborators = {step.changes: "" for step in recipe.steps if step.changes and step.ran}
        start = self._with_variables(recipe.steps[0].arguments, collaborators)
        made = f"{recipe.cls}({self.arguments(first.signature, start)})"
        if len(recipe.steps) == 1 and not named:
            return made
        name = self.new_variable(recipe.cls)
        self.lines.append(f"{name} = {made}")
        start_of_calls = len(self.lines)
        for step in (step for step in recipe.steps[1:] if step.ran):
            if step.changes:
                values = {key: self.value(plan) for key, plan in step.arguments.items()}
                line = step.method.format(**collaborators, **values)
            else:
                arguments = self._with_variables(step.arguments, collaborators)
                line = self.methods[f"{recipe.cls}.{step.method}"].written(self, arguments, name)
            if step.raised:
                self.lines.append(f"try:\n    {line}\nexcept {step.raised}:\n    pass")
            else:
                self.lines.append(line)
        self.lines[start_of_calls:] = long_statements(self.lines[start_of_calls:])
        return name

    def _with_variables(self, arguments: Case, collaborators: dict[str, str]) -> Case:
        """Assign each argument that is among `collaborators` to a variable, and note its name there."""
        arguments = dict(arguments)
        for key in (key for key in collaborators if key in arguments):
            value = self.value(arguments[key])
            self._variables[key] += 1
            number = self._variables[key]
            collaborators[key] = COLLABORATOR_PREFIX + (f"{key}{number}" if number > 1 else key)
            self.lines.append(f"{collaborators[key]} = {value}")
            arguments[key] = _Variable(collaborators[key])
        return arguments

    def new_variable(self, class_name: str) -> str:
        """A name for an instance of that class, which no other line uses."""
        stem = re.sub(r"(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])", "_", class_name).lower()
        name = f"my_{stem}" + (str(len(self.taken) + 1) if self.taken else "")
        self.taken.add(name)
        return name

    def _plan(self, value: Any) -> str | None:
        match value:
            case ReplayIterator():
                more = ", ..." if len(value.seen) >= DRAIN_CAP else ""
                return f"iter([{self.items(value.seen)}{more}])"
            case Stream(items, is_async) if self.methods is None:
                return f"Stream({self.value(items)}, True)" if is_async else f"Stream({self.value(items)})"
            case Stream(items, is_async=True):
                return f"(await __import__('asyncio').sleep(0, item) for item in [{self.items(items)}])"
            case Stream(items):
                return f"iter({self.value(list(items))})"
            case Recipe(cls, steps) if self.methods is None:
                return f"Recipe({cls!r}, {self.value(steps)})"
            case Recipe():
                return self.instance(value)
            case Step(method, arguments):
                return f"Step({method!r}, {self.value(arguments)})"
            case _Variable():
                return str(value)
            case functools.partial(func=function, args=args, keywords=named):
                keywords = f", **{self.value(named)}" if named else ""
                return f"__import__('functools').partial({self.items([function, *args])}{keywords})"
            case Snapshot(kept) if self.methods is None:  # This tells inputs apart, and is not read back.
                printer = ValuePrinter(self.spell, {})
                return f"<{StatementWriter(printer).write(kept)} after {printer.lines}>"
            case Snapshot(kept):
                return StatementWriter(self).write(kept)
            case Approx():
                return f"approx({self.value(value.expected)})"
        return None

    def _array(self, value: Any) -> str | None:
        kind = array_kind(value)
        if kind == "ndarray":
            module = self.name(type(value)).rpartition(".")[0] or "__import__('numpy')"
            reshape = f".reshape({value.shape})" if not value.size and value.ndim > 1 else ""
            return f"{module}.array({self.value(value.tolist())}, dtype={str(value.dtype)!r}){reshape}"
        if kind is None:
            return None
        labels = value.index.tolist()
        index = "" if labels == list(range(len(labels))) else f", index={self.value(labels)}"
        if kind == "Series":
            name = "" if value.name is None else f", name={self.value(value.name)}"
            listed = f"{self.value(value.tolist())}{index}{name}"
            return f"{self.name(type(value))}({listed}, dtype={str(value.dtype)!r})"
        cells = {label: column.tolist() for label, column in value.items()}
        dtypes = {label: str(dtype) for label, dtype in value.dtypes.items()}
        inferred = {label: str(dtype) for label, dtype in type(value)(cells).dtypes.items()}
        cast = "" if dtypes == inferred else f".astype({self.value(dtypes)})"
        return f"{self.name(type(value))}({self.value(cells)}{index}){cast}"

    def _object(self, value: Any) -> str:
        kind: Any = type(value)
        if isinstance(value, type):
            return self.name(value)
        if isinstance(value, enum.Enum):
            named = value.name in kind.__members__
            return f"{self.name(kind)}.{value.name}" if named else f"{self.name(kind)}({value.value!r})"
        if inspect.isroutine(value):
            return str(getattr(value, "__specc_source__", value.__qualname__))
        if kind.__module__ == "numpy" and hasattr(value, "item"):
            return self.value(value.item())
        if kind.__name__ in ("NAType", "NaTType"):
            return "None"
        if kind in (OrderedDict, Counter, defaultdict):
            factory = f"{self.value(value.default_factory)}, " if kind is defaultdict else ""
            return f"{self.name(kind)}({factory}{self.value(dict(value))})"
        if kind in BUFFERS and not value.closed:
            return f"{self.name(kind)}({value.getvalue()!r})"
        if kind is memoryview:
            return f"memoryview({bytes(value) if value.readonly else bytearray(value)!r})"
        if kind is datetime.timezone:
            return repr(value).replace("datetime.", "__import__('datetime').")
        if kind is deque:
            limit = "" if value.maxlen is None else f", {value.maxlen}"
            return f"{self.name(kind)}([{self.items(value)}]{limit})"
        if kind is re.Pattern:
            flags = int(value.flags & ~re.UNICODE)
            arguments = self.items([value.pattern, flags] if flags else [value.pattern])
            return f"__import__('re').compile({arguments})"
        if (record := record_of(kind)) and (call := self._construction(record, value)):
            return call
        if kind.__base__ in _EXTENDED and kind.__repr__ is kind.__base__.__repr__:
            plain = str.__str__(value) if kind.__base__ is str else kind.__base__(value)
            return f"{self.name(kind)}({self.value(plain)})"
        if kind.__repr__ is object.__repr__:
            state = state_of(value)
            return f"<{kind.__name__}{f' {self.value(state)}' if state else ''}>"
        return self._from_repr(value)

    def _from_repr(self, value: Any) -> str:
        """Its `repr`, with its class and any time zone named in a way that can be pasted."""
        kind, text = type(value), scrubbed(repr(value))
        head, bracket, rest = text.partition("(")
        if not bracket or head.rpartition(".")[2] != kind.__name__:
            return text
        if (zone := getattr(value, "tzinfo", None)) is not None and kind.__module__ == "datetime":
            rest = rest.replace(repr(zone), self.value(zone))
        return f"{self.name(kind)}({rest}"

    def _construction(self, record: Record, value: Any) -> str | None:
        arguments = record.arguments(value)
        if arguments is None or not record.is_rebuilt_by_arguments(value):
            return None
        if self.methods is None and given_arguments(value) is not None:
            return f"Constructed({self.name(record.kind)}, {self.value(arguments)})"
        return f"{self.name(record.kind)}({self._argument_list(*record.call(arguments))})"

    def name(self, kind: type) -> str:
        """A class, in a way that works where the spec's `types` are in scope."""
        if kind.__module__ == "builtins":
            return kind.__qualname__
        if (generic := generic_class(kind)) is not kind:
            arguments = vars(kind)["__pydantic_generic_metadata__"]["args"]
            names = [self.name(each) if isinstance(each, type) else scrubbed(str(each)) for each in arguments]
            return f"{self.name(generic)}[{', '.join(names)}]"
        if kind.__module__.startswith(("_specc_", "_scope_")):
            return self.spell(kind) or kind.__qualname__
        return self.spell(kind) or imported_name(
            "io" if kind in BUFFERS else kind.__module__, kind.__qualname__
        )


def scrubbed(text: str) -> str:
    """Remove the addresses and private package names that change from run to run."""
    return _UNSTABLE_TEXT.sub("", text)


def brief(text: str, limit: int = 200) -> str:
    """Cut text so that it fits in a message."""
    return text if len(text) <= limit else f"{text[: limit - 3]}..."
