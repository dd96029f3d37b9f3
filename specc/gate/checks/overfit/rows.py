"""A function as rows of guard and answer, whether it is written with `if`, `match`, tables or helpers."""

import ast
import copy
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from typing import Any

from specc.gate.checks.overfit.bindings import (
    OPAQUE,
    Names,
    apply_method_call,
    assign,
    bind,
    changed_elsewhere,
    expand,
    forget,
    name_of,
    trusted_names,
)
from specc.gate.checks.overfit.constant_folding import UNKNOWN, fold, literal
from specc.gate.checks.overfit.desugaring import as_conditional, as_ifs, with_positions_listed
from specc.gate.checks.overfit.example_calls import RAISES, defaults
from specc.gate.checks.overfit.guards import ALWAYS, MAX_ROWS, Guard, both, entries, equalities, guards
from specc.gate.checks.static.candidate import ParsedModule
from specc.pycode.nodes import Def, names_in

_MAX_STEPS = 20_000


class TooManyPaths(Exception):
    """The function has more paths than are worth following."""


@dataclass(frozen=True)
class Row:
    """One way for a function to end."""

    guard: Guard
    answer: ast.expr
    line: int
    table: int = 0
    """The line of the table that holds the row, or 0 for a branch of the code."""


def rows_of(candidate: ParsedModule, function: Def, owner: ast.ClassDef | None, given: set[str]) -> list[Row]:
    """The rows of `function` in order, as expressions over the parameters in `given`."""
    collector = _RowCollector({unit.name for unit in candidate.spec.units}, changed_elsewhere(candidate.tree))
    collector.block(candidate.own, collector.module, [ALWAYS], [])
    if owner:
        collector.enter(owner)
    return collector.call(function, {name: ast.Name(name) for name in given})


