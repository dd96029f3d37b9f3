"""Whether a candidate defines what its spec declares, once and in the declared shape."""

import ast
import copy
from collections.abc import Iterator, Sequence

from specc.findings import Finding
from specc.gate.checks.static.candidate import ParsedModule, same_code
from specc.gate.checks.static.imports import Allowed
from specc.gate.checks.static.resolver import NameResolver
from specc.gate.checks.static.typing_only import typing_only
from specc.pycode.nodes import Def, Placed, in_scope, is_filler
from specc.pycode.scopes import bindings, free_names
from specc.spec.model import Class, Function, Unit

_METHOD_KINDS = {"staticmethod", "classmethod", "property", "cached_property"}


def declaration_faults(
    candidate: ParsedModule, resolver: NameResolver, allowed: Allowed
) -> Iterator[Finding]:
    """Everything that is missing, different from the spec, or bound a second time."""
    yield from _type_faults(candidate, resolver)
    yield from _shadow_faults(candidate, resolver, allowed)
    for unit in candidate.spec.units:
        places = [place for place in resolver.top.bound.get(unit.name, ()) if not _is_overload(place)]
        places = [place for place in places if place not in candidate.replaced]
        kind = ast.ClassDef if isinstance(unit, Class) else Def
        found = next((place for place in places if isinstance(place, kind) and place in candidate.body), None)
        if found is None:
            what = "class" if isinstance(unit, Class) else "function"
            message = f"the {what} `{unit.name}` is not defined at the top level"
            line = places[0].lineno if places else 1
            help = _signature_help(unit)
            yield Finding(
                "static", "missing-definition", message, line=line, column=1, help=help, unit=unit.name
            )
            continue
        yield from (_rebound(candidate, unit.name, place) for place in places if place is not found)
        if isinstance(unit, Class) and isinstance(found, ast.ClassDef):
            yield from _class_faults(candidate, unit, found)
        elif isinstance(unit, Function) and isinstance(found, Def):
            yield from _function_faults(candidate, unit, found)


def _type_faults(candidate: ParsedModule, resolver: NameResolver) -> Iterator[Finding]:
    copied = candidate.copied
    intact = {place for _, place in bindings(copied)}
    for stmt in candidate.types:
        if isinstance(stmt, ast.Import | ast.ImportFrom) or is_filler(stmt):
            continue
        names = [name for name, _ in bindings([stmt])]
        others = [(n, p) for n in names for p in resolver.top.bound.get(n, ()) if p not in intact]
        what = names[0] if names else ast.unparse(stmt).partition("\n")[0]
        help = f"copy it from the spec:\n{ast.unparse(stmt)}"
        if any(same_code(stmt, other) for other in copied):
            yield from (_rebound(candidate, name, place) for name, place in others)
        elif others:
            message = f"`{what}` differs from its definition in the spec's `types`"
            yield candidate.fault(others[0][1], "changed-type", message, help)
        elif stmt not in typing_only(candidate.types) or what in free_names(candidate.tree):
            message = f"`{what}` from the spec's `types` is missing"
            yield Finding("static", "missing-type", message, line=1, column=1, help=help)


def _shadow_faults(candidate: ParsedModule, resolver: NameResolver, allowed: Allowed) -> Iterator[Finding]:
    """Definitions that take the place of a name that `types` imports or that a used spec offers."""
    imported = {name for name, place in bindings(candidate.types) if isinstance(place, ast.alias)}
    imported.update(name for names in allowed.specs.values() for name in names)
    imported -= {unit.name for unit in candidate.spec.units}
    own = set(resolver.nodes)
    for name in sorted(imported):
        for place in resolver.top.bound.get(name, ()):
            if place in own and not isinstance(place, ast.alias):
                message = f"`{name}` is imported by the spec, and may not be defined here"
                yield candidate.fault(place, "redefinition", message, "import it, or choose another name")


def _class_faults(candidate: ParsedModule, unit: Class, found: ast.ClassDef) -> Iterator[Finding]:
    declared = unit.node
    wanted = _normalised(candidate.types, [*declared.bases, *declared.keywords])
    given = _normalised(candidate.body, [*found.bases, *found.keywords])
    examples = candidate.spec.clauses_in("examples", "holdout").values()
    is_subscripted = any(f"{unit.name}[" in example.text for example in examples)
    if _needed_bases(wanted, is_subscripted) != _needed_bases(given, is_subscripted):
        message = f"`{unit.name}` has the bases ({', '.join(given)}), not ({', '.join(wanted)})"
        yield candidate.fault(found, "wrong-bases", message, _signature_help(unit))
    yield from _decorator_faults(candidate, unit, declared, found)
    is_record = any(
        text.startswith(("dataclass", "NamedTuple"))
        for text in (*wanted, *_normalised(candidate.types, declared.decorator_list))
    )
    yield from _attribute_faults(candidate, unit, found, is_record)
    for method in unit.methods:
        role = _property_role(method.node)
        places = [
            place
            for name, place in bindings(found.body)
            if name == method.name and not _is_overload(place) and _property_role(place) == role
        ]
        definition = next((place for place in places if isinstance(place, Def) and place in found.body), None)
        if not places and is_record and method.name == "__init__":
            continue  # Python writes it. The spec lists it to give it conditions or `inputs`.
        if definition is None:
            message = f"the class `{unit.name}` does not define `{method.name}`"
            yield candidate.fault(found, "missing-method", message, _signature_help(method))
            continue
        yield from (_rebound(candidate, method.name, place) for place in places if place is not definition)
        yield from _function_faults(candidate, method, definition)


