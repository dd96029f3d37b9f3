"""A candidate module, parsed, with the means to point at a place in it."""

import ast
import io
import sys
import tokenize
from dataclasses import dataclass
from functools import cached_property

from specc.findings import Finding
from specc.pycode.main_block import Part, on_import, only_for_main
from specc.pycode.nodes import Def, Placed, is_filler
from specc.pycode.parsing import TooDeep, parse, parse_valid
from specc.pycode.scopes import bindings
from specc.pycode.slicing import Dependencies
from specc.pycode.source import unix_text
from specc.spec.model import Spec


class Unreadable(Exception):
    """The source is not Python that can be checked."""

    def __init__(self, rule: str, message: str, help: str, line: int = 1, column: int = 1) -> None:
        super().__init__(message)
        self.finding = Finding("static", rule, message, line=line, column=column, help=help)


@dataclass(frozen=True)
class ParsedModule:
    """A module and the spec that it claims to meet."""

    spec: Spec
    source: str
    tree: ast.Module

    @cached_property
    def body(self) -> list[ast.stmt]:
        """The statements that run on import: all but those under `if __name__ == "__main__":`."""
        return on_import(self.tree)

    @cached_property
    def types(self) -> list[ast.stmt]:
        """The statements of the spec's `types`."""
        return parse(self.spec.types.text).body

    @cached_property
    def copied(self) -> list[ast.stmt]:
        """The statements of `body` that the spec's author wrote in `types`."""
        theirs = list(self.types)
        copied = []
        for stmt in self.body:
            if twin := next((other for other in theirs if same_code(stmt, other)), None):
                theirs.remove(twin)
                copied.append(stmt)
        return copied

    @cached_property
    def for_main(self) -> set[Part]:
        """The imported names, functions and constants that only the `__main__` block uses."""
        declared = [*(unit.name for unit in self.spec.units), *(name for name, _ in bindings(self.types))]
        return only_for_main(self.tree, declared)

    @cached_property
    def own(self) -> list[ast.stmt]:
        """The statements that the candidate answers for: `body`, less `copied` and `for_main`."""
        return [stmt for stmt in self.body if stmt not in self.copied and stmt not in self.for_main]

    @cached_property
    def replaced(self) -> list[Def]:
        """The functions with no code that a file keeps above the real ones."""
        functions = [stmt for stmt in self.own if isinstance(stmt, Def)]
        last = {function.name: function for function in functions}
        return [f for f in functions if f is not last[f.name] and all(map(is_filler, f.body))]

    def imported_by(self, node: ast.Import | ast.ImportFrom) -> list[ast.alias]:
        """The names of an import, less those that only the `__main__` block uses."""
        return [alias for alias in node.names if alias not in self.for_main]

    def reached_from(self, name: str) -> list[ast.stmt]:
        """The top-level statements that define or fill `name`, and those of the helpers that they name."""
        return self._dependencies.slice([name], stop=[unit.name for unit in self.spec.units]).statements

    def unit_at(self, line: int) -> str | None:
        """The unit on that line, or else the first unit that needs what is on it."""
        return next((name for name, lines in self._territories if line in lines), None)

    def column(self, node: Placed) -> int:
        """Where a node starts, in characters from 1."""
        line = self.source.split("\n")[node.lineno - 1]
        return len(line.encode()[: node.col_offset].decode(errors="ignore")) + 1

    def fault(self, node: Placed, rule: str, message: str, help: str) -> Finding:
        """A finding of the `static` check at `node`."""
        line, column = node.lineno, self.column(node)
        return Finding("static", rule, message, line=line, column=column, help=help, unit=self.unit_at(line))

    @cached_property
    def _dependencies(self) -> Dependencies:
        # A statement that only calls a unit, to try it out, is no part of that unit's code.
        return Dependencies(self.own, lambda statement: {*statement.binds, *statement.changes})

    @cached_property
    def _territories(self) -> list[tuple[str, range]]:
        names = [unit.name for unit in self.spec.units]
        direct = [(name, stmt) for name in names for stmt in self._dependencies.definers.get(name, ())]
        indirect = [(name, stmt) for name in names for stmt in self.reached_from(name)]
        return [(name, lines_of(stmt)) for name, stmt in direct + indirect]


def read(spec: Spec, source: str, python: str | None = None) -> ParsedModule:
    """Parse `source` for that version of Python (by default the running one), or raise `Unreadable`."""
    source = unix_text(source)
    try:
        tree = parse_valid(source, python)
        stored = source.encode()
        encoding, _ = tokenize.detect_encoding(io.BytesIO(stored).readline)
        if stored.decode(encoding, errors="replace") != source:
            message = f"the coding comment makes Python read other text than this ({encoding})"
            raise Unreadable("syntax", message, "remove the comment")
    except TooDeep as error:
        raise Unreadable("too-complex", error.msg, "split it into shorter statements") from None
    except SyntaxError as error:
        line, column = error.lineno or 1, max(error.offset or 1, 1)
        raise Unreadable("syntax", f"syntax error: {error.msg}", _syntax_help(python), line, column) from None
    except (ValueError, LookupError):
        raise Unreadable("syntax", "the code is not valid UTF-8 text", "save it as UTF-8") from None
    return ParsedModule(spec, source, tree)


def _syntax_help(target: str | None) -> str:
    """specc can read only the syntax of the Python that it runs on, even if the project allows newer."""
    own = f"3.{sys.version_info.minor}"
    if target and int(target.partition(".")[2]) > sys.version_info.minor:
        cause = f"specc runs on Python {own} and cannot read newer syntax"
        return f"{cause}, so write valid Python {own}, or install specc for Python {target}"
    return f"write valid Python {target or ''}".strip()


def same_code(left: object, right: object) -> bool:
    """Whether two trees are equal but for positions and docstrings, which a formatter changes."""
    if isinstance(left, list) and isinstance(right, list):
        left, right = ([item for item in items if not is_filler(item)] for items in (left, right))
        return len(left) == len(right) and all(map(same_code, left, right))
    if type(left) is not type(right):
        return False
    if isinstance(left, ast.AST):
        fields = (name for name in left._fields if name != "kind")
        return all(same_code(getattr(left, name, None), getattr(right, name, None)) for name in fields)
    return left == right


def lines_of(stmt: ast.stmt) -> range:
    """The lines of a statement, with its decorators."""
    decorators = stmt.decorator_list if isinstance(stmt, Def | ast.ClassDef) else []
    return range((decorators[0] if decorators else stmt).lineno, (stmt.end_lineno or stmt.lineno) + 1)
