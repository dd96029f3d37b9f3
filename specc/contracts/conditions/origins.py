"""Tells whether the arguments of a call in the spec's own code come from the candidate.

In `half(result)` and `decode(encode(n))` they do, so a false precondition of `half` or `decode` is no reason
to drop the input. In `half(n)` they do not.
"""

import ast
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from specc.contracts.execution.run import RunState
from specc.contracts.values.plans import is_scalar, walk_plan

_ADDING_METHODS = ("append", "extend", "insert", "add", "update")


class CallSite(NamedTuple):
    """A place that calls `name`. Each bool says whether a value is derived from the candidate's output."""

    name: str
    receiver: bool = False
    positional: tuple[bool, ...] = ()
    keywords: Mapping[str, bool] = {}
    everything: bool = False
    """The arguments cannot be told apart, or the candidate's output decides whether the call is made."""

    def derives(self, unit: Any, parameters: Collection[str]) -> bool:
        """Whether it passes a derived value for one of these parameters of `unit`."""
        values = [self.receiver, *self.positional] if unit.is_bound else list(self.positional)
        derived = {**dict(zip(unit.variables, values, strict=False)), **self.keywords}
        return self.everything or any(derived.get(name) for name in parameters)


@dataclass
class Evaluation:
    """One run of a condition or an example. `outputs` names the variables that the candidate has set."""

    source: str
    outputs: Collection[str] = ()
    values: Mapping[str, Any] = field(default_factory=dict)
    called: set[Any] = field(default_factory=set)
    """The contracts of the units that it has called so far."""
    breach: str = ""
    """Describes a call outside a unit's preconditions that was made with the candidate's output."""

    def is_from_candidate(self, run: RunState, unit: Any, arguments: Mapping[str, Any]) -> bool:
        """Whether any of these `arguments`, of a call to `unit`, depends on what the candidate did."""
        if not self.called and not any(name in self.outputs for name in self.values):
            return False
        key = self.source, tuple(self.outputs)
        if key not in run.call_sites:
            run.call_sites[key] = _Flow(run).sites_in(self.source, self.outputs)
        name = _called_as(unit)
        answers = {site.derives(unit, arguments) for site in run.call_sites[key] if site.name == name}
        if len(answers) == 1:
            return bool(answers.pop())
        # The unit is called in both ways, as in `f(f(x))`, or by an operator. Only the values can tell.
        inputs = list(walk_plan([value for name, value in self.values.items() if name not in self.outputs]))
        return not all(_is_among(value, inputs) for value in arguments.values())


def _called_as(unit: Any) -> str:
    """The name by which code calls a function, a method or a constructor."""
    return str(unit.name.removesuffix(".__init__").rpartition(".")[2])


def _is_among(value: Any, inputs: Iterable[Any]) -> bool:
    if is_scalar(value):
        return any(type(each) is type(value) and each == value for each in inputs)
    return any(each is value for each in inputs)


