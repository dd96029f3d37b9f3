"""The rules for one spec that its JSON Schema cannot express."""

import ast
from collections.abc import Iterable

from specc.pycode.canonical import canonical
from specc.pycode.nodes import base_names, last_name, names_in, parameters
from specc.pycode.parsing import parse
from specc.pycode.scopes import bindings
from specc.pycode.slicing import Dependencies
from specc.spec.model import Class, Code, Function, Spec, Unit
from specc.spec.names import members
from specc.spec.report import Positioned, SpecReport
from specc.spec.syntax import place

RESERVED = ("result", "old")
_GENERATORS = ("Generator", "AsyncGenerator")
_IN_TYPES = "write the class out under `types`"
_UNSUPPORTED = {
    "Enum IntEnum StrEnum Flag IntFlag": (
        "an enum as a unit",
        f"{_IN_TYPES}, and make its methods functions",
    ),
    "TypedDict Protocol": ("a class that has no instances of its own", _IN_TYPES),
    "abstractmethod": ("an abstract method", f"{_IN_TYPES}, and list only its subclasses here"),
    "contextmanager asynccontextmanager": (
        "a generator as a context manager",
        "specify a class with `__enter__` and `__exit__`",
    ),
    "send": ("a generator that is sent values", "specify a class with a method for each step"),
    "__new__": ("`__new__`", "list `__init__`, or a class method that makes an instance"),
}


def check_signature(
    code: Code, node: ast.FunctionDef | ast.AsyncFunctionDef, report: SpecReport, *, method: bool
) -> bool:
    """Report what a `def` line lacks. Returns whether its parameters are those that its conditions expect."""
    every = list(parameters(node.args))
    decorators = {each.id for each in node.decorator_list if isinstance(each, ast.Name)}
    sound = True
    if method and "staticmethod" not in decorators:
        first = "cls" if "classmethod" in decorators or node.name == "__new__" else "self"
        sound = [each.arg for each in (*node.args.posonlyargs, *node.args.args)][:1] == [first]
        if sound:
            del every[0]
        else:
            message = f"the first parameter of `{node.name}` must be `{first}`"
            help = f"write `{node.name}({first}, ...)`, or put a `@staticmethod` line above it"
            report.add("missing-self", place(code, node), message, help)
    check_parameters(code, every, report)
    # As in mypy, a constructor with an annotated parameter need not say `-> None`.
    if node.returns is None and not (node.name == "__init__" and every):
        help = f"add `-> {'None' if node.name == '__init__' else 'TYPE'}` after the parameters"
        report.add("unannotated", place(code, node), f"`{node.name}` has no return type", help)
    return sound


def check_parameters(
    code: Code, every: Iterable[ast.arg], report: SpecReport, skipped_lines: int = 0
) -> None:
    """Report parameters with no type, or with a name that postconditions need."""
    for parameter in every:
        name, at = parameter.arg, place(code, parameter, skipped_lines)
        if name in RESERVED:
            message = f"a parameter cannot be named `{name}`, which has a meaning in postconditions"
            report.add("reserved-parameter", at, message, f"rename it, say to `{name}_value`")
        if parameter.annotation is None:
            report.add("unannotated", at, f"the parameter `{name}` has no type", f"write `{name}: TYPE`")


def check_rules(spec: Spec, report: SpecReport, unread: set[str]) -> None:
    """Report faults across a spec's parts. A word in `unread` may name a unit that could not be read."""
    _check_duplicates(spec, report)
    _check_holdouts(spec, report)
    helpers = Dependencies(parse(spec.helpers.text).body)
    units = {*unread, *(unit.name for unit in spec.units)}
    for unit in spec.units:
        for member in members(unit):
            if why := _unsupported(member):
                report.add("unsupported", member.signature, f"specc cannot check {why[0]}", why[1])
            calls = [example.code for example in (*member.examples, *member.holdout)]
            if isinstance(member, Function) and member.complexity:
                calls.append(member.complexity.call)
                if "n" not in names_in(parse(calls[-1].text)):
                    help = "make an argument grow with it, as in `f(list(range(n)))`"
                    report.add("no-size", calls[-1], "this call does not depend on `n`", help)
            for code in calls:
                if units.isdisjoint(helpers.slice(names_in(parse(code.text))).names):
                    message = "this names no function or class of the module, so it checks nothing"
                    report.add("no-unit", code, message, f"call `{unit.name}` in it")


def _unsupported(unit: Unit) -> tuple[str, str] | None:
    """If the gate could not construct or call the unit: what it is, and what to write instead."""
    marks = [*base_names(unit.node)] if isinstance(unit, Class) else []
    marks += map(last_name, unit.node.decorator_list)
    if unit.name == "__new__":
        marks.append("__new__")
    match getattr(unit.node, "returns", None):
        case ast.Subscript(kind, ast.Tuple([_, sent, *_])) if last_name(kind) in _GENERATORS:
            if ast.unparse(sent).rpartition(".")[2] not in ("None", "Any", "object"):
                marks.append("send")
    return next((why for mark in marks for names, why in _UNSUPPORTED.items() if mark in names.split()), None)


def _check_duplicates(spec: Spec, report: SpecReport) -> None:
    def once(entries: Iterable[tuple[str, Positioned]], help: str) -> None:
        first: dict[str, Positioned] = {}
        for name, at in entries:
            if name in first:
                message = f"`{name}` is already declared on line {first[name].line}"
                report.add("duplicate-name", at, message, help)
            first.setdefault(name, at)

    in_types = dict(bindings(parse(spec.types.text).body))
    types = [(name, place(spec.types, node)) for name, node in in_types.items()]
    units = sorted(((unit.name, unit.signature) for unit in spec.units), key=lambda entry: entry[1].line)
    once([*types, *units], "rename or remove one of them")
    for cls in spec.classes:
        methods = [(method.name, method.signature) for method in cls.methods]
        once([*cls.attributes, *methods], "declare each member once; one that can be set is an attribute")

    declared = {*in_types, *(unit.name for unit in spec.units)}
    for name, node in bindings(parse(spec.helpers.text).body):
        imported_twice = isinstance(node, ast.alias) and isinstance(in_types.get(name), ast.alias)
        if name in declared and not imported_twice:
            shadowing_helper(spec, name, node, report)


def shadowing_helper(spec: Spec, name: str, node: ast.AST, report: SpecReport) -> None:
    """Report a helper that has the name of something in the module."""
    message = f"the helper `{name}` hides the module's `{name}`, so conditions would not check it"
    report.add("helper-shadows", place(spec.helpers, node), message, f"rename it, say to `reference_{name}`")


def _check_holdouts(spec: Spec, report: SpecReport) -> None:
    owners = [member for unit in spec.units for member in members(unit)]
    holdouts = [example for member in owners for example in member.holdout]
    if not holdouts:
        return
    shown = {canonical(example.code.text): example for member in owners for example in member.examples}
    for example in holdouts:
        if same := shown.get(canonical(example.code.text)):
            message = f"this holdout repeats the example on line {same.code.line}, which the model sees"
            report.add("holdout-repeats", example.code, message, "give it another input")
