"""Each function, class and law of a spec, with what the evidence says about each of its clauses."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence

from specc.printable import MANY_DROPPED, counted
from specc.project.evidence import CheckRecord, Strength, UnitRecord
from specc.review.report.views import ClauseView, ContractView, EvidenceLevel, Line, TargetView
from specc.spec.clause_id import EXAMPLE_SECTIONS, ClauseId
from specc.spec.model import Class, Code, Function, Law, Spec, Unit
from specc.spec.names import members

_RUN_THE_CODE = ("examples", "properties", "symbolic", "holdout")


def target_views(
    spec: Spec,
    checks: Sequence[CheckRecord] | None,
    records: Mapping[str, UnitRecord],
    code: Mapping[str, Sequence[Line]],
) -> Iterator[TargetView]:
    """`checks` is None if the module has no current evidence. Then nothing is claimed of any clause."""
    for unit in spec.units:
        recorded = _TargetEvidence(unit.name, checks)
        lines = code.get(unit.name, ())
        record = records.get(unit.name)
        strength = record.strength if record and recorded.known else None
        yield TargetView(
            id=unit.name,
            name=unit.name,
            kind="class" if isinstance(unit, Class) else "function",
            level=recorded.level(_constrains_result(unit)),
            line=unit.signature.line,
            contracts=[_contract(unit, member, recorded) for member in members(unit)],
            code=lines,
            checks=recorded.own,
            record=record,
            strength=strength,
            caveats=list(_caveats(unit, lines, recorded, strength)),
        )
    for index, law in enumerate(spec.invariants):
        recorded = _TargetEvidence(ClauseId.of_law(index), checks)
        yield TargetView(
            id=recorded.target,
            name=f"law {index + 1}",
            kind="law",
            level=recorded.level(True) if law.holds else "unchecked",
            line=(law.holds or law.says).line,
            contracts=[ContractView("", law.says.text, list(_law(law, recorded)))],
            checks=recorded.own,
        )


class _TargetEvidence:
    """The evidence about one target."""

    def __init__(self, target: str, checks: Sequence[CheckRecord] | None) -> None:
        self.target = target
        self.known = checks is not None
        self._checks = checks or ()
        self.own = [check for check in self._checks if check.target == target]
        self._proved = any(check.result == "proved" for check in self.own)

    def level(self, constrains_result: bool) -> EvidenceLevel:
        """If no condition constrains the result, following every path only proves that nothing crashes."""
        if not self.known:
            return "stale"
        if self._proved and constrains_result:
            return "proved"
        ran = any(check.name in _RUN_THE_CODE and check.count for check in self.own)
        evaluated = (ClauseId(id) for check in self._checks for id in check.clauses)
        reached = any(id.owner == self.target and id.section for id in evaluated)
        return "tested" if ran or reached else "unchecked"

    def condition(self, id: ClauseId, code: Code, prefix: str = "") -> ClauseView:
        """A clause that has to hold on every input. The id of a law's `holds` has no section."""
        key, text, counts = id.section or "holds", prefix + code.text, self._counts(id)
        total = sum(count for _, count in counts)
        if not total:
            return self._unreached(key, text, code.line)
        if self._proved:
            return ClauseView(key, text, code.line, "proved", "proved", counts)
        evidence = f"{'raised' if key == 'raises' else 'held'} {counted(total, 'time')}"
        return ClauseView(key, text, code.line, evidence, "tested", counts)

    def once(self, id: ClauseId, text: str, line: int, evidence: str) -> ClauseView:
        """A clause that is run as it is written."""
        if not self._counts(id):
            return self._unreached(id.section, text, line)
        return ClauseView(id.section, text, line, evidence, "tested")

    def _unreached(self, key: str, text: str, line: int) -> ClauseView:
        return ClauseView(key, text, line, "not reached" if self.known else "", "unchecked")

    def _counts(self, id: str) -> tuple[tuple[str, int], ...]:
        counts: Counter[str] = Counter()
        for check in self._checks:
            if count := check.clauses.get(id):
                counts[check.name] += count
        return tuple(counts.items())