class _Flow:
    """Follows derived values through variables and into helpers, in the order in which the code runs."""

    def __init__(self, run: RunState) -> None:
        units = run.inner_calls.units.values()
        self._units = {_called_as(unit): unit for unit in units}
        statements = [statement for text in run.helpers for statement in ast.parse(text).body]
        self._helpers = {node.name: node for node in statements if isinstance(node, ast.FunctionDef)}
        self._open_helpers: set[str] = set()
        self._sites: list[CallSite] = []
        self._names: set[str] = set()
        """The variables that hold derived values."""
        self._is_guarded = False
        """Whether a derived value has decided that the present code runs."""

    def sites_in(self, source: str, outputs: Collection[str]) -> list[CallSite]:
        self._names = set(outputs)
        self._visit(ast.parse(source))
        return self._sites

    def _visit(self, node: ast.AST) -> bool:
        """Note the calls in `node`, and return whether its value is derived."""
        match node:
            case ast.Name(name):
                return name in self._names
            case ast.Call():
                return self._call(node)
            case ast.Attribute(owner, name) if name in self._units and self._units[name].is_property:
                return self._called(CallSite(name, self._visit(owner)))
            case ast.Assign(targets, value):
                return self._bind(targets, self._visit(value))
            case (
                ast.NamedExpr(target, value)
                | ast.AugAssign(target, _, value)
                | ast.AnnAssign(target, _, ast.expr() as value)
            ):
                return self._bind([target], self._visit(value))
            case ast.For(target, source, body, orelse):  # The body is read twice: a round feeds the next.
                return any([self._bind([target], self._visit(source)), self._any([*body, *body, *orelse])])
            case ast.While(test, body, orelse):
                return self._any([test, *body, test, *body, *orelse])
            case ast.comprehension(target, source, tests):
                return any([self._bind([target], self._visit(source)), self._any(tests)])
            case ast.GeneratorExp(item, loops) | ast.ListComp(item, loops) | ast.SetComp(item, loops):
                return self._any([*loops, item])
            case ast.DictComp(key, value, loops):
                return self._any([*loops, key, value])
            case ast.BoolOp(ast.Or(), [first, *rest]):
                return self._guarded(first, [ast.BoolOp(ast.Or(), rest)])
            case ast.IfExp(test, body, orelse):
                return self._guarded(test, [body, orelse])
            case ast.If(test, body, orelse):
                return self._guarded(test, [*body, *orelse])
        return self._any(ast.iter_child_nodes(node))

    def _any(self, nodes: Iterable[ast.AST]) -> bool:
        """Visit all of them, whatever the first ones give."""
        answers = [self._visit(node) for node in nodes]
        return any(answers)

    def _guarded(self, test: ast.expr, branches: Iterable[ast.AST]) -> bool:
        before, is_derived = self._is_guarded, self._visit(test)
        self._is_guarded = before or is_derived
        is_derived = self._any(branches) or is_derived
        self._is_guarded = before
        return is_derived

    def _bind(self, targets: Iterable[ast.expr], is_derived: bool) -> bool:
        if is_derived:
            parts = [part for target in targets for part in ast.walk(target)]
            self._names.update(part.id for part in parts if isinstance(part, ast.Name))
        return is_derived

    def _call(self, node: ast.Call) -> bool:
        owner = [node.func.value] if isinstance(node.func, ast.Attribute) else []
        receiver = self._any(owner or [node.func])
        positional = tuple(map(self._visit, node.args))
        keywords = {each.arg or "": self._visit(each.value) for each in node.keywords}
        has_derived = receiver or any(positional) or any(keywords.values())
        unpacks = "" in keywords or any(isinstance(each, ast.Starred) for each in node.args)
        name = _last_name(node.func)
        is_derived = self._called(CallSite(name, receiver, positional, keywords, unpacks and has_derived))
        for argument in [*node.args, *(each.value for each in node.keywords)]:
            is_derived |= self._callback(argument, has_derived)
        unit = self._units.get(name)
        if unit is None:
            self._bind(owner if name in _ADDING_METHODS else [], has_derived)
        elif unit.spec.mutates or unit.signature.return_annotation == "None":
            self._bind([*owner, *(node.args if unit.spec.mutates else [])], True)
        return is_derived or has_derived

    def _callback(self, node: ast.expr, gets_derived: bool) -> bool:
        """An argument such as the first of `map(half, result)`, which is called with the other arguments."""
        if isinstance(node, ast.Lambda) and gets_derived:
            self._names.update(each.arg for each in node.args.args)
            return self._visit(node.body)
        if isinstance(node, ast.Name):
            return self._called(CallSite(node.id, everything=gets_derived))
        return False

    def _called(self, site: CallSite) -> bool:
        if site.name in self._helpers and site.name not in self._open_helpers:
            return self._helper(self._helpers[site.name], site)
        if site.name not in self._units:
            return False
        self._sites.append(site._replace(everything=site.everything or self._is_guarded))
        is_constructor = self._units[site.name].spec.name == "__init__"
        return not is_constructor  # A new instance is as good as an input.

    def _helper(self, helper: ast.FunctionDef, site: CallSite) -> bool:
        parameters = [each.arg for each in ast.walk(helper.args) if isinstance(each, ast.arg)]
        given = {**dict(zip(parameters, site.positional, strict=False)), **site.keywords}
        outer, self._names = self._names, {name for name in parameters if site.everything or given.get(name)}
        self._open_helpers.add(helper.name)
        is_derived = self._any(helper.body)
        self._open_helpers.remove(helper.name)
        self._names = outer
        return is_derived


def _last_name(node: ast.expr) -> str:
    return str(getattr(node, "id", None) or getattr(node, "attr", ""))
