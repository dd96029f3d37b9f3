"""The changes between two versions of a spec that can be found without running any code."""

import ast
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from typing import NamedTuple

from specc.findings import Finding
from specc.jobs.compare import ConditionKind
from specc.lower.constructors import init_of
from specc.printable import counted
from specc.pycode.canonical import canonical
from specc.pycode.nodes import names_in
from specc.pycode.parsing import parse
from specc.review.diff.declaration_changes import declaration_changes, signature_findings
from specc.review.diff.messages import Place, patch_lines, quoted
from specc.review.diff.signature_changes import class_changes, renames, signature_changes
from specc.spec.clause_id import ClauseId
from specc.spec.model import Class, Code, Complexity, Example, Function, Law, Spec, Unit
from specc.spec.syntax import parameters_source

_GROWTH = ("1", "log n", "n", "n log n", "n^2", None)
"""The bounds on complexity, from the tightest to no bound at all."""


class ConditionChange(NamedTuple):
    """A changed list of conditions. It takes a search to tell whether it is stronger or weaker."""

    place: Place
    key: ConditionKind
    owners: tuple[str, str]
    """The id of what has the conditions, in the old spec and in the new."""
    added: Sequence[str]
    removed: Sequence[str]
    through: Sequence[str]
    """The changed types and helpers that the other conditions name."""


Changes = Iterator[Finding | ConditionChange]


def spec_changes(old: Spec, new: Spec, redefined: set[str]) -> Changes:
    """Comments, quoting, spacing and the order of keys, units, conditions and examples are no change."""
    yield from declaration_changes(old, new)
    comparison = _SpecComparison(new, redefined)
    yield from comparison.units(Place(new), old.units, new.units)
    yield from comparison.laws(old.invariants, new.invariants)


class _SpecComparison:
    def __init__(self, spec: Spec, redefined: set[str]) -> None:
        self.spec = spec
        self.redefined = redefined

    def units(self, parent: Place, old: Sequence[Unit], new: Sequence[Unit]) -> Changes:
        """The units of a module, or the methods of a class."""
        before, after = ({unit.name: unit for unit in units} for units in (old, new))
        for name, unit in {**before, **after}.items():
            owner = f"{parent.owner}.{name}".lstrip(".")
            place = Place(self.spec, owner, unit.signature if name in after else parent.code)
            was = before.get(name)
            if name not in after:
                yield place.finding("breaking", "unit-removed", f"{place.name} is gone")
            elif was is None:
                message = f"{place.name} is new: {quoted(unit.signature.text)}"
                yield place.finding("note", "unit-added", message)
                yield from skip_changes(place, (), unit.skip)
            elif isinstance(was, Class) and isinstance(unit, Class):
                yield from self._class(place, was, unit)
            elif isinstance(was, Function) and isinstance(unit, Function):
                yield from self._function(place, was, unit)
            else:
                message = f"{place.name} is now a {type(unit).__name__.lower()}"
                yield place.finding("breaking", "signature-changed", message)

    def laws(self, old: Sequence[Law], new: Sequence[Law]) -> Changes:
        """Laws have no names, so each old law is paired with the new one that shares most of `_identity`."""
        gone, fresh = dict(enumerate(old)), dict(enumerate(new))
        for depth in (3, 2, 1):
            for index, was in list(gone.items()):
                like = (i for i, law in fresh.items() if _identity(law)[:depth] == _identity(was)[:depth])
                if (match := next(like, None)) is not None:
                    owners = ClauseId.of_law(index), ClauseId.of_law(match)
                    yield from self._law(owners, gone.pop(index), fresh.pop(match))
        place = Place(self.spec)
        for law in gone.values():
            code = law.holds or law.says
            message = f"{place.name} is weaker: it drops a law{patch_lines([code.text], ())}"
            yield place.finding("warning", "law-removed", message)
        for law in fresh.values():
            code = law.holds or law.says
            unchecked = "" if law.holds else ", which nothing checks"
            message = f"{place.name} adds a law{unchecked}{patch_lines((), [code.text])}"
            yield place.at(code).finding("note", "law-added", message)

    def _law(self, owners: tuple[str, str], old: Law, new: Law) -> Changes:
        place = Place(self.spec).at(new.holds or new.says)
        if old.says.text.split() != new.says.text.split():
            message = f"{place.name} has reworded a law{patch_lines([old.says.text], [new.says.text])}"
            yield place.at(new.says).finding("note", "description-changed", message)
        if old.holds and new.holds:
            yield from _inputs(place, old.inputs, new.inputs, {})
            before, after = ([("", law.holds), *(("given ", c) for c in law.given)] for law in (old, new))
            yield from self._conditions(place, "law", before, after, {}, owners)

    def _class(self, place: Place, old: Class, new: Class) -> Changes:
        yield from signature_findings(place, place.name, class_changes(_outline(old), _outline(new)))
        yield from _common(place, old, new)
        yield from self._conditions(place, "invariants", _plain(old.invariants), _plain(new.invariants), {})
        yield from self.units(place, _with_init(old, new), _with_init(new, old))

    def _function(self, place: Place, old: Function, new: Function) -> Changes:
        renamed = renames(old.node, new.node)
        changes = signature_changes(old.node, new.node, method="." in place.owner)
        yield from signature_findings(place, place.name, changes)
        yield from _common(place, old, new)
        before, after = _plain(old.preconditions), _plain(new.preconditions)
        named = names_in(new.node.args) & names_in(old.node.args)
        yield from self._conditions(place, "preconditions", before, after, renamed, also=named)
        before, after = ([(f"{name}: ", code) for name, code in each.raises] for each in (old, new))
        yield from self._conditions(place, "raises", before, after, renamed)
        before, after = _plain(old.postconditions), _plain(new.postconditions)
        yield from self._conditions(place, "postconditions", before, after, renamed)
        yield from _inputs(place, old.inputs, new.inputs, renamed)
        yield from _complexity(place, old.complexity, new.complexity)
        mutable = {renamed.get(name, name) for name in old.mutates}
        for name in sorted(set(new.mutates) - mutable):
            message = f"{place.name} may now change its argument `{name}`"
            yield place.finding("warning", "mutates-added", message)
        for name in sorted(mutable - set(new.mutates)):
            yield place.finding("note", "mutates-removed", f"{place.name} may no longer change `{name}`")

    def _conditions(
        self,
        place: Place,
        key: ConditionKind,
        old: Iterable[tuple[str, Code | None]],
        new: Iterable[tuple[str, Code | None]],
        renamed: Mapping[str, str],
        owners: tuple[str, str] | None = None,
        also: Iterable[str] = (),
    ) -> Changes:
        """Each condition has a prefix that is part of its meaning, such as `given ` or `KeyError: `."""
        before = {(label, _meaning(code.text, renamed)): code for label, code in old if code}
        after = {(label, _meaning(code.text, {})): code for label, code in new if code}
        added = {each: code for each, code in after.items() if each not in before}
        removed = {each: code for each, code in before.items() if each not in after}
        kept = names_in(*(_tree(after[each].text) for each in after.keys() & before.keys()))
        through = sorted(self.redefined & kept.union(also))
        if added or removed or through:
            added_texts = [label + code.text for (label, _), code in added.items()]
            removed_texts = [label + code.text for (label, _), code in removed.items()]
            at = place.at(next(iter(added.values()), None))
            owners = owners or (place.owner, place.owner)
            yield ConditionChange(at, key, owners, added_texts, removed_texts, through)