def _needed_bases(bases: Sequence[str], is_subscripted: bool) -> list[str]:
    """`Generic[T]` serves only annotations, unless an example says something like `Stack[int]()`."""
    needless = ("object",) if is_subscripted else ("object", "Generic")
    return [base for base in bases if base.partition("[")[0] not in needless]


def _attribute_faults(
    candidate: ParsedModule, unit: Class, found: ast.ClassDef, is_record: bool
) -> Iterator[Finding]:
    """The fields of a dataclass or a named tuple are its constructor's parameters, so order counts."""
    wanted = [name for name, _ in unit.attributes]
    fields = [ast.unparse(stmt.target) for stmt in found.body if isinstance(stmt, ast.AnnAssign)]
    if is_record and (given := [name for name in fields if name in wanted]) != wanted:
        message = f"`{unit.name}` has the fields ({', '.join(given)}), not ({', '.join(wanted)})"
        lines = "\n".join(f"{name}: {annotation.text}" for name, annotation in unit.attributes)
        yield candidate.fault(found, "wrong-fields", message, f"start the class with:\n{lines}")


def _function_faults(candidate: ParsedModule, unit: Function, found: Def) -> Iterator[Finding]:
    declared = unit.node
    if type(declared) is not type(found):
        must = "must" if isinstance(declared, ast.AsyncFunctionDef) else "must not"
        message = f"`{unit.name}` {must} be `async`"
        yield candidate.fault(found, "wrong-signature", message, _signature_help(unit))
    (wanted,) = _normalised(candidate.types, [_unannotated(declared.args)])
    (given,) = _normalised(candidate.body, [_unannotated(found.args)])
    if wanted != given:
        message = f"`{unit.name}` takes ({given}), but must take ({wanted})"
        yield candidate.fault(found, "wrong-signature", message, _signature_help(unit))
    yield from _decorator_faults(candidate, unit, declared, found)


def _decorator_faults(
    candidate: ParsedModule, unit: Unit, declared: Def | ast.ClassDef, found: Def | ast.ClassDef
) -> Iterator[Finding]:
    wanted = _normalised(candidate.types, declared.decorator_list)
    given = _normalised(candidate.body, found.decorator_list)
    help = _signature_help(unit)
    for text in wanted:
        if text not in given:
            yield candidate.fault(found, "wrong-decorator", f"`{unit.name}` lacks `@{text}`", help)
            return
    for text in sorted(_METHOD_KINDS.intersection(given).difference(wanted)):
        yield candidate.fault(found, "wrong-decorator", f"`{unit.name}` must not have `@{text}`", help)


def _rebound(candidate: ParsedModule, name: str, place: Placed) -> Finding:
    message = f"`{name}` is bound more than once"
    return candidate.fault(place, "redefinition", message, "keep one definition, and rename anything else")


def _signature_help(unit: Unit) -> str:
    signature = unit.signature.text
    return f"write:\n{signature}:" if "\n" in signature else f"write `{signature}:`"


def _is_overload(place: Placed) -> bool:
    return "overload" in _decorator_names(place)


def _property_role(place: Placed) -> set[str]:
    """Tells a property's setter and deleter from its getter, which has the same name."""
    return _decorator_names(place) & {"setter", "deleter"}


def _decorator_names(place: Placed) -> set[str]:
    decorators = place.decorator_list if isinstance(place, Def) else []
    return {ast.unparse(decorator).rpartition(".")[2] for decorator in decorators}


def _unannotated(arguments: ast.arguments) -> ast.arguments:
    bare = copy.copy(arguments)
    for name, value in ast.iter_fields(arguments):
        if isinstance(value, ast.arg):
            setattr(bare, name, ast.arg(value.arg))
        elif name.endswith("args"):
            setattr(bare, name, [ast.arg(parameter.arg) for parameter in value])
    return bare


def _normalised(module: Sequence[ast.stmt], nodes: Sequence[ast.AST]) -> list[str]:
    """The text of each node, the same however `module` imports the names in it."""
    return [ast.unparse(_Unqualify(module).visit(copy.deepcopy(node))) for node in nodes]


class _Unqualify(ast.NodeTransformer):
    """Turns `dc.dataclass` and `dataclass as record` into `dataclass`, and sorts keyword arguments."""

    def __init__(self, module: Sequence[ast.stmt]) -> None:
        self.modules: set[str] = set()
        self.originals: dict[str, str] = {}
        for node in in_scope(module):
            if isinstance(node, ast.Import):
                self.modules.update(alias.asname or alias.name for alias in node.names)
            elif isinstance(node, ast.ImportFrom):
                self.originals.update({alias.asname: alias.name for alias in node.names if alias.asname})

    def visit_Name(self, node: ast.Name) -> ast.AST:
        return ast.Name(self.originals.get(node.id, node.id))

    def visit_Attribute(self, node: ast.Attribute) -> ast.AST:
        return ast.Name(node.attr) if ast.unparse(node.value) in self.modules else self.generic_visit(node)

    def visit_Call(self, node: ast.Call) -> ast.AST:
        node.keywords.sort(key=lambda keyword: keyword.arg or "")
        return self.generic_visit(node)
