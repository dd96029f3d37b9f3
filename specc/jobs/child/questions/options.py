"""Runs the opinions and the mutants on a pool of inputs, to learn what each call could settle."""

import itertools
from collections.abc import Iterable, Iterator, Mapping, Sequence

from specc.jobs.child.compare.calls import Strictness
from specc.jobs.child.compare.pool import Trial, Variant
from specc.jobs.child.questions.kinds import input_kinds, kinds_of
from specc.jobs.child.questions.ranking import Groups, Option, Topic

REJECTED_WEIGHT = 0.5
"""An opinion that breaks the spec on some other input is a poorer witness than one that meets it."""


class OptionMaker:
    """`opinions` says of each whether it meets the spec, as far as is known. `mutants` all do."""

    def __init__(
        self, opinions: Mapping[Variant, bool], mutants: Sequence[Variant], strictness: Strictness
    ) -> None:
        self.opinions = opinions
        self.mutants = mutants
        self.strictness = strictness

    def options(self, trial: Trial, mutants: Sequence[Variant]) -> Iterator[Option]:
        """The calls of an input at which some variant first differs, and its last call that has an answer."""
        at = {each: each.first_difference(trial, self.strictness) for each in (*self.opinions, *mutants)}
        final = final_calls(trial)
        for index in sorted({index for index in at.values() if index is not None} | set(final)):
            allowed = [each for each in at if at[each] == index and not each.breaks_contract(trial)]
            opinions = {
                each: 1.0 if self.opinions[each] else REJECTED_WEIGHT
                for each in allowed
                if each in self.opinions
            }
            survivors = frozenset(allowed).difference(opinions)
            path = frozenset(site for site, _ in trial.features[index])
            topics: set[Topic] = {("mutant", each) for each in survivors}
            if index in final:
                topics.update(_coverage_topics(trial, index, path))
                if any(at[each] == index and each not in opinions for each in self.opinions):
                    topics.add(("kind", "an input that an opinion gets wrong"))
            groups = self._groups(opinions, trial, index)
            yield Option(trial, index, opinions, groups, survivors, path, frozenset(topics))

    def division(self, trial: Trial) -> Groups:
        """The opinions that differ from the built code on an input, grouped by their answers."""
        at = {each: each.first_difference(trial, self.strictness) for each in self.opinions}
        groups: set[frozenset[Variant]] = set()
        for index in {index for index in at.values() if index is not None}:
            groups |= self._groups([each for each in at if at[each] == index], trial, index)
        return frozenset(groups)

    def _groups(self, opinions: Iterable[Variant], trial: Trial, index: int) -> Groups:
        groups: list[list[Variant]] = []
        for opinion in opinions:
            for group in groups:
                if opinion.agrees_with(group[0], trial, index, self.strictness):
                    group.append(opinion)
                    break
            else:
                groups.append([opinion])
        return frozenset(map(frozenset, groups))


def _coverage_topics(trial: Trial, index: int, path: frozenset[int]) -> Iterator[Topic]:
    """The fields of a record could be odd in so many ways at once that they count only in combinations."""
    plain = {key: plan for key, plan in trial.case.items() if key not in trial.strange_records}
    results = kinds_of(trial.results[index].result, trial.calls[index].callee)
    yield from (("kind", kind) for kind in (*input_kinds(plain), *results))
    yield from (("branch", feature) for feature in trial.features[index])
    yield from (("combination", pair) for pair in itertools.product(input_kinds(trial.case), path))


def final_calls(trial: Trial) -> list[int]:
    """The last call, unless it is a method's that has no result, and the attributes read after it."""
    last = max(index for index, call in enumerate(trial.calls) if call.contract)
    call, outcome = trial.calls[last], trial.results[last]
    is_silent = call.binds or (last > 0 and outcome.result is None)
    return list(range(last + 1 if is_silent else last, len(trial.calls)))