def _common(place: Place, old: Unit, new: Unit) -> Iterator[Finding]:
    if old.description.split() != new.description.split():
        help = "no check can read prose, so see that the code still does what it says"
        message = f"{place.name} has a new description{patch_lines([old.description], [new.description])}"
        yield place.finding("note", "description-changed", message, help=help)
    yield from skip_changes(place, old.skip, new.skip)
    yield from _examples(place, "example", old.examples, new.examples)
    yield from _examples(place, "holdout", old.holdout, new.holdout)


def skip_changes(place: Place, old: Sequence[str], new: Sequence[str]) -> Iterator[Finding]:
    """The checks that a unit has begun or ceased to skip."""
    for check in sorted(set(new) - set(old)):
        yield place.finding("warning", "skip-added", f"{place.name} now skips the `{check}` check")
    for check in sorted(set(old) - set(new)):
        yield place.finding("note", "skip-removed", f"{place.name} no longer skips the `{check}` check")


def _examples(place: Place, noun: str, old: Sequence[Example], new: Sequence[Example]) -> Iterator[Finding]:
    before = {(canonical(each.code.text), each.raises): each for each in old}
    after = {(canonical(each.code.text), each.raises): each for each in new}
    added = [example for key, example in after.items() if key not in before]
    removed = [example for key, example in before.items() if key not in after]
    claims = {claim[0]: (example, claim[1]) for example in added if (claim := _claim(example))}
    for was in removed[:]:
        call, answer = _claim(was) or ("", None)
        if call in claims and claims[call][1] != answer:
            now = claims.pop(call)[0]
            message = f"{place.name} must answer differently{patch_lines([_written(was)], [_written(now)])}"
            yield place.at(now.code).finding("breaking", f"{noun}-changed", message, call)
            added.remove(now)
            removed.remove(was)
    if removed:
        message = f"{place.name} drops {counted(len(removed), noun)}{patch_lines(map(_written, removed), ())}"
        yield place.finding("warning", f"{noun}-removed", message)
    if added:
        message = f"{place.name} adds {counted(len(added), noun)}{patch_lines((), map(_written, added))}"
        yield place.at(added[0].code).finding("note", f"{noun}-added", message)


