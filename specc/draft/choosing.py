"""Chooses a few of a model's proposed conditions: those that the code meets, and that raise the strength."""

from collections import Counter
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass, field, replace

from specc.draft.proposals import Proposal, with_proposals
from specc.findings import Finding, errors_in
from specc.gate.gate import Gate
from specc.gate.results import Candidate, Report, Result
from specc.gate.strength import strength_of
from specc.jobs.strength import WrongResult
from specc.project.evidence import Strength
from specc.spec.clause_id import ClauseId
from specc.spec.name_checks import check_names

MOST_CHOSEN = 3  # For each function or method, and of laws. The author has to read them all.
SEARCH_CHECKS = ("examples", "properties")
LAST_CHECKS = (*SEARCH_CHECKS, "symbolic")  # Only the chosen few are worth the slowest check.

_FALSE_RULES = ("postcondition", "invariant")


@dataclass(frozen=True)
class ChosenCondition:
    """A proposal, with the unit's strength before and after it joins those that were chosen earlier."""

    proposal: Proposal
    unit: str
    before: Strength
    after: Strength
    refuses: str
    """A sentence about one wrong result that it rules out."""


@dataclass
class Choice:
    """What became of each proposal."""

    chosen: list[ChosenCondition] = field(default_factory=list)
    broken: dict[Proposal, Result] = field(default_factory=dict)
    """They hold on the examples, but not on the result's counterexample. They or the code may be wrong."""
    left_out: dict[Proposal, str] = field(default_factory=dict)
    """The others, each with the reason."""


def choose_conditions(
    gate: Gate,
    candidate: Candidate,
    unit: str,
    proposals: Iterable[Proposal],
    ask: Callable[[str], Iterable[Proposal]],
    rounds: int,
    last_checks: Collection[str] = LAST_CHECKS,
) -> Choice:
    """`candidate` meets its spec. Up to `rounds` times, `ask` is told of a wrong result that still passes."""
    chooser = _Chooser(gate, candidate, unit)
    chooser.add(proposals)
    allowed = chooser.measure()
    for _ in range(rounds):
        if not allowed or not chooser.add(ask(str(allowed[0]))):
            break
        allowed = chooser.measure()
    return chooser.finish(last_checks)


class _Chooser:
    def __init__(self, gate: Gate, candidate: Candidate, unit: str) -> None:
        self._gate = gate
        self._candidate = candidate
        self._unit = unit
        self._choice = Choice()
        self._seen: set[Proposal] = set()
        self._held: list[Proposal] = []
        """The proposals against which nothing has been found."""
        self._strength = Strength(0, 0)
        self._allowed: list[tuple[WrongResult, set[Proposal]]] = []
        """Each wrong result that the spec allows, with the proposals that would refuse it."""

    def add(self, proposals: Iterable[Proposal]) -> bool:
        """Take in the new proposals whose names are in scope, and say whether there were any."""
        count = len(self._held)
        used = {name: spec for name, (spec, _) in self._candidate.used.items()}
        for proposal in proposals:
            if proposal in self._seen:
                continue
            self._seen.add(proposal)
            spec, _ = with_proposals(self._candidate.spec, [proposal])
            if faults := errors_in(check_names(spec, used)):
                self._choice.left_out[proposal] = faults[0].message
            else:
                self._held.append(proposal)
        return len(self._held) > count

    def measure(self) -> list[WrongResult]:
        """The wrong results that pass even with every proposal that holds."""
        report = self._drop_failing(self._held, SEARCH_CHECKS)
        candidate, ids = self._extended(self._held)
        if reply := strength_of(self._gate, candidate, report, self._unit, list(ids)):
            self._strength = Strength(reply.tried, reply.refused)
            self._allowed = [
                (each, {ids[id] for id in each.refused_by if id in ids}) for each in reply.allowed
            ]
        return [result for result, refusers in self._allowed if refusers.isdisjoint(self._held)]

    def finish(self, checks: Collection[str]) -> Choice:
        """Choose, and choose again for as long as the code fails the spec with exactly the chosen ones."""
        count = None
        while count != len(self._held):
            count = len(self._held)
            self._choice.chosen = self._best_few()
            if chosen := [each.proposal for each in self._choice.chosen]:
                self._drop_failing(chosen, checks)
        unneeded = (proposal for proposal in self._held if proposal not in chosen)
        self._choice.left_out |= dict.fromkeys(unneeded, "the other conditions refuse as much, or more")
        return self._choice

    def _best_few(self) -> list[ChosenCondition]:
        """Take the proposal that refuses the most wrong results that are left, and the shorter of equals."""
        chosen: list[ChosenCondition] = []
        left, strength = self._allowed, self._strength
        while True:
            owners = Counter(each.proposal.owner for each in chosen)
            refusals = Counter(proposal for _, refusers in left for proposal in refusers)
            useful = [each for each in self._held if refusals[each] and owners[each.owner] < MOST_CHOSEN]
            if not useful:
                return chosen
            best = max(useful, key=lambda proposal: (refusals[proposal], -len(str(proposal))))
            after = Strength(strength.tried, strength.refused + refusals[best])
            example = next(result for result, refusers in left if best in refusers)
            chosen.append(ChosenCondition(best, self._unit, strength, after, str(example)))
            left, strength = [(result, refusers) for result, refusers in left if best not in refusers], after

    def _drop_failing(self, proposals: Sequence[Proposal], checks: Collection[str]) -> Report:
        """Drop proposals until the code passes with the rest of them. Returns the report on the rest."""
        while True:
            proposals = [proposal for proposal in proposals if proposal in self._held]
            candidate, ids = self._extended(proposals)
            report = self._gate.judge(candidate, checks)
            if not report.errors or not proposals:
                return report
            failed = [result for result in report.results if errors_in(result.findings)]
            clauses = ((ClauseId(result.findings[0].clause or ""), result) for result in failed)
            blamed = {ids.get(id, ids.get(id.owner)): result for id, result in clauses}
            if not any(blamed):  # Nothing says which one is at fault, as when one never finishes.
                blamed = {self._first_to_fail(proposals, checks): failed[0]}
            for proposal, result in blamed.items():
                if proposal:
                    self._drop(proposal, result)

    def _first_to_fail(self, proposals: Sequence[Proposal], checks: Collection[str]) -> Proposal:
        for count, proposal in enumerate(proposals[:-1], 1):
            if self._gate.judge(self._extended(proposals[:count])[0], checks).errors:
                return proposal
        return proposals[-1]

    def _drop(self, proposal: Proposal, result: Result) -> None:
        self._held.remove(proposal)
        finding = result.findings[0]
        # A postcondition may raise because the result is wrong, as `int(result)` does on empty text.
        raised = finding.rule == "condition-raised" and proposal.key == "postconditions"
        is_broken = raised or finding.rule in _FALSE_RULES
        if is_broken and result.check != "examples" and result.counterexample:
            self._choice.broken[proposal] = result
        else:
            self._choice.left_out[proposal] = describe_failure(finding)

    def _extended(self, proposals: Sequence[Proposal]) -> tuple[Candidate, dict[str, Proposal]]:
        spec, ids = with_proposals(self._candidate.spec, proposals)
        return replace(self._candidate, spec=spec, focus=[self._unit, *spec.laws]), ids


def describe_failure(finding: Finding) -> str:
    """The message and the call, on one line."""
    call = "; ".join((finding.call or "").split("\n"))
    return f"{finding.message}, in `{call}`" if call else finding.message
