"""Collects the findings about each module whose spec or code has changed."""

import warnings
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial

from specc.findings import Finding, errors_in
from specc.gate.gate import Gate
from specc.printable import counted
from specc.review.diff.code_changes import SandboxTask, code_changes
from specc.review.diff.condition_changes import condition_changes
from specc.review.diff.declaration_changes import dependency_changes, redefined
from specc.review.diff.messages import Place, about_file, listed
from specc.review.diff.spec_changes import skip_changes, spec_changes
from specc.review.diff.versions import Version
from specc.spec.model import Spec
from specc.spec.names import exports, members


def module_changes(
    old: Version, new: Version, names: Sequence[str], progress: Callable[[str], object]
) -> list[Finding]:
    """`names` are in build order. The sandbox starts only if some change needs a search."""
    with warnings.catch_warnings(action="ignore"):  # Python warns of "\d" each time that it parses it.
        old.load(names)
        new.load(names)
        changes = list(_changes(old, new, names))
        tasks = [each for each in changes if not isinstance(each, Finding)]
        if not tasks:
            return [each for each in changes if isinstance(each, Finding)]
        progress(f"searching for inputs to answer {counted(len(tasks), 'question')}")
        findings: list[Finding] = []
        # The gate closes first, so that an interrupt ends the jobs that the threads wait for.
        gate = Gate(new.settings)
        with ThreadPoolExecutor(gate.cores) as pool, gate:
            results = pool.map(lambda task: task(gate), tasks)
            for change in changes:
                findings += [change] if isinstance(change, Finding) else next(results)
        return findings


def _changes(old: Version, new: Version, names: Sequence[str]) -> Iterator[Finding | SandboxTask]:
    offered: dict[str, set[str]] = {}
    """The public names of each spec that mean something else now."""
    recoded: set[str] = set()
    for name in names:
        before, after = old.specs.get(name), new.specs.get(name)
        if after is None:
            gone = f", and with it {listed(exports(before))}" if before and exports(before) else ""
            yield about_file("breaking", "spec-removed", f"`{name}` is gone{gone}", old.paths[name])
            continue
        uses = after.used
        if before:
            changed = redefined(before, after, {each for use in uses for each in offered.get(use, ())})
            offered[name] = changed.intersection(exports(after))
            for each in spec_changes(before, after, changed):
                yield each if isinstance(each, Finding) else partial(condition_changes, old, new, each)
        elif name in old.paths:
            yield _unreadable(old, after)
        else:
            yield from _added(after)
        inherited = not recoded.isdisjoint(uses)
        if inherited or old.code(name) != new.code(name):
            recoded.add(name)
        yield from code_changes(old, new, name, inherited)


def _unreadable(old: Version, spec: Spec) -> Finding:
    place = Place(spec)
    fault = next((each for each in errors_in(old.errors) if each.path == old.paths[spec.name]), None)
    why = f"line {fault.line}: {fault.message}" if fault else "a spec that it used is at fault"
    message = f"the meaning of {place.name} was not compared, as its old spec cannot be read ({why})"
    return place.finding("warning", "not-compared", message, help="review the whole spec as if it were new")


def _added(spec: Spec) -> Iterator[Finding]:
    """A new spec, with the dependencies and skipped checks that a reviewer should know about."""
    place = Place(spec)
    names = listed(exports(spec)) or "no names"
    yield place.finding("note", "spec-added", f"{place.name} is new, with {names}")
    yield from dependency_changes(Spec(spec.name, spec.path), spec)
    for unit in spec.units:
        for member in members(unit):
            yield from skip_changes(Place(spec, unit.name, member.signature), (), member.skip)
