"""Reads examples and conditions from plain Python: `assert`, `if ...: raise` and `with raises(...)`."""

import ast
import copy
import re
import textwrap
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import pairwise

from specc.draft.model import DraftClause, DraftUnit, Proposed
from specc.pycode.nodes import Def
from specc.pycode.parsing import parse
from specc.pycode.scopes import bindings, free_names, free_uses
from specc.spec.names import AMBIENT_MODULES
from specc.spec.rules import RESERVED
from specc.spec.syntax import parse_snippet
from specc.synth.blocks import blocks
from specc.synth.repair.edit_sites import body_of

# These limits bound the work on a runaway reply.
_MAX_REPLY_CHARS = 20_000
_MAX_DROPPED_LINES = 40
_MAX_INLINED_CHARS = 1000
_STATEMENT = re.compile(r"^(?>(?:@.*\n)*)(?!else|elif|except|finally)[^\W\d]", re.MULTILINE)


def statements_in_reply(reply: str, truncated: bool) -> list[ast.stmt]:
    """The statements that can be read in a reply, which may be cut off or mixed with prose."""
    if truncated or len(reply) > _MAX_REPLY_CHARS:  # half of `== 120` is still Python
        reply = reply[:_MAX_REPLY_CHARS].rpartition("\n")[0]
    found = list(blocks(reply.replace("\r\n", "\n")))
    fenced = [block for block in found if block.fenced]
    return [each for block in fenced or found for each in parsable_statements(textwrap.dedent(block.text))]


def parsable_statements(text: str) -> list[ast.stmt]:
    """A top-level statement that does not parse loses lines from its end until it does."""
    if (body := _parsed(text)) is not None:
        return body
    body = []
    cuts = [0, *(found.start() for found in _STATEMENT.finditer(text)), len(text)]
    for begin, end in pairwise(cuts):
        lines = text[begin:end].rstrip().split("\n")
        starts = ("\n".join(lines[:count]) for count in range(len(lines), 0, -1)[:_MAX_DROPPED_LINES])
        body += next(filter(None, (_parsed(re.sub(r":$", ": ...", start)) for start in starts)), [])
    return body


def examples_in(body: Sequence[ast.stmt], unit: str, guessed: bool = True) -> list[DraftClause]:
    """Each check is one example, unless it needs earlier statements: those run as one block."""
    found: list[DraftClause] = []
    block: list[ast.stmt] = []
    checks = 0

    def close() -> None:
        nonlocal checks
        if checks:
            found.append(DraftClause("examples", _text(block), guessed=guessed))
        block.clear()
        checks = 0

    for node in body:
        uses_block = not free_names(node).isdisjoint(dict(bindings(block)))
        match node:
            case ast.FunctionDef(name=name, body=inner) if name.startswith("test"):
                close()
                found += examples_in(inner, unit, guessed)
            case ast.Assert(test) | ast.Expr(ast.Compare() as test) if uses_block:
                block.append(ast.Expr(_as_bool(test)))
                checks += 1
            case ast.Assert(test) | ast.Expr(ast.Compare() as test):
                found.append(DraftClause("examples", ast.unparse(_as_bool(test)), guessed=guessed))
            case ast.With([ast.withitem(ast.Call(ast.Name("raises") | ast.Attribute(_, "raises"), [kind]))]):
                text = _text([*block, *node.body] if uses_block else node.body)
                found.append(DraftClause("examples", text, ast.unparse(kind), guessed))
            case ast.Assign() | ast.AnnAssign():
                if checks and not uses_block:
                    close()
                block.append(node)
            case ast.Expr(ast.Call(func)) if uses_block and ast.unparse(func) != "print":
                block.append(node)
    close()
    return [clause for clause in dict.fromkeys(found) if unit in free_names(parse(clause.text))]


def opening_guards(node: Def, guessed: bool) -> list[DraftClause]:
    """What the `assert` and `if ...: raise` statements at the start of a function say."""
    found = []
    for statement in body_of(node):
        if not (clause := _guard(statement, guessed)):
            break
        found.append(clause)
    return found


def proposals_in(body: Sequence[ast.stmt], unit: DraftUnit) -> list[Proposed]:
    """The conditions in `check`, those of each method in `check_METHOD`, and the laws in `law_...`."""
    body = _with_full_names(body)
    functions = {each.name: each for each in body if isinstance(each, Def)}
    found = []
    for method in unit.methods:
        if checker := functions.pop(f"check_{method.name}", None):
            clauses = conditions_in([checker], method)
            found += [(method, clause) for clause in clauses if clause.key == "postconditions"]
    rest = [each for each in body if not isinstance(each, Def) or each.name in functions]
    laws = [law for name, each in functions.items() if name.startswith("law") for law in _laws(each)]
    return [*((unit, clause) for clause in (*conditions_in(rest, unit), *laws)), *found]