def _claim(example: Example) -> tuple[str, object] | None:
    """The call and its answer, for an example that is `call == literal` or expects an exception."""
    match parse(example.code.text).body:
        case [ast.Expr(ast.Call() as call)] if example.raises:
            return ast.unparse(call), (Exception, example.raises)
        case [ast.Expr(ast.Compare(ast.Call() as call, [ast.Eq() | ast.Is()], [answer]))]:
            with suppress(ValueError, TypeError):
                return ast.unparse(call), ast.literal_eval(answer)
    return None


def _written(example: Example) -> str:
    return f"{example.code.text} raises {example.raises}" if example.raises else example.code.text


def _inputs(
    place: Place, old: Sequence[tuple[str, Code]], new: Sequence[tuple[str, Code]], renamed: Mapping[str, str]
) -> Iterator[Finding]:
    before = {renamed.get(name, name): code for name, code in old}
    for name, code in new:
        was = before.pop(name, None)
        if was is None or _meaning(was.text, {}) != _meaning(code.text, {}):
            instead = f"where it was {quoted(was.text)}" if was else "where it was any value of its type"
            message = f"{place.name} is now checked only on `{name}` from {quoted(code.text)}, {instead}"
            yield place.at(code).finding("warning", "inputs-changed" if was else "inputs-narrowed", message)
    for name, code in before.items():
        message = f"{place.name} is no longer checked only on `{name}` from {quoted(code.text)}"
        yield place.finding("note", "inputs-widened", message)


def _complexity(place: Place, old: Complexity | None, new: Complexity | None) -> Iterator[Finding]:
    place = place.at(new.call if new else None)
    for resource in ("time", "memory"):
        was, now = (getattr(each, resource, None) for each in (old, new))
        if was != now:
            looser = _GROWTH.index(now) > _GROWTH.index(was)
            words = [f"`{bound}`" if bound else "unbounded" for bound in (now, was)]
            message = f"the growth in {resource} of {place.name} is now {words[0]}, where it was {words[1]}"
            rule = "complexity-weaker" if looser else "complexity-stronger"
            yield place.finding("warning" if looser else "note", rule, message)
    if old and new and _meaning(old.call.text, {}) != _meaning(new.call.text, {}):
        calls = f"{quoted(new.call.text)} in place of {quoted(old.call.text)}"
        message = f"the growth of {place.name} is measured on {calls}"
        yield place.finding("warning", "complexity-changed", message)


def _meaning(expression: str, renamed: Mapping[str, str]) -> str:
    """The canonical form of an expression, with its parameters under their new names."""
    tree = _tree(expression)
    for node in ast.walk(tree):
        if isinstance(node, ast.Name):
            node.id = renamed.get(node.id, node.id)
        elif isinstance(node, ast.Attribute) and ast.unparse(node.value) == "old":
            node.attr = renamed.get(node.attr, node.attr)
    return canonical(ast.unparse(tree))


def _tree(expression: str) -> ast.Module:
    return parse(f"(\n{expression}\n)")


def _plain(codes: Iterable[Code]) -> list[tuple[str, Code]]:
    return [("", code) for code in codes]


def _identity(law: Law) -> tuple[object, ...]:
    """The variables, the condition and the `given` of a law. A law with no condition has only its prose."""
    if not law.holds:
        return (law.says.text.split(),)
    given = sorted(_meaning(code.text, {}) for code in law.given)
    return canonical(parameters_source(law.for_all.text)), _meaning(law.holds.text, {}), given


def _outline(cls: Class) -> ast.ClassDef:
    """The class with its attributes alone, since its methods are compared as units."""
    members = [f"{name}: ({code.text}\n)" for name, code in cls.attributes]
    body = "".join(f" {each}\n" for each in [*members, "pass"])
    (node,) = parse(f"{cls.signature.text}:\n{body}").body
    assert isinstance(node, ast.ClassDef)
    return node


def _with_init(cls: Class, other: Class) -> Sequence[Function]:
    """The methods, with the constructor that it has by default if only the other version lists one."""
    listed_by = [any(method.name == "__init__" for method in each.methods) for each in (cls, other)]
    return (init_of(cls, {}), *cls.methods) if listed_by == [False, True] else cls.methods
