"""The `if __name__ == "__main__":` block of a module, and the code that is there only for that block."""

import ast
from collections.abc import Collection, Iterator

from specc.pycode.nodes import Def, names_in, parameters
from specc.pycode.scopes import global_uses

_GUARDS = ("__name__ == '__main__'", "'__main__' == __name__")
_MAY_RUN_CODE = ast.Call | ast.comprehension | ast.Starred | ast.Compare | ast.NamedExpr | ast.Lambda

Part = ast.stmt | ast.alias
"""A top-level statement, or one name of a top-level import."""


def is_main_block(stmt: ast.stmt) -> bool:
    return isinstance(stmt, ast.If) and ast.unparse(stmt.test) in _GUARDS


def on_import(tree: ast.Module) -> list[ast.stmt]:
    """The top-level statements that run when the module is imported."""
    body = []
    for stmt in tree.body:
        body += stmt.orelse if isinstance(stmt, ast.If) and is_main_block(stmt) else [stmt]
    return body


def only_for_main(tree: ast.Module, public: Collection[str]) -> set[Part]:
    """The imports, functions and constants that the block needs, and that neither `public` nor the rest does.

    Importing the module binds their names and does nothing else with them.
    """
    blocks = [stmt for stmt in tree.body if isinstance(stmt, ast.If) and is_main_block(stmt)]
    if not blocks:
        return set()
    body = on_import(tree)
    passive = {part: name for stmt in body for part, name in _passive_parts(stmt)}
    for_main = _reached(_mentions(*(stmt for block in blocks for stmt in block.body)), passive)
    others = [
        stmt for stmt in body if stmt not in for_main and not isinstance(stmt, ast.Import | ast.ImportFrom)
    ]
    needed = {*public, *_mentions(*others)}
    # An operator on one of the module's own values may call its code, and hand that code the other operand.
    own = {use.name for use in global_uses(tree) if use.binds and not isinstance(use.node, ast.alias)}
    for expression in (each for part in for_main for each in _evaluated(part)):
        if names_in(expression) & own and not isinstance(expression, ast.Name):
            needed |= names_in(expression)
    return for_main - _reached(needed, passive)


def _passive_parts(stmt: ast.stmt) -> Iterator[tuple[Part, str]]:
    """Each part of a statement that only binds a name, with that name."""
    match stmt:
        case ast.Import(aliases) | ast.ImportFrom(names=aliases):
            yield from ((alias, (alias.asname or alias.name).partition(".")[0]) for alias in aliases)
        case (
            ast.FunctionDef(name, decorator_list=[])
            | ast.AsyncFunctionDef(name, decorator_list=[])
            | ast.Assign([ast.Name(name)])
            | ast.AnnAssign(ast.Name(name))
        ):
            nodes = (node for expression in _evaluated(stmt) for node in ast.walk(expression))
            # Python uses a name such as `__getattr__` with no mention of it.
            if not name.startswith("__") and not any(isinstance(node, _MAY_RUN_CODE) for node in nodes):
                yield stmt, name


def _evaluated(part: Part) -> list[ast.expr]:
    """The expressions of a function's header or of an assignment, which run on import."""
    found: list[ast.expr | None] = []
    if isinstance(part, Def):
        found += [*part.args.defaults, *part.args.kw_defaults, part.returns]
        found += [parameter.annotation for parameter in parameters(part.args)]
    elif isinstance(part, ast.Assign):
        found += [part.value]
    elif isinstance(part, ast.AnnAssign):
        found += [part.annotation, part.value]
    return [expression for expression in found if expression]


def _mentions(*statements: ast.stmt) -> set[str]:
    return {use.name for stmt in statements for use in global_uses(stmt)}


def _reached(names: set[str], passive: dict[Part, str]) -> set[Part]:
    """The parts that bind those names, and the parts that they need in turn."""
    reached: set[Part] = set()
    while more := {part for part, name in passive.items() if name in names} - reached:
        reached |= more
        names = names | _mentions(*(part for part in more if isinstance(part, ast.stmt)))
    return reached
