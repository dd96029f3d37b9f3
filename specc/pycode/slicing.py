"""Which top-level statements some names depend on."""

import ast
from collections.abc import Iterable

from specc.spec.names import Definition


def statements_behind(names: Iterable[str], statements: Iterable[ast.stmt]) -> list[ast.stmt]:
    """Those that bind the names, those that do more than bind names, and all that these name in turn."""
    wanted, left = set(names), list(statements)
    behind: list[ast.stmt] = []
    while found := [each for each in left if (bound := _bound(each)) is None or bound & wanted]:
        for statement in found:
            left.remove(statement)
            wanted |= names_in(statement)
        behind += found
    return behind


def names_in(tree: ast.AST) -> set[str]:
    """With the original names of what it imports."""
    named = (node for node in ast.walk(tree) if isinstance(node, ast.Name | ast.alias))
    return {node.id if isinstance(node, ast.Name) else node.name for node in named}


def _bound(statement: ast.stmt) -> set[str] | None:
    """None if it may do more than that."""
    if isinstance(statement, ast.Import | ast.ImportFrom):
        return {(each.asname or each.name).partition(".")[0] for each in statement.names}
    if isinstance(statement, Definition):
        is_registered = statement.decorator_list and not isinstance(statement, ast.ClassDef)
        return None if is_registered else {statement.name}
    if isinstance(statement, ast.Assign | ast.AnnAssign):
        targets = statement.targets if isinstance(statement, ast.Assign) else [statement.target]
        names = [each.id for each in targets if isinstance(each, ast.Name)]
        return set(names) if len(names) == len(targets) else None
    return None
