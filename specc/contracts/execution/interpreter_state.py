"""The state of the interpreter that conditions rely on, and that the candidate must leave as it found it."""

import ast
import decimal
import functools
import locale
import sys
import warnings
from collections.abc import Callable, Collection
from types import FunctionType
from typing import Any, NamedTuple

from specc.contracts.exceptions import CheckFailure, Violation

_DECIMAL_FIELDS = ("prec", "rounding", "Emin", "Emax", "capitals", "clamp")


class Setting(NamedTuple):
    """One piece of state, and what code should do in place of changing it."""

    name: str
    read: Callable[[], Any]
    write: Callable[[Any], object]
    help: str = "do without this change, or undo it before returning"


class InterpreterState:
    """Each call pays for each setting, so only those that the code can reach are watched."""

    def __init__(self, imported: Collection[str] = (), classes: Collection[type] = ()) -> None:
        self._settings = [_DECIMAL_CONTEXT] if imported or classes else []
        for name in sorted(set(imported) & sys.modules.keys()):
            self._settings += _MODULE_SETTINGS.get(name, ())
            members = vars(sys.modules[name]).items()
            names = [key for key, value in members if callable(value) or type(value) in (float, str)]
            self._settings.append(_members_setting(f"the module {name}", sys.modules[name], names))
        for cls in classes:
            if names := [key for key, value in vars(cls).items() if type(value) is FunctionType]:
                self._settings.append(_members_setting(f"the class {cls.__name__}", cls, [*names, "__eq__"]))

    def read(self) -> list[Any]:
        return [setting.read() for setting in self._settings]

    def restore(self, values: list[Any]) -> Setting | None:
        """Put back what `read` gave, and return a setting that had changed, if any had."""
        now = self.read()
        if now == values:
            return None
        changed = None
        for setting, value, present in zip(self._settings, values, now, strict=True):
            if present != value:
                setting.write(value)
                changed = changed or setting
        return changed


def left_changed(culprit: str, setting: Setting, clause: str | None = None) -> CheckFailure:
    message = f"{culprit} leaves {setting.name} changed, which affects all other code in the process"
    return Violation("global-state", message, clause).with_help(setting.help)


@functools.lru_cache(8)
def modules_imported_by(source: str) -> frozenset[str]:
    """The absolute imports, wherever they stand."""
    names: set[str] = set()
    if "import" not in source:
        return frozenset()
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.Import):
            names.update(alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and node.module and not node.level:
            names.add(node.module)
    return frozenset(names)


def _members_setting(name: str, owner: Any, keys: list[str]) -> Setting:
    """Private members are left out, since libraries fill some of their own on first use."""
    members, keys = vars(owner), [key for key in keys if not key.startswith("_") or key.endswith("__")]

    def write(values: list[Any]) -> None:
        for key, value in zip(keys, values, strict=True):
            if value is None and key in members:
                delattr(owner, key)
            elif members.get(key) is not value:
                setattr(owner, key, value)

    return Setting(name, lambda: list(map(members.get, keys)), write, "keep the value in a private name")


def _read_decimal_context() -> tuple[Any, ...]:
    """Its flags are left out, since all arithmetic sets them."""
    context = decimal.getcontext()
    fields = context.prec, context.rounding, context.Emin, context.Emax, context.capitals, context.clamp
    return fields, context.traps.copy()


def _write_decimal_context(value: tuple[Any, ...]) -> None:
    fields, traps = value
    context = decimal.Context(**dict(zip(_DECIMAL_FIELDS, fields, strict=True)))
    context.traps = traps
    decimal.setcontext(context)


_DECIMAL_CONTEXT = Setting(
    "the decimal context",
    _read_decimal_context,
    _write_decimal_context,
    "change it only inside `with decimal.localcontext() as context:`, or pass `rounding=` to `quantize`",
)
_MODULE_SETTINGS = {
    "sys": [
        Setting("the recursion limit", sys.getrecursionlimit, sys.setrecursionlimit),
        Setting("the limit on an int's digits", sys.get_int_max_str_digits, sys.set_int_max_str_digits),
    ],
    "locale": [
        Setting(
            "the locale",
            functools.partial(locale.setlocale, locale.LC_ALL),
            functools.partial(locale.setlocale, locale.LC_ALL),
        )
    ],
    "warnings": [
        Setting(
            "the filters of warnings",
            lambda: list(warnings.filters),
            lambda filters: setattr(warnings, "filters", filters),
            "change them only inside `with warnings.catch_warnings():`",
        )
    ],
}
"""The settings that code can change only if it imports a certain module."""
