"""Changes in a built module: who wrote each unit that is new, and whether it answers as it did."""

import textwrap
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial

from specc.findings import Finding
from specc.gate.gate import Gate
from specc.gate.results import Candidate
from specc.printable import counted, describe_inputs
from specc.project.evidence import Evidence, digest
from specc.review.diff.changed_names import UNNAMED, Definitions
from specc.review.diff.messages import Place, listed
from specc.review.diff.versions import Version, changed_imports
from specc.review.differences.bugs import bug_on
from specc.review.differences.compare import both_answers, compare

SandboxTask = Callable[[Gate], list[Finding]]
"""A comparison that has to run code in the sandbox."""


def code_changes(old: Version, new: Version, name: str, inherited: bool) -> Iterator[Finding | SandboxTask]:
    """`inherited` says that the code of a module which it uses has changed."""
    spec, before, after = new.specs[name], old.code(name), new.code(name)
    place, units = Place(spec), [unit.name for unit in spec.units]
    old_evidence, new_evidence = old.evidence(name), new.evidence(name)
    if old_evidence and new_evidence:
        yield from _budgets(place, old_evidence, new_evidence)
    imports = changed_imports(old, new, new_evidence.imports) if before and new_evidence else []
    if after is None or (before == after and not inherited and not imports):
        return
    if imports:
        message = f"{place.name} imports code of the project that has changed, in {listed(imports)}"
        yield place.finding("note", "import-changed", message)
    try:
        was, now = Definitions(before or ""), Definitions(after)
    except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
        why = f"line {error.lineno}: {error.msg}" if isinstance(error, SyntaxError) else repr(error)
        message = f"the code of {place.name} was not compared, as one version is not Python ({why})"
        yield place.finding("warning", "not-compared", message)
        return
    changed, built = was.differing(now), [unit for unit in units if unit in now.nodes]
    given = {*units, *Definitions(spec.types.text).meanings}
    reached = was.reach(given) | now.reach(given) | was.imports.keys() | now.imports.keys()
    # Code that no unit reads can still affect every unit, as a decorator that fills a table does.
    unread = (changed - reached).intersection(now.nodes)
    everywhere = UNNAMED in changed or any(each.startswith("_") for each in unread)
    rewritten = [unit for unit in built if everywhere or changed & now.reach([unit], given)]
    yield from _origins(place, rewritten, old_evidence, new_evidence, after)
    if before is None:
        if name in old.paths:
            message = f"the behaviour of {place.name} was not compared: the commit has no code for it"
            yield place.finding("note", "not-compared", message, help="commit the built code with its spec")
        return
    if inherited:
        changed |= {each for each, node in now.imports.items() if getattr(node, "level", 0)}
    # If the old spec can no longer be read, the old code is loaded under the new spec.
    first = _candidate(old if name in old.specs else new, old, name, was)
    second = _candidate(new, new, name, now)
    for unit in built:
        if unit in was.nodes and (everywhere or imports or changed & (was.reach([unit]) | now.reach([unit]))):
            at = Place(spec, unit, spec.unit(unit).signature)
            if not (first and second):
                message = f"the behaviour of {at.name} was not compared: a module that it uses is not built"
                yield at.finding("warning", "not-compared", message)
            elif any(each.name == unit for each in first.spec.units):
                yield partial(_behaviour, at, first, second)


def _candidate(specs: Version, code: Version, name: str, defined: Definitions) -> Candidate | None:
    """The module, with the units of its spec that it defines. None if a module that it uses is not built."""
    spec, evidence = specs.specs[name], code.evidence(name)
    classes = tuple(each for each in spec.classes if each.name in defined.nodes)
    functions = tuple(each for each in spec.functions if each.name in defined.nodes)
    used = {each: (specs.specs[each], code.code(each) or "") for each in specs.used(name)}
    if not all(source for _, source in used.values()):
        return None
    spec = replace(spec, classes=classes, functions=functions)
    counterexamples = evidence.counterexamples if evidence else {}
    return Candidate(spec, code.code(name) or "", used, counterexamples, modules=code.modules)


def _origins(
    place: Place, units: list[str], old: Evidence | None, new: Evidence | None, code: str
) -> Iterator[Finding]:
    if not units:
        return
    if new is None or new.files[new.module] != digest(code):
        message = f"{place.name} has new code that specc did not write or accept, in {listed(units)}"
        help = f"run `specc adopt {place.spec.name}` to put it through the gate"
        yield place.finding("warning", "code-unchecked", message, help=help)
        return
    for unit in units:
        record = new.units.get(unit)
        was = old.units.get(unit) if old else None
        if record is None or (was and was.code == record.code):
            continue
        author = f"written by the model `{record.origin}` in {counted(record.attempts, 'attempt')}"
        words = "supplied by a person or an agent" if record.origin == "supplied" else author
        if was and was.origin != record.origin:
            old_author = "supplied" if was.origin == "supplied" else f"by `{was.origin}`"
            words += f"; the old code was {old_author}"
        at = Place(place.spec, unit, place.spec.unit(unit).signature)
        yield at.finding("note", "code-changed", f"{at.name} has new code, {words}{_tested(new, unit)}")


def _tested(evidence: Evidence, unit: str) -> str:
    for check in evidence.checks:
        if (check.name, check.target) == ("properties", unit):
            inputs = describe_inputs(check.count, check.reached, check.dropped, check.expensive)
            return f"\nit passed on {inputs}"
    return ""


def _budgets(place: Place, old: Evidence, new: Evidence) -> Iterator[Finding]:
    for key in ("inputs", "paths"):
        if (now := new.budget.get(key, 0)) < (then := old.budget.get(key, 0)):
            message = f"{place.name} was accepted on a budget of {now:,} {key}, down from {then:,}"
            yield place.finding("warning", "budget-lowered", message)


def _help_to_keep(example: str) -> str:
    if "\n" in example or "`" in example:
        return f"to keep the old answer, add this example:\n{textwrap.indent(example, '    ')}"
    return f"to keep the old answer, add the example `{example}`"


def _behaviour(place: Place, old: Candidate, new: Candidate, gate: Gate) -> list[Finding]:
    found = compare(gate, old, new, place.owner)
    if difference := found.difference:
        bug = bug_on(gate, new, [place.owner], found.stored_input)
        message = f"{place.name} answers differently\n{both_answers(difference, 'old', 'new')}"
        help = _help_to_keep(difference.example) if difference.example else None
        changed = place.finding("breaking", "behaviour-changed", message, difference.call, help)
        return [replace(bug, breaking=True), replace(changed, help=None)] if bug else [changed]
    if found.failure:
        message = f"the behaviour of {place.name} was not compared: {found.failure}"
        return [place.finding("warning", "not-compared", message)]
    message = f"the old and the new {place.name} agree on the {counted(found.tried, 'input')} tried"
    return [place.finding("note", "behaviour-alike", message)]
