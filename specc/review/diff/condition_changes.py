"""Whether changed conditions are stronger or weaker. Neither is claimed without a witness input."""

import textwrap
from collections.abc import Iterator
from contextlib import suppress

from specc.emit.module import assemble
from specc.findings import Finding
from specc.gate.gate import Gate
from specc.gate.results import Candidate
from specc.jobs.compare import WITNESS, WitnessReply, WitnessRequest
from specc.printable import counted
from specc.review.diff.messages import Impact, listed, patch_lines
from specc.review.diff.spec_changes import ConditionChange
from specc.review.diff.versions import Version
from specc.review.differences.compare import failure_text
from specc.spec.model import Class, Unit
from specc.spec.unit_code import split

_NOUNS = {"preconditions": "precondition", "postconditions": "postcondition", "invariants": "invariant"}
_SHOWN = {
    "preconditions": ("this call was valid, and is now excluded", "this call was excluded, and is now valid"),
    "raises": (
        "this call had to {lenient}, and must now {strict}",
        "this call had to {strict}, and must now {lenient}",
    ),
    "postconditions": ("this call may no longer {lenient}", "this call may now {lenient}"),
    "invariants": ("this state was allowed, and now is not", "this state was not allowed, and now is"),
    "law": (
        "on this input the new law {strict}, and the old {lenient}",
        "on this input the old law {strict}, and the new {lenient}",
    ),
}
"""What an input shows, if the conditions are stronger and if they are weaker."""


def condition_changes(old: Version, new: Version, change: ConditionChange, gate: Gate) -> list[Finding]:
    """One finding, or one for each direction if both are shown."""
    key, added, removed, through = change.key, change.added, change.removed, change.through
    # Conditions that are only added to cannot get weaker, except that a law can gain a `given`.
    either = bool(through) or key == "law"
    searches = {}
    if added or either:
        searches["stronger"] = _search(gate, old, new, change, weaker=False)
    if removed or either:
        searches["weaker"] = _search(gate, old, new, change, weaker=True)
    witnesses = {direction: reply.witness for direction, reply in searches.items() if reply.witness}
    place, noun = change.place, _NOUNS.get(key, key)
    subject = f"a law of {place.name} is" if key == "law" else f"the `{key}` of {place.name} are"
    cause = f", through {listed(through)}" if through else ""
    lines = patch_lines(removed, added)
    if not witnesses:
        failed = any(reply.failure for reply in searches.values())
        if not (added or removed or failed):
            return []
        harmless = all(_impact(key, direction) == "note" for direction in searches)
        verdict = f"{next(iter(searches))} or the same" if len(searches) == 1 else "different"
        message = f"{subject} {verdict}{cause}: {_nothing_shown(list(searches.values()))}{lines}"
        rule = "not-compared" if failed else f"{noun}-changed"
        return [place.finding("note" if harmless else "warning", rule, message)]
    caveats = [_nothing_found(direction, reply) for direction, reply in searches.items() if not reply.witness]
    findings = []
    for direction, witness in witnesses.items():
        verdict = "neither stronger nor weaker" if len(witnesses) == 2 else direction
        if_stronger, if_weaker = _SHOWN[key]
        template = if_weaker if direction == "weaker" else if_stronger
        shown = template.format(lenient=witness.lenient, strict=witness.strict)
        if witness.actual:
            shown += ", as the old code does"
        impact = "breaking" if witness.actual else _impact(key, direction)
        message = "\n".join([f"{subject} {verdict}{cause}: {shown}{lines}", *caveats])
        findings.append(place.finding(impact, f"{noun}-{direction}", message, witness.call))
    return findings


def _impact(key: str, direction: str) -> Impact:
    if key == "raises" or (key, direction) == ("preconditions", "stronger"):
        return "breaking"
    return "warning" if direction == "weaker" and key != "preconditions" else "note"


def _nothing_found(direction: str, search: WitnessReply) -> str:
    if search.failure:
        return f"(whether also {direction} is not known: {search.failure})"
    return f"(not shown to be {direction} too, in {counted(search.tried, 'input')})"


def _nothing_shown(searches: list[WitnessReply]) -> str:
    if failure := next((each.failure for each in searches if each.failure), None):
        return f"no comparison could be made, as {failure}"
    return f"no input was found that tells them apart, in {sum(each.tried for each in searches):,} tried"


def _search(gate: Gate, old: Version, new: Version, change: ConditionChange, *, weaker: bool) -> WitnessReply:
    """Both specs are loaded with the same code, so that only their conditions can tell an input apart."""
    name, (old_owner, new_owner) = change.place.spec.name, change.owners
    lenient, strict = (new, old) if weaker else (old, new)
    # A law asks most where it applies, so its inputs come from the strict version.
    own, other = (strict, lenient) if change.key == "law" else (lenient, strict)
    owner, other_owner = (old_owner, new_owner) if own is old else (new_owner, old_owner)
    failures = []
    for author, code in _code_to_try(name, lenient, strict):
        if _needs_instance(change) and change.place.owner.partition(".")[0] not in code:
            failures.append(WitnessReply(0, "the class has no built code"))
            continue
        second = gate.jobs(_candidate(other, code, name))
        request = WitnessRequest(second.module, change.key, owner, other_owner, own is old, author is old)
        reply = gate.jobs(_candidate(own, code, name)).run(WITNESS, request, other_specs=second.specs)
        if not isinstance(reply, WitnessReply):
            reply = WitnessReply(0, failure_text(reply))
        if not reply.failure:
            return reply
        failures.append(reply)
    return failures[0]


def _needs_instance(change: ConditionChange) -> bool:
    return change.key == "invariants" or (change.key == "postconditions" and "." in change.place.owner)


def _code_to_try(name: str, *versions: Version) -> Iterator[tuple[Version | None, dict[str, str]]]:
    """Each version with the code of its units, and last no code at all, which leaves only stubs."""
    for version in versions:
        with suppress(SyntaxError, ValueError):
            if source := version.code(name):
                yield version, split(version.specs[name], source)
    yield None, {}


def _candidate(version: Version, code: dict[str, str], name: str) -> Candidate:
    used = {}
    for each in version.used(name):
        used[each] = version.specs[each], version.code(each) or _module(version, each, {})
    return Candidate(version.specs[name], _module(version, name, code), used)


def _module(version: Version, name: str, code: dict[str, str]) -> str:
    """Some code under this version's types and signatures, with stubs for the units it lacks."""
    spec = version.specs[name]
    units = {unit.name: code.get(unit.name) or _stub(unit) for unit in spec.units}
    try:
        return assemble(spec, units, used=[version.specs[use.text] for use in spec.uses])
    except SyntaxError:
        return ""


def _stub(unit: Unit) -> str:
    if not isinstance(unit, Class):
        # An empty instance will do for the conditions of a method that are about its arguments.
        body = "pass" if unit.name == "__init__" else "raise NotImplementedError"
        return f"{unit.signature.text}:\n    {body}\n"
    members = [*(f"{name}: {code.text}" for name, code in unit.attributes), *map(_stub, unit.methods)]
    return f"{unit.signature.text}:\n" + textwrap.indent("\n".join(members) or "pass", "    ")
