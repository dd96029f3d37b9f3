"""Where code uses module-level names, by Python's rules of scope, and how to rename them."""

import ast
import contextlib
import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Literal

from specc.pycode.source import Source, Splice, parse, unparse
from specc.spec.names import Def, Definition, last_name, parameters

_SELF_NAMING = frozenset(
    {"TypeVar", "TypeVarTuple", "ParamSpec", "NewType", "NamedTuple", "namedtuple", "TypedDict", "Enum"}
)
"""Calls whose first argument must be the name that they are assigned to."""


@dataclass(frozen=True)
class Use:
    """One mention of a module-level name."""

    name: str
    node: ast.AST
    binds: bool
    deferred: bool
    """Inside a function, so not run when the module is imported."""


def global_uses(node: ast.AST) -> list[Use]:
    """Every mention of a module-level or built-in name in a module or a top-level statement, in order."""
    walker = _Walker()
    walker.visit(node)
    return [use for scope, use in walker.found if scope.is_global(use.name)]


def identifiers(text: str) -> set[str]:
    """Every word of the text. A name that is not among them can be introduced safely."""
    return set(re.findall(r"\w+", text))


def rename(text: str, names: Mapping[str, str]) -> str:
    """Rename module-level names, but no local, attribute or keyword that is spelt the same."""
    if not names:
        return text
    source = Source(text)
    # Positions inside an f-string are unreliable before Python 3.12, so one that changes is replaced whole.
    fstrings: dict[ast.AST, ast.JoinedStr] = {}
    for node in ast.walk(source.tree):
        if isinstance(node, ast.JoinedStr) and node not in fstrings:
            fstrings.update(dict.fromkeys(ast.walk(node), node))
    edits: list[Splice] = []
    changed = set()
    for use in global_uses(source.tree):
        if use.name not in names:
            continue
        if isinstance(use.node, ast.Name) and use.node in fstrings:
            use.node.id = names[use.name]
            changed.add(fstrings[use.node])
        else:
            edits += _edits(source, use, names[use.name])
    edits += [(*source.span(node), _respelt(source.segment(node), node, names)) for node in changed]
    return source.edited(edits)


def _respelt(text: str, renamed: ast.JoinedStr, names: Mapping[str, str]) -> str:
    """The author's spelling where it will do, since `unparse` may nest quotes as only Python 3.12 allows."""
    for word in (r"(?<![\w.])\w++", r"(?<=\{)\w++"):
        guess = re.sub(word, lambda found: names.get(found[0], found[0]), text)
        with contextlib.suppress(SyntaxError):
            if ast.dump(parse(f"({guess})").body[0]) == ast.dump(ast.Expr(renamed)):
                return guess
    return unparse(renamed)


def _edits(source: Source, use: Use, new: str) -> Iterator[Splice]:
    node = use.node
    start, end = source.span(node)
    if isinstance(node, ast.Name):
        yield start, end, new
    elif isinstance(node, ast.alias):
        yield start, end, f"{node.name if node.asname else use.name} as {new}"
    elif isinstance(node, Definition | ast.ExceptHandler):
        if isinstance(node, ast.ExceptHandler) and node.type:
            start = source.span(node.type)[1]
        named = re.compile(r"\b(?:def|class|as)[\s\\]+([^\s\\(\[:]+)").search(source.text, start)
        assert named
        yield *named.span(1), new
    else:
        words = list(re.compile(rf"(?<![\w.]){re.escape(use.name)}\b").finditer(source.text, start, end))
        for word in words[-1:] if isinstance(node, ast.pattern) else words:
            yield *word.span(), new


@dataclass
class _Scope:
    kind: Literal["module", "function", "class", "comprehension"]
    parent: "_Scope | None" = None
    bound: set[str] = field(default_factory=set)
    declared_global: set[str] = field(default_factory=set)

    @property
    def deferred(self) -> bool:
        return self.kind == "function" or bool(self.parent and self.parent.deferred)

    def enclosing(self) -> "_Scope":
        """Where a name that is not bound here is looked up: never in a class."""
        assert self.parent
        return self.parent.enclosing() if self.parent.kind == "class" else self.parent

    def is_global(self, name: str) -> bool:
        if self.kind == "module" or name in self.declared_global:
            return True
        return name not in self.bound and self.enclosing().is_global(name)