def _constrains_result(unit: Unit) -> bool:
    return any(each.invariants if isinstance(each, Class) else each.postconditions for each in members(unit))


def _contract(unit: Unit, member: Unit, recorded: _TargetEvidence) -> ContractView:
    owner = unit.name if member is unit else f"{unit.name}.{member.name}"
    stated = _class(member, recorded) if isinstance(member, Class) else _function(owner, member, recorded)
    clauses = list(stated)
    for key, examples in zip(EXAMPLE_SECTIONS, (member.examples, member.holdout), strict=True):
        for index, example in enumerate(examples):
            text = example.code.text.strip() + (f"  # raises {example.raises}" if example.raises else "")
            clauses.append(recorded.once(ClauseId.of(owner, key, index), text, example.code.line, "passed"))
    clauses += (ClauseView("skip", check, None, "not run", "unchecked") for check in member.skip)
    return ContractView(member.signature.text, member.description, clauses)


def _class(cls: Class, recorded: _TargetEvidence) -> Iterator[ClauseView]:
    yield from (ClauseView("attributes", f"{name}: {code.text}", code.line) for name, code in cls.attributes)
    for index, code in enumerate(cls.invariants):
        yield recorded.condition(ClauseId.of(cls.name, "invariants", index), code)


def _function(owner: str, function: Function, recorded: _TargetEvidence) -> Iterator[ClauseView]:
    for code in function.preconditions:
        yield ClauseView("preconditions", code.text, code.line, "assumed")
    for index, (name, code) in enumerate(function.raises):
        yield recorded.condition(ClauseId.of(owner, "raises", index), code, f"{name}: ")
    for index, code in enumerate(function.postconditions):
        yield recorded.condition(ClauseId.of(owner, "postconditions", index), code)
    yield from (ClauseView("mutates", name) for name in function.mutates)
    yield from _inputs(function.inputs)
    if bounds := function.complexity:
        stated = (f"{kind} O({bound})" for kind in ("time", "memory") if (bound := getattr(bounds, kind)))
        text = f"{bounds.call.text.strip()}  # {', '.join(stated)}"
        yield recorded.once(ClauseId.of(owner, "complexity"), text, bounds.call.line, "measured")


def _law(law: Law, recorded: _TargetEvidence) -> Iterator[ClauseView]:
    if law.for_all.text.strip():
        yield ClauseView("for_all", law.for_all.text, law.for_all.line)
    yield from (ClauseView("given", code.text, code.line, "assumed") for code in law.given)
    yield from _inputs(law.inputs)
    if law.holds:
        yield recorded.condition(ClauseId(recorded.target), law.holds)


def _inputs(inputs: Sequence[tuple[str, Code]]) -> Iterator[ClauseView]:
    for name, code in inputs:
        yield ClauseView("inputs", f"{name}: {code.text}", code.line, "narrows the search")


def _caveats(
    unit: Unit, lines: Sequence[Line], recorded: _TargetEvidence, strength: Strength | None
) -> Iterator[str]:
    if missed := sum(line.mark == "unreached" for line in lines):
        yield f"{counted(missed, 'line')} not reached"
    if isinstance(unit, Function) and not unit.postconditions:
        yield "no postcondition"
    if strength and strength.is_weak:
        yield f"weak spec (strength {strength.percent}%)"
    for check in sorted({check for each in members(unit) for check in each.skip}):
        yield f"skips {check}"
    for record in recorded.own:
        if record.name == "properties" and record.dropped > MANY_DROPPED * record.count:
            yield f"{counted(record.dropped, 'input')} dropped as invalid"
    if expensive := sum(check.expensive for check in recorded.own):
        yield f"{counted(expensive, 'input')} too expensive"
