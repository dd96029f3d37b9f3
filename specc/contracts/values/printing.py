"""Values and calls as Python that can be pasted."""

import dataclasses
import enum
import inspect
import math
import re
from collections import Counter, OrderedDict, defaultdict, deque
from collections.abc import Callable, Mapping
from typing import Any

from specc.contracts.values.compare import Approx, state_of
from specc.contracts.values.copying import DRAIN_CAP, ReplayIterator
from specc.contracts.values.plans import BUFFERS, Case, Recipe, Step, Stream, array_kind, plain_fields

Speller = Callable[[type], str | None]
"""How the spec's own namespace names a class, if it does."""


def call_shape(signature: inspect.Signature, case: Case) -> tuple[list[Any], dict[str, Any]]:
    """The arguments of a call: by position up to the first parameter that is left out, then by name."""
    positional: list[Any] = []
    named: dict[str, Any] = {}
    by_name = False
    for name, parameter in signature.parameters.items():
        kind = parameter.kind
        if name not in case:
            later = [
                signature.parameters[key].kind
                for key in list(signature.parameters)[len(positional) + 1 :]
                if key in case
            ]
            if kind <= parameter.POSITIONAL_OR_KEYWORD and {
                parameter.POSITIONAL_ONLY,
                parameter.VAR_POSITIONAL,
            } & set(later):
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


class ValuePrinter:
    """Writes values. An instance that takes several calls to make adds them to `lines`.

    Without `methods` it writes plans as they are stored, for `Session.stored_case` to read.
    """

    def __init__(self, spell: Speller, methods: Mapping[str, Any] | None = None) -> None:
        self.spell = spell
        self.methods = methods
        self.lines: list[str] = []
        self.taken: set[str] = set()

    def value(self, value: Any) -> str:
        """One expression."""
        kind = type(value)
        if kind is int:
            return repr(value) if value.bit_length() < 10_000 else hex(value)
        if kind is float:
            return repr(value) if math.isfinite(value) else f"float('{value}')"
        if kind is str or kind is bool or value is None:
            return repr(value)
        if kind is list:
            return f"[{self.items(value)}]"
        if kind is tuple:
            return f"({self.items(value)}{',' * (len(value) == 1)})"
        if kind is dict:
            return (
                "{" + ", ".join(f"{self.value(key)}: {self.value(item)}" for key, item in value.items()) + "}"
            )
        if kind is set or kind is frozenset:
            text = "{" + ", ".join(sorted(map(self.value, value))) + "}"
            return f"{kind.__name__}()" if not value else text if kind is set else f"frozenset({text})"
        return self._plan(value) or self._array(value) or self._object(value)

    def items(self, values: Any) -> str:
        """Expressions with commas between them."""
        return ", ".join(map(self.value, values))

    def arguments(self, signature: inspect.Signature, case: Case) -> str:
        """What stands between the brackets of a call."""
        positional, named = call_shape(signature, case)
        return ", ".join(
            [*map(self.value, positional), *(f"{key}={self.value(item)}" for key, item in named.items())]
        )

    def instance(self, recipe: Recipe, *, named: bool = False) -> str:
        """Write the calls that make an instance, and return its name."""
        assert self.methods is not None
        first = self.methods[f"{recipe.cls}.__init__"]
        made = f"{recipe.cls}({self.arguments(first.signature, recipe.steps[0].arguments)})"
        if len(recipe.steps) == 1 and not named:
            return made
        stem = re.sub(r"(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])", "_", recipe.cls).lower()
        name = f"my_{stem}" + (str(len(self.taken) + 1) if self.taken else "")
        self.taken.add(name)
        self.lines.append(f"{name} = {made}")
        for step in (step for step in recipe.steps[1:] if step.ran):
            line = self.methods[f"{recipe.cls}.{step.method}"].written(self, step.arguments, name)
            self.lines += (
                ["try:", f"    {line}", f"except {step.raised}:", "    pass"] if step.raised else [line]
            )
        return name

    def _plan(self, value: Any) -> str | None:
        if isinstance(value, ReplayIterator):
            more = ", ..." * (len(value.seen) >= DRAIN_CAP)
            return f"iter([{self.items(value.seen)}{more}])"
        if isinstance(value, Stream):
            if self.methods is None:
                return f"Stream({self.value(value.items)}{', True' * value.is_async})"
            listed = f"[{self.items(value.items)}]"
            return (
                f"(await __import__('asyncio').sleep(0, item) for item in {listed})"
                if value.is_async
                else f"iter({listed})"
            )
        if isinstance(value, Recipe):
            return (
                self.instance(value)
                if self.methods is not None
                else f"Recipe({value.cls!r}, {self.value(value.steps)})"
            )
        if isinstance(value, Step):
            return f"Step({value.method!r}, {self.value(value.arguments)})"
        return f"approx({self.value(value.expected)})" if isinstance(value, Approx) else None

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
        if kind is deque:
            return (
                f"{self.name(kind)}([{self.items(value)}]{f', {value.maxlen}' * (value.maxlen is not None)})"
            )
        if dataclasses.is_dataclass(kind) or (isinstance(value, tuple) and hasattr(value, "_fields")):
            names = getattr(value, "_fields", None) or [
                item.name for item in dataclasses.fields(value) if item.init
            ]
            fields = ", ".join(f"{name}={self.value(getattr(value, name))}" for name in names)
            return f"{self.name(kind)}({fields})"
        if kept := plain_fields(value):
            return (
                f"{self.name(kind)}({', '.join(f'{name}={self.value(item)}' for name, item in kept.items())})"
            )
        if kind.__repr__ is object.__repr__:
            state = state_of(value)
            return f"<{kind.__name__}{f' {self.value(state)}' if state else ''}>"
        text = scrubbed(repr(value))
        head, bracket, rest = text.partition("(")
        if not bracket or head.rpartition(".")[2] != kind.__name__:
            return text
        if (zone := getattr(value, "tzinfo", None)) is not None and kind.__module__ == "datetime":
            rest = rest.replace("datetime.", "__import__('datetime').") if repr(zone) in rest else rest
        return f"{self.name(kind)}({rest}"

    def name(self, kind: type) -> str:
        """A class, in a way that works where the spec's `types` are in scope."""
        if kind.__module__ == "builtins":
            return kind.__qualname__
        if kind.__module__.startswith("_specc_"):
            return self.spell(kind) or kind.__qualname__
        package = "io" if kind in BUFFERS else kind.__module__.partition(".")[0]
        return self.spell(kind) or f"__import__({package!r}).{kind.__qualname__}"


def scrubbed(text: str) -> str:
    """Without the addresses and private package names that change from run to run."""
    return re.sub(r" at 0x[0-9a-fA-F]+|_specc_\d+\.", "", text)


def brief(text: str, limit: int = 200) -> str:
    """Short enough for a message."""
    return text if len(text) <= limit else f"{text[: limit - 3]}..."