def conditions_in(body: Sequence[ast.stmt], member: DraftUnit) -> list[DraftClause]:
    """From a function that checks one call: guards, then `result = ...`, then assertions."""
    checkers = [each for each in body if isinstance(each, Def) and each.name.startswith("check")]
    statements = checkers[0].body if checkers else body
    if isinstance(member.node, ast.ClassDef):
        tests = (test for test in _assertions(statements, {}) if "self" in free_names(test))
        return [DraftClause("invariants", ast.unparse(test)) for test in tests]
    calls = (at for at, each in enumerate(statements) if "result" in dict(bindings([each])))
    split = next(calls, -1)
    before = (_guard(each, True) for each in statements[: max(split, 0)])
    outputs = {"result", "old", "self", *member.mutates}
    after = (test for test in _assertions(statements[split + 1 :], {}) if outputs & free_names(test))
    circular = (f"result == {member.name}(", f"result == self.{member.name}(")
    found = [*filter(None, before), *(DraftClause("postconditions", ast.unparse(test)) for test in after)]
    plain = (each for each in found if not each.text.startswith(("isinstance(", "not isinstance(")))
    return list(dict.fromkeys(each for each in plain if not each.text.startswith(circular)))


def _with_full_names(body: Sequence[ast.stmt]) -> list[ast.stmt]:
    """A condition cannot import, so `Counter` becomes `collections.Counter` if the reply imports it."""
    imports = (node for each in body for node in ast.walk(each) if isinstance(node, ast.ImportFrom))
    full_names = {
        alias.asname or alias.name: ast.Attribute(ast.Name(node.module, ast.Load()), alias.name, ast.Load())
        for node in imports
        for alias in node.names
        if node.module and node.module in AMBIENT_MODULES
    }

    class Qualifier(ast.NodeTransformer):
        def visit_Name(self, name: ast.Name) -> ast.expr:
            return full_names.get(name.id, name) if isinstance(name.ctx, ast.Load) else name

    return [Qualifier().visit(copy.deepcopy(each)) for each in body]


def _laws(node: Def) -> Iterator[DraftClause]:
    """From a function with annotated parameters, which may open with `if ...: return` to leave inputs out."""
    variables = node.args.args
    if not variables or any(each.arg in RESERVED or not each.annotation for each in variables):
        return
    for_all = ", ".join(map(ast.unparse, variables))
    given = []
    for statement in node.body:
        match statement:
            case ast.If(ast.UnaryOp(ast.Not(), test), [ast.Return(None)], []):
                given.append(ast.unparse(_as_bool(test)))
            case ast.If(test, [ast.Return(None)], []):
                given.append(ast.unparse(ast.UnaryOp(ast.Not(), test)))
    for test in _assertions(node.body, {}):
        yield DraftClause("laws", ast.unparse(test), for_all=for_all, given=tuple(given))


def _parsed(text: str) -> list[ast.stmt] | None:
    try:
        return parse_snippet(text).body
    except SyntaxError:
        return None


def _text(statements: Iterable[ast.stmt]) -> str:
    return "\n".join(map(ast.unparse, statements))


def _guard(node: ast.stmt, guessed: bool) -> DraftClause | None:
    match node:
        case ast.Assert(test):
            return DraftClause("preconditions", ast.unparse(_as_bool(test)), guessed=guessed)
        case ast.If(test, [ast.Raise(ast.Call(raised) | (ast.Name() as raised))], []):
            return DraftClause("raises", ast.unparse(_as_bool(test)), ast.unparse(raised), guessed)
    return None


def _assertions(body: Sequence[ast.stmt], known: Mapping[str, ast.expr]) -> Iterator[ast.expr]:
    """Each assertion as one expression that includes the branches, loops and variables that it depends on."""
    known = dict(known)
    for node in body:
        match node:
            case ast.Assign([ast.Name(name)], value):
                known[name] = _inlined(value, known)
            case ast.Assert(test):
                yield _as_bool(_inlined(test, known))
            case ast.If(test, then, otherwise):
                test = _inlined(test, known)
                for unless, branch in ((ast.UnaryOp(ast.Not(), test), then), (_as_bool(test), otherwise)):
                    yield from (ast.BoolOp(ast.Or(), [unless, each]) for each in _assertions(branch, known))
            case ast.For(target, items, inner, []):
                loop = [ast.comprehension(target, _inlined(items, known), [], 0)]
                for each in _assertions(inner, known):
                    yield ast.Call(ast.Name("all", ast.Load()), [ast.GeneratorExp(each, loop)], [])


def _inlined(node: ast.expr, known: Mapping[str, ast.expr]) -> ast.expr:
    node = copy.deepcopy(node)
    free = {use.node for use in free_uses(node)}

    class Inliner(ast.NodeTransformer):
        def visit_Name(self, name: ast.Name) -> ast.expr:
            return known.get(name.id, name) if name in free else name

    inlined: ast.expr = Inliner().visit(node)
    return inlined if len(ast.unparse(inlined)) < _MAX_INLINED_CHARS else ast.Constant(True)


def _as_bool(test: ast.expr) -> ast.expr:
    """`assert` accepts any true value, but a condition must be a bool. A call is assumed to return one."""
    match test:
        case ast.BoolOp(op, values):
            return ast.BoolOp(op, [_as_bool(each) for each in values])
        case ast.Compare() | ast.UnaryOp(ast.Not()) | ast.Call() | ast.Await():
            return test
    return ast.Call(ast.Name("bool", ast.Load()), [test], [])