class _Walker(ast.NodeVisitor):
    """Visits in the order of evaluation: a class body sees the module's name until it binds its own."""

    def __init__(self) -> None:
        self.scope = _Scope("module")
        self.found: list[tuple[_Scope, Use]] = []

    def note(self, name: str, node: ast.AST, *, binds: bool = False) -> None:
        scope = self.scope
        if binds:
            scope.bound.add(name)
        elif scope.kind == "class" and name not in scope.bound:
            scope = scope.enclosing()
        self.found.append((scope, Use(name, node, binds, self.scope.deferred)))

    def each(self, nodes: Iterable[ast.AST | None]) -> None:
        for node in nodes:
            if node:
                self.visit(node)

    def inside(self, scope: _Scope, nodes: Iterable[ast.AST]) -> None:
        outer, self.scope = self.scope, scope
        self.each(nodes)
        self.scope = outer

    def annotation(self, node: ast.expr | None) -> None:
        if node:
            self.visit(node)
            self.forward_references(node)

    def forward_references(self, node: ast.AST) -> None:
        match node:
            case ast.Constant(str(text)):
                try:
                    inner = global_uses(parse(text.strip()))
                except SyntaxError:
                    return
                for use in inner:
                    self.note(use.name, node)
            case ast.Subscript(value) if last_name(value) == "Literal":
                return
            case ast.Subscript(value, ast.Tuple([first, *_])) if last_name(value) == "Annotated":
                self.forward_references(first)
            case ast.Subscript() | ast.Tuple() | ast.List() | ast.BinOp():
                for child in ast.iter_child_nodes(node):
                    self.forward_references(child)

    def visit_Name(self, node: ast.Name) -> None:
        self.note(node.id, node, binds=not isinstance(node.ctx, ast.Load))

    def visit_alias(self, node: ast.alias) -> None:
        self.note(node.asname or node.name.partition(".")[0], node, binds=True)

    def visit_Global(self, node: ast.Global) -> None:
        self.scope.declared_global.update(node.names)
        for name in node.names:
            self.note(name, node)

    def visit_Assign(self, node: ast.Assign) -> None:
        self.each([node.value, *node.targets])
        match node:
            case ast.Assign([ast.Name(name)], ast.Call(callee, [ast.Constant(text) as first, *_])):
                if text == name and last_name(callee) in _SELF_NAMING:
                    self.note(name, first)

    def visit_AnnAssign(self, node: ast.AnnAssign) -> None:
        self.annotation(node.annotation)
        if node.value or self.scope.kind != "class":
            self.each([node.value, node.target])

    def visit_NamedExpr(self, node: ast.NamedExpr) -> None:
        self.visit(node.value)
        scope = self.scope
        while scope.kind == "comprehension" and scope.parent:
            scope = scope.parent
        self.inside(scope, [node.target])

    def capture(self, node: ast.ExceptHandler | ast.MatchAs | ast.MatchStar | ast.MatchMapping) -> None:
        if name := node.rest if isinstance(node, ast.MatchMapping) else node.name:
            self.note(name, node, binds=True)
        self.generic_visit(node)

    def function(self, node: Def | ast.Lambda) -> None:
        self.each([*node.args.defaults, *node.args.kw_defaults])
        scope = _Scope("function", self.scope, {arg.arg for arg in parameters(node.args)})
        self.inside(scope, [node.body] if isinstance(node, ast.Lambda) else node.body)

    def definition(self, node: Definition) -> None:
        self.each(node.decorator_list)
        outer = self.scope
        if type_parameters := getattr(node, "type_params", ()):
            self.scope = _Scope("comprehension", outer, {each.name for each in type_parameters})
            self.each(type_parameters)
        if isinstance(node, ast.ClassDef):
            self.each([*node.bases, *node.keywords])
            self.inside(_Scope("class", self.scope), node.body)
        else:
            for annotation in (*(arg.annotation for arg in parameters(node.args)), node.returns):
                self.annotation(annotation)
            self.function(node)
        self.scope = outer
        self.note(node.name, node, binds=True)

    def comprehension(self, node: ast.ListComp | ast.SetComp | ast.DictComp | ast.GeneratorExp) -> None:
        first, *others = node.generators
        self.visit(first.iter)
        results = [node.key, node.value] if isinstance(node, ast.DictComp) else [node.elt]
        self.inside(_Scope("comprehension", self.scope), [first.target, *first.ifs, *others, *results])

    visit_ExceptHandler = visit_MatchAs = visit_MatchStar = visit_MatchMapping = capture
    visit_FunctionDef = visit_AsyncFunctionDef = visit_ClassDef = definition
    visit_ListComp = visit_SetComp = visit_DictComp = visit_GeneratorExp = comprehension
    visit_Lambda = function