class _RowCollector:
    def __init__(self, units: set[str], unsafe: set[str]) -> None:
        self.units = units
        self.unsafe = unsafe
        self.module: Names = {}
        self.helpers: dict[str, Def] = {}
        self.active: list[Def] = []
        self.steps = 0

    def enter(self, owner: ast.ClassDef) -> None:
        """Learn the methods of a class, and the tables in its body and its `__init__`."""
        members = dict(self.module)
        self.block([stmt for stmt in owner.body if not isinstance(stmt, Def)], members, [ALWAYS], [])
        methods = {stmt.name: stmt for stmt in owner.body if isinstance(stmt, Def)}
        if "__init__" in methods:
            self.block(methods["__init__"].body, members, [ALWAYS], [])
        for prefix in ("self", "cls", owner.name):
            self.helpers |= {f"{prefix}.{name}": method for name, method in methods.items()}
            for name, value in members.items():
                if value is not self.module.get(name) and entries(value) and not isinstance(fold(value), str):
                    self.module[f"{prefix}.{name.removeprefix('self.')}"] = value

    def call(self, function: Def, arguments: Names, outer: Names | None = None) -> list[Row]:
        names = dict(outer or self.module)
        names |= {name: expand(value, self.module) for name, value in defaults(function.args).items()}
        rows: list[Row] = []
        self.active.append(function)
        self.block(function.body, names | arguments, [ALWAYS], rows)
        self.active.pop()
        return rows

    def block(self, body: Sequence[ast.stmt], names: Names, path: list[Guard], rows: list[Row]) -> bool:
        """Add the rows of some statements, and say whether control can reach their end."""
        for stmt in body:
            self._step()
            match stmt:
                case ast.Return(value=value) | ast.Expr(value=ast.YieldFrom(value=value)):
                    answer = self._expand(value or literal(None, stmt), trusted_names(names, self.unsafe))
                    found = self._split(answer, stmt.lineno, names)
                    rows += [each for row in found for each in _guarded(path, [row])]
                    return False
                case ast.Raise():
                    rows += [Row(guard, literal(RAISES, stmt), stmt.lineno) for guard in path]
                    return False
                case ast.If():
                    if not (path := self._branch(stmt, names, path, rows)):
                        return False
                case ast.Match():
                    if not self.block(as_ifs(stmt), names, path, rows):
                        return False
                case ast.For(iter=source) if items := entries(table := self._expand(source, names)):
                    for item in items:
                        start = len(rows)
                        bind(stmt.target, literal(item, table), names)
                        self.block(stmt.body, names, path, rows)
                        rows[start:] = [replace(row, table=stmt.lineno) for row in rows[start:]]
                    self.block(stmt.orelse, names, path, rows)
                case ast.For() | ast.AsyncFor() | ast.While():
                    forget(stmt, names)
                    self.block([*stmt.body, *stmt.orelse], dict(names), both(path, guards(OPAQUE)), rows)
                case ast.Try() | ast.With():
                    self.block([*stmt.body, *getattr(stmt, "orelse", ())], names, path, rows)
                    for handler in getattr(stmt, "handlers", ()):
                        self.block(handler.body, dict(names), path, rows)
                case _:
                    self._record_effect(stmt, names)
        return True

    def _step(self) -> None:
        self.steps += 1
        if self.steps > _MAX_STEPS:
            raise TooManyPaths

    def _record_effect(self, stmt: ast.stmt, names: Names) -> None:
        match stmt:
            case ast.Assign(targets=[ast.Name(id=name)], value=ast.Lambda(args=arguments, body=body)):
                returned = ast.copy_location(ast.Return(body), stmt)
                self.helpers[name] = ast.FunctionDef(name, arguments, [returned], [])
            case (
                ast.Assign(targets=[target, *_], value=value)
                | ast.AnnAssign(target=target, value=ast.expr() as value)
            ):
                bind(target, self._expand(value, names), names)
            case ast.AugAssign(target=target, op=op, value=value):
                assign(target, ast.copy_location(ast.BinOp(target, op, value), stmt), names)
            case ast.Expr(value=ast.Call() as call):
                apply_method_call(call, names)
            case ast.FunctionDef(name=name) | ast.AsyncFunctionDef(name=name) if name not in self.units:
                self.helpers[name] = stmt

    def _branch(self, stmt: ast.If, names: Names, path: list[Guard], rows: list[Row]) -> list[Guard]:
        """Read both arms, and give the guards of whatever follows them."""
        test = self._expand(stmt.test, names)
        yes, no = dict(names), dict(names)
        otherwise = both(path, guards(test, holds=False))
        taken = both(path, guards(test))
        yes_continues = self.block(stmt.body, yes, taken, rows)
        no_continues = self.block(stmt.orelse, no, otherwise, rows)
        if not yes_continues:
            names.update(no)
            return otherwise if no_continues else []
        if not no_continues:
            names.update(yes)
            return taken
        for name in yes | no:
            if yes.get(name) is not no.get(name):
                choice = ast.IfExp(test, yes.get(name, OPAQUE), no.get(name, OPAQUE))
                bind(ast.Name(name), ast.copy_location(choice, stmt), names)
        return path

    def _expand(self, node: ast.expr, names: Names) -> ast.expr:
        """Like `expand`, but also inline a call of a helper that has a single, unconditional row."""
        return self._without_helper(expand(node, names), names)

    def _without_helper(self, node: ast.expr, names: Names) -> ast.expr:
        match self._inline(node, names):
            case [Row(guard=guard, answer=answer)] if guard == ALWAYS:
                return answer
        return node

    def _inline(self, node: ast.expr, names: Names) -> list[Row]:
        if not isinstance(node, ast.Call):
            return []
        helper = self.helpers.get(name_of(node.func))
        if helper is None or helper in self.active:
            return []
        wanted = [arg.arg for arg in (*helper.args.posonlyargs, *helper.args.args)]
        arguments = dict(zip([n for n in wanted if n not in ("self", "cls")], node.args, strict=False))
        arguments |= {keyword.arg: keyword.value for keyword in node.keywords if keyword.arg}
        if helper.args.vararg:
            arguments[helper.args.vararg.arg] = ast.Tuple(node.args[len(wanted) :])
        return self.call(helper, arguments, names)

    def _split(self, node: ast.expr, line: int, names: Names) -> list[Row]:
        """The rows of one expression."""
        self._step()

        def under(conditions: list[Guard], inner: ast.expr) -> list[Row]:
            return _guarded(conditions, self._split(inner, line, names))

        if fold(node) is not UNKNOWN:
            return [Row(ALWAYS, node, line)]
        match node := as_conditional(node):
            case ast.IfExp(test=test, body=body, orelse=orelse):
                return under(guards(test), body) + under(guards(test, holds=False), orelse)
            case ast.BoolOp(op=ast.Or(), values=[first, *rest]) if rest:
                found = [row for row in under([ALWAYS], first) if row.guard != ALWAYS or fold(row.answer)]
                return found + under([ALWAYS], ast.BoolOp(ast.Or(), rest) if len(rest) > 1 else rest[0])
            case ast.BoolOp() | ast.Compare() | ast.UnaryOp(op=ast.Not()):
                rows = [
                    Row(g, ast.Constant(holds), line) for holds in (True, False) for g in guards(node, holds)
                ]
                return sorted(rows, key=lambda row: not row.guard.keys)
            case ast.Call(func=ast.Attribute(value=table, attr="get" | "pop"), args=[key, *default]):
                if found := self._look_up(table, key, line, names):
                    return found + under([ALWAYS], default[0] if default else ast.Constant(None))
            case ast.Subscript(value=table, slice=key) if fold(key) is UNKNOWN:
                if not isinstance(key, ast.Slice) and (found := self._look_up(table, key, line, names)):
                    return found
        return self._inline(node, names) or self._wrapped(node, line, names) or [Row(ALWAYS, node, line)]

    def _look_up(self, table: ast.expr, key: ast.expr, line: int, names: Names) -> list[Row]:
        """The key may itself be chosen by literals, as the position of an argument in another list is."""
        choices = self._split(with_positions_listed(self._without_helper(key, names)), line, names)
        choices = [
            choice for choice in choices if fold(choice.answer) is not UNKNOWN or names_in(choice.answer)
        ]
        if not any(choice.guard.keys for choice in choices):
            choices = [Row(ALWAYS, key, line)]
        keys = [(choice, fold(choice.answer)) for choice in choices]
        rows = []
        for outer in self._split(table, line, names):
            place = getattr(outer.answer, "lineno", line)
            for index, item in _items(fold(outer.answer)):
                ways = [choice.guard for choice, value in keys if value == index]
                for choice in (choice for choice, value in keys if value is UNKNOWN):
                    ways += both([choice.guard], equalities(choice.answer, ast.Constant(index)))
                rows += _guarded(ways, [Row(outer.guard, literal(item, outer.answer), place, place)])
        return rows[:MAX_ROWS]

    def _wrapped(self, node: ast.expr, line: int, names: Names) -> list[Row]:
        """The rows of `list(X)`, `X.copy()`, `X[:]` and the like, if `X` has rows of literals."""
        match node:
            case ast.Call(func=ast.Attribute(value=inner), args=[]) | ast.Call(args=[*_, inner]):
                pass
            case ast.Call(func=ast.Subscript() as inner, args=[]):
                return self._split(inner, line, names)
            case ast.Subscript(value=inner) | ast.BinOp(left=inner) | ast.Await(value=inner):
                pass
            case _:
                return []
        rows = self._split(inner, line, names)
        rows = [replace(row, answer=_with_operand(node, row.answer)) for row in rows if len(rows) > 1]
        return rows if any(fold(row.answer) is not UNKNOWN for row in rows) else []


def _guarded(conditions: list[Guard], rows: list[Row]) -> list[Row]:
    """Each row under each of the conditions that it does not contradict."""
    pairs = ((row, guard.joined(row.guard)) for guard in conditions for row in rows)
    return list(islice((replace(row, guard=guard) for row, guard in pairs if guard), MAX_ROWS))


def _with_operand(node: ast.expr, new: ast.expr) -> ast.expr:
    copied = copy.copy(node)
    match copied:
        case ast.Await():
            return new
        case ast.Call(func=ast.Attribute(attr=method), args=[]):
            copied.func = ast.Attribute(new, method)
        case ast.Call(args=given):
            copied.args = [*given[:-1], new]
        case ast.Subscript():
            copied.value = new
        case ast.BinOp():
            copied.left = new
    return copied


def _items(table: Any) -> Iterable[tuple[Any, Any]]:
    if isinstance(table, dict):
        return table.items()
    return enumerate(table) if isinstance(table, list | tuple | str) else ()
