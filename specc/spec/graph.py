"""The graph that `uses` makes of the specs.

An up-to-date `specc check` runs this, so it imports nothing heavy.
"""

from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import TYPE_CHECKING

from specc.findings import Finding
from specc.spec.report import MAX_FINDINGS, SpecReport, in_order

if TYPE_CHECKING:
    from specc.spec.model import Spec

Uses = Mapping[str, Sequence[str]]
"""Each spec's name, with the names that it uses."""


def build_order(uses: Uses) -> list[str]:
    """Every spec after those that it uses, and otherwise by name."""
    return _search(uses, uses)[0]


def closure(uses: Uses, names: Iterable[str]) -> list[str]:
    """The named specs and all that they use, in build order."""
    return _search(uses, names)[0]


def needed_by(specs: Mapping[str, "Spec"], spec: "Spec") -> list[str]:
    """All that a spec uses, directly or not, in build order. No other spec is looked at."""
    uses, pending = {spec.name: spec.used}, spec.used
    while pending:
        if (each := pending.pop()) not in uses:
            uses[each] = specs[each].used
            pending += uses[each]
    return closure(uses, [spec.name])[:-1]


def shard(uses: Uses, index: int, count: int) -> list[str]:
    """Share `index` of `count`, from 1, in build order. Specs that `uses` connects stay together."""
    if not 1 <= index <= count:
        raise ValueError(f"there is no shard {index} of {count}")
    neighbours = {name: list(used) for name, used in uses.items()}
    for name, used in uses.items():
        for other in filter(uses.__contains__, used):
            neighbours[other].append(name)
    groups: list[list[str]] = []
    placed: set[str] = set()
    for name in sorted(uses):
        if name not in placed:
            groups.append(closure(neighbours, [name]))
            placed.update(groups[-1])
    shares: list[list[str]] = [[] for _ in range(min(count, len(groups)))]
    for group in sorted(groups, key=len, reverse=True):
        min(shares, key=len).extend(group)
    return closure(uses, shares[index - 1]) if index <= len(shares) else []


def link(specs: Mapping[str, "Spec"], unread: Collection[str] = ()) -> list[Finding]:
    """The faults between specs. `unread` names specs that exist, but have faults of their own."""
    from specc.spec.names import exports

    offered = {name: exports(spec) for name, spec in specs.items()}
    report = {name: SpecReport(spec.path) for name, spec in specs.items()}
    unknown = 0
    for name, spec in specs.items():
        package = name.partition(".")[0]
        for use in spec.uses:
            if use.text not in specs and use.text not in unread:
                # Each suggestion looks at every spec, so only the first faults get one.
                unknown += 1
                others = {*specs, *unread} - {name} if unknown <= MAX_FINDINGS else set()
                help = _spelling(use.text, others, report[name])
                report[name].add("unknown-use", use, f"there is no spec `{use.text}`", help)
            elif use.text.partition(".")[0] != package:
                message = f"`{use.text}` is not in the same top-level package as `{name}`"
                help = "move both specs into one folder of the specs, so that they can be vendored together"
                report[name].add("other-package", use, message, help)
        _check_clashes(spec, offered, report[name])
    uses = {name: spec.used for name, spec in specs.items()}
    for cycle in _search(uses, uses)[1]:
        use = next(use for use in specs[cycle[0]].uses if use.text == cycle[1])
        help = "remove one of these `uses`, or move what the specs share into a new one"
        report[cycle[0]].add("cycle", use, f"`uses` goes in a cycle: {' -> '.join(cycle)}", help)
    return in_order(finding for each in report.values() for finding in each.findings)


def _spelling(written: str, names: Collection[str], report: SpecReport) -> str:
    dotted = written.removesuffix(".yaml").removesuffix(".yml").replace("/", ".").strip(".")
    if full := [name for name in names if f".{name}".endswith(f".{dotted}")]:
        return f"did you mean `{min(full)}`?"
    return report.suggest(dotted, names, "give a spec's full name, such as `money.split`")


def _check_clashes(spec: "Spec", offered: Mapping[str, Sequence[str]], report: SpecReport) -> None:
    from specc.pycode.scopes import bound_names

    if not spec.uses:
        return
    own = [*bound_names(spec.types.text), *(unit.name for unit in spec.units)]
    owners = dict.fromkeys(own, spec.name)
    for use in spec.uses:
        for name in offered.get(use.text, ()):
            if (owner := owners.setdefault(name, use.text)) != use.text:
                message = f"`{name}` is a name in both `{owner}` and `{use.text}`"
                help = "rename one of them, or define it in one spec that the other uses"
                report.add("export-clash", use, message, help)


def _search(uses: Uses, names: Iterable[str]) -> tuple[list[str], list[list[str]]]:
    """Depth first from `names`: the specs as they are finished, and one cycle for each group that has any."""
    finished: dict[str, None] = {}
    cycles: list[list[str]] = []
    in_cycle: set[str] = set()
    trail: dict[str, None] = {}
    pending = [iter(sorted(names))]
    while pending:
        name = next(pending[-1], None)
        if name is None:
            pending.pop()
            if trail:
                finished[trail.popitem()[0]] = None
        elif name in trail:
            if name not in in_cycle and next(reversed(trail)) not in in_cycle:
                steps = list(trail)
                cycles.append([*steps[steps.index(name) :], name])
                in_cycle.update(cycles[-1])
        elif name in uses and name not in finished:
            trail[name] = None
            pending.append(iter(sorted(uses[name])))
    return list(finished), cycles
