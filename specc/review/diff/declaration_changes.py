"""Changes in what a spec declares for all its units: its prose, dependencies, types and helpers."""

import ast
import difflib
from collections.abc import Iterator
from dataclasses import replace

from specc.findings import Finding
from specc.gate.checks.static.imports import prefixes
from specc.gate.checks.static.policy import PURE_STDLIB
from specc.pycode.nodes import Def
from specc.review.diff.changed_names import UNNAMED, Definitions
from specc.review.diff.messages import Place, listed, patch_lines, quoted
from specc.review.diff.signature_changes import SignatureChange, class_changes, signature_changes
from specc.spec.model import Code, Spec
from specc.spec.names import declared_modules


def declaration_changes(old: Spec, new: Spec) -> Iterator[Finding]:
    """The changes in everything but the units and the laws."""
    place = Place(new)
    if old.description.split() != new.description.split():
        message = f"{place.name} has a new description{patch_lines([old.description], [new.description])}"
        yield place.finding("note", "description-changed", message)
    yield from dependency_changes(old, new)
    yield from _types(old, new)
    yield from _helpers(old, new)


def redefined(old: Spec, new: Spec, inherited: set[str]) -> set[str]:
    """The types and helpers that mean something else now. `inherited` are those of the used specs."""
    before, after = (Definitions(f"{spec.types.text}\n{spec.helpers.text}") for spec in (old, new))
    changed = before.differing(after) | inherited
    if UNNAMED in changed:
        changed |= before.in_unnamed | after.in_unnamed
    return changed | {name for name in after.meanings if after.reach([name]) & changed}


def signature_findings(place: Place, name: str, changes: Iterator[SignatureChange]) -> Iterator[Finding]:
    """One finding for each change in the signature of `name`."""
    for change in changes:
        yield place.finding("breaking" if change.breaking else "note", change.rule, f"{name} {change.words}")


def dependency_changes(old: Spec, new: Spec) -> Iterator[Finding]:
    """In `uses`, and in the modules that the code may import beyond the pure standard ones."""
    place, before, after = Place(new), declared_modules(old), declared_modules(new)
    for name in sorted(before ^ after):
        if (PURE_STDLIB | (before & after) | {"__future__"}).intersection(prefixes(name)):
            continue
        if name in after:
            code = next((each for each in new.dependencies if each.text == name), new.types)
            message = f"{place.name} may now import `{name}`"
            yield place.at(code).finding("warning", "dependency-added", message)
        else:
            yield place.finding("note", "dependency-removed", f"{place.name} no longer depends on `{name}`")
    for use in new.uses:
        if use not in old.uses:
            yield place.at(use).finding("warning", "dependency-added", f"{place.name} now uses `{use.text}`")
    for use in old.uses:
        if use not in new.uses:
            yield place.finding("note", "dependency-removed", f"{place.name} no longer uses `{use.text}`")


def _types(old: Spec, new: Spec) -> Iterator[Finding]:
    units = {unit.name for unit in (*old.units, *new.units)}
    for name, was, now, place in _differing(old.types, new.types, new):
        public = bool(name) and not name.startswith("_")
        title = f"`{new.name}.{name}`" if name else place.name
        if name in units:
            continue
        if now is None:
            message = f"{title} is gone from `types`" if name else f"{title} no longer runs {_text(was)}"
            yield place.finding("breaking" if public else "note", "type-removed", message)
        elif was is None:
            yield place.finding("note", "type-added", f"{place.name} adds {_text(now)} to `types`")
        elif public and (findings := list(signature_findings(place, title, _shape_changes(was, now)))):
            yield from findings
        else:
            kind_changed = public and type(was) is not type(now) and isinstance(was, Def | ast.ClassDef)
            message = f"{title} is defined differently in `types`{_changed_lines(was, now)}"
            yield place.finding("breaking" if kind_changed else "warning", "type-changed", message)


def _shape_changes(old: ast.stmt, new: ast.stmt) -> Iterator[SignatureChange]:
    if isinstance(old, ast.ClassDef) and isinstance(new, ast.ClassDef):
        yield from class_changes(old, new)
    elif isinstance(old, Def) and isinstance(new, Def):
        yield from signature_changes(old, new)


def _helpers(old: Spec, new: Spec) -> Iterator[Finding]:
    added, removed = [], []
    for name, was, now, place in _differing(old.helpers, new.helpers, new):
        if name and was is None:
            added.append(name)
        elif name and now is None:
            removed.append(name)
        else:
            what = f"the helper `{name}`" if name else "a statement of `helpers`"
            message = f"{place.name} has changed {what}, and with it every check that relies on it"
            message += _changed_lines(was, now)
            yield place.finding("warning", "helper-changed", message)
    place = Place(new).at(new.helpers)
    if added:
        yield place.finding("note", "helper-added", f"{place.name} adds to `helpers`: {listed(added)}")
    if removed:
        yield place.finding("note", "helper-removed", f"{place.name} drops from `helpers`: {listed(removed)}")


def _differing(
    old: Code, new: Code, spec: Spec
) -> Iterator[tuple[str, ast.stmt | None, ast.stmt | None, Place]]:
    """Each name that is defined differently, or imported from elsewhere, with both statements."""
    before, after = Definitions(old.text), Definitions(new.text)
    for name in sorted(before.differing(after)):
        was, now = before.nodes.get(name), after.nodes.get(name)
        if name in before.meanings and name in after.meanings:
            was, now = was or before.imports[name], now or after.imports[name]
        if was or now:
            yield name, was, now, Place(spec).at(replace(new, line=new.line + now.lineno - 1) if now else new)


def _changed_lines(old: ast.stmt | None, new: ast.stmt | None) -> str:
    """The lines that only one of two statements has."""
    before, after = (ast.unparse(node).splitlines() if node else [] for node in (old, new))
    compared = list(difflib.Differ().compare(before, after))
    removed = [line[2:] for line in compared if line.startswith("-")]
    added = [line[2:] for line in compared if line.startswith("+")]
    return patch_lines(removed, added)


def _text(node: ast.stmt | None) -> str:
    assert node
    return f"`{node.name}`" if isinstance(node, Def | ast.ClassDef) else quoted(ast.unparse(node))
