"""Whether changed conditions are stronger or weaker, each way shown by an input or not claimed."""

import textwrap
from collections.abc import Iterator
from contextlib import suppress
from typing import Any, NamedTuple

from specc.emit.module import assemble, split
from specc.findings import Finding
from specc.gate.gate import Gate
from specc.gate.results import Candidate
from specc.printable import counted
from specc.review.diff.messages import Impact, listed, patch_lines
from specc.review.diff.spec_changes import ConditionChange
from specc.review.diff.versions import Version
from specc.review.differences.compare import failure_in, run_together
from specc.spec.model import Class, Unit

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


class _Search(NamedTuple):
    """For an input that one version of the conditions lets through and the other does not."""

    tried: int = 0
    failure: str | None = None
    witness: dict[str, Any] | None = None


def condition_changes(old: Version, new: Version, change: ConditionChange, gate: Gate) -> list[Finding]:
    """One finding, or one for each direction if both are shown."""
    key, added, removed, through = change.key, change.added, change.removed, change.through
    # Conditions that are only added to cannot get weaker, but for a law's `given`.
    either = bool(through) or key == "law"
    stronger = _search(gate, old, new, change, weaker=False) if added or either else None
    weaker = _search(gate, old, new, change, weaker=True) if removed or either else None
    searches = {word: found for word, found in (("stronger", stronger), ("weaker", weaker)) if found}
    shown = {word: found.witness for word, found in searches.items() if found.witness}
    place, noun = change.place, _NOUNS.get(key, key)
    subject = f"a law of {place.name} is" if key == "law" else f"the `{key}` of {place.name} are"
    cause = f", through {listed(through)}" if through else ""
    lines = patch_lines(removed, added)
    unshown = [_nothing_found(word, found) for word, found in searches.items() if not found.witness]
    if not shown:
        if not (added or removed or any(found.failure for found in searches.values())):
            return []
        harmless = list(searches) == ["weaker" if key == "preconditions" else "stronger"] and key != "raises"
        verdict = f"{next(iter(searches))} or the same" if len(searches) == 1 else "different"
        message = f"{subject} {verdict}{cause}: {_nothing_shown(list(searches.values()))}{lines}"
        rule = "not-compared" if any(found.failure for found in searches.values()) else f"{noun}-changed"
        return [place.finding("note" if harmless else "warning", rule, message)]
    findings = []
    for word, witness in shown.items():
        verdict = "neither stronger nor weaker" if len(shown) == 2 else word
        evidence = _SHOWN[key][word == "weaker"].format(**witness)
        evidence += ", as the old code does" * witness["actual"]
        impact = "breaking" if witness["actual"] else _impact(key, word)
        message = "\n".join([f"{subject} {verdict}{cause}: {evidence}{lines}", *unshown])
        findings.append(place.finding(impact, f"{noun}-{word}", message, witness["call"]))
    return findings


def _impact(key: str, word: str) -> Impact:
    if key == "raises" or (key, word) == ("preconditions", "stronger"):
        return "breaking"
    return "warning" if word == "weaker" and key != "preconditions" else "note"


def _nothing_found(word: str, search: _Search) -> str:
    if search.failure:
        return f"(whether also {word} is not known: {search.failure})"
    return f"(not shown to be {word} too, in {counted(search.tried, 'input')})"


def _nothing_shown(searches: list[_Search]) -> str:
    if failure := next((each.failure for each in searches if each.failure), None):
        return f"no comparison could be made, as {failure}"
    return f"no input was found that tells them apart, in {sum(each.tried for each in searches):,} tried"


def _search(gate: Gate, old: Version, new: Version, change: ConditionChange, *, weaker: bool) -> _Search:
    """Both specs stand over the same code, so that only their conditions can tell an input apart."""
    name, (old_owner, new_owner) = change.place.spec.name, change.owners
    sides = [(old, old_owner), (new, new_owner)]
    (lenient, lenient_owner), (strict, strict_owner) = sides[::-1] if weaker else sides
    # A law asks most where it applies, so its inputs come from the strict side.
    one, other = (strict, lenient) if change.key == "law" else (lenient, strict)
    owners = [strict_owner, lenient_owner] if one is strict else [lenient_owner, strict_owner]
    first = None
    for author, donor in _donors(name, lenient, strict):
        if _is_about_state(change) and change.place.owner.partition(".")[0] not in donor:
            first = first or _Search(failure="the class has no built code")
            continue
        subjects = _over(one, donor, name), _over(other, donor, name)
        job = "specc.jobs.child.compare.witness:witness"
        whose: dict[str, Any] = {"is_old": one is old, "own_code": author is one}
        answer = run_together(gate, job, *subjects, key=change.key, owners=owners, **whose)
        found = _Search(answer.get("count", 0), failure_in(answer), answer.get("witness"))
        if found.witness or not found.failure:
            return found
        first = first or found
    assert first
    return first


def _is_about_state(change: ConditionChange) -> bool:
    """Whether it takes a real instance."""
    return change.key == "invariants" or (change.key == "postconditions" and "." in change.place.owner)


def _donors(name: str, *versions: Version) -> Iterator[tuple[Version | None, dict[str, str]]]:
    """The code of each unit: from either version, and at last none."""
    for version in versions:
        with suppress(SyntaxError, ValueError):
            if source := version.code(name):
                yield version, split(version.specs[name], source)
    yield None, {}


def _over(version: Version, donor: dict[str, str], name: str) -> Candidate:
    used = {}
    for each in version.used(name):
        used[each] = version.specs[each], version.code(each) or _module(version, each, {})
    return Candidate(version.specs[name], _module(version, name, donor), used)


def _module(version: Version, name: str, donor: dict[str, str]) -> str:
    """The donor's code under this version's types and signatures, with stand-ins for the units it lacks."""
    spec = version.specs[name]
    code = {unit.name: donor.get(unit.name) or _stand_in(unit) for unit in spec.units}
    try:
        return assemble(spec, code, used=[version.specs[use.text] for use in spec.uses])
    except SyntaxError:
        return ""


def _stand_in(unit: Unit) -> str:
    if not isinstance(unit, Class):
        # An empty instance will do for the conditions of a method that are about its arguments.
        body = "pass" if unit.name == "__init__" else "raise NotImplementedError"
        return f"{unit.signature.text}:\n    {body}\n"
    members = [*(f"{name}: {code.text}" for name, code in unit.attributes), *map(_stand_in, unit.methods)]
    return f"{unit.signature.text}:\n" + textwrap.indent("\n".join(members) or "pass", "    ")
