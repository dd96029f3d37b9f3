"""One spelling for each syntax tree, on every Python. Stored hashes depend on it, so it must not change."""

import ast
import itertools

from specc.pycode.parsing import parse

_NOT_MEANING = ("ctx", "kind", "type_comment", "type_ignores")


def canonical(text: str) -> str:
    """Python's syntax tree as text, whatever its quoting, spacing and comments. Raises `SyntaxError`."""
    written = []
    pending: list[object] = [parse(text).body]
    while pending:
        item = pending.pop()
        if isinstance(item, ast.Constant):
            # `ascii`, since `repr` depends on the version of Unicode; `hex`, since decimal has a size limit.
            written.append(f"Constant({hex(item.value) if type(item.value) is int else ascii(item.value)})")
        elif isinstance(item, ast.AST):
            written.append(f"{type(item).__name__}(")
            pending.append(")")
            for name, value in sorted(ast.iter_fields(item), reverse=True):
                if isinstance(item, ast.JoinedStr):
                    value = _joined(value)
                if name not in _NOT_MEANING and value is not None and value != []:
                    pending += [value, f"{name}="]
        elif isinstance(item, list):
            written.append("[")
            pending += ["]", *reversed(item)]
        else:
            written.append(str(item))
    return " ".join(written)


def _joined(parts: list[ast.expr]) -> list[ast.expr]:
    """The parts of an f-string. Some versions of Python leave its literal text in pieces, or empty."""
    joined: list[ast.expr] = []
    for literal, run in itertools.groupby(parts, lambda part: isinstance(part, ast.Constant)):
        if not literal:
            joined += run
        elif text := "".join(vars(part)["value"] for part in run):
            joined.append(ast.Constant(text))
    return joined
