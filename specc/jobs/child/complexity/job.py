"""Doubles the size of a unit's input, and holds its costs to the bounds of its `complexity`."""

from specc.contracts.exceptions import CheckFailure, InvalidInput, InvalidSpec, Violation
from specc.jobs.child.common import Answer, Payload, job, open_session
from specc.jobs.child.complexity.growth import FEWEST, Growth
from specc.jobs.child.complexity.measures import Gauge, Memory, Steps, Time
from specc.jobs.child.complexity.probe import SECONDS, Probe, Reading
from specc.sandbox import Channel

SIZES = [2**power for power in range(1, 21)]
SMALL = 64
"""Code that keeps any bound fits in memory at this size."""
MODEST = 1024
"""The size to reach whatever it costs, so that a large constant hides nothing."""
BRISK, SLOW = 0.08, 0.5
"""CPU seconds for one size, after which to stop: without a doubt, and with one."""
LEAP = 25
"""A size that runs out of time has failed if the size before it took this much less."""

_GAUGES: list[tuple[str, type[Gauge]]] = [("time", Steps), ("time", Time), ("memory", Memory)]
_ADVICE = {
    "time": "look for work that is done again for each item, such as `in`, `index` or a slice on a list",
    "memory": "look for copies, and for lists where a generator would do; the result counts too",
}


@job
def complexity(payload: Payload, channel: Channel, answer: Answer) -> None:
    """Check the payload's `target`, a function or a method."""
    name = payload["target"]
    bounds = open_session(payload, channel, "none").contracts[name].spec.complexity
    assert bounds
    for resource, gauge in _GAUGES:
        if (bound := getattr(bounds, resource)) is None:
            continue
        ladder = _Ladder(payload, channel, bounds.call, gauge, bound)
        try:
            if ladder.exceeds():
                message = f"the {resource} of {name} grows faster than `{bound}`, by a factor of n or more"
                raise Violation("complexity", message).with_help(_ADVICE[resource])
        except CheckFailure as problem:
            problem.clause = problem.clause or f"{name}/complexity"
            size = min(ladder.size, MODEST) if problem.rule == "complexity" else ladder.size
            problem.call = f"n = {size}\n{bounds.call}"
            raise
    answer["count"] = bool(bounds.time) + bool(bounds.memory)
    answer["reached"] = {f"{name}/complexity": 1}


class _Ladder:
    """One gauge, on sizes that double. Each round loads the module afresh, which empties its caches."""

    def __init__(self, payload: Payload, channel: Channel, call: str, gauge: type[Gauge], bound: str) -> None:
        self.size = SIZES[0]
        """The last size that was valid."""
        self._payload = payload
        self._channel = channel
        self._name = payload["target"]
        self._call = call
        self._gauge = gauge
        self._bound = bound
        self._rounds: list[dict[int, float]] = []

    def exceeds(self) -> bool:
        """Load adds to a cost, so the least of each size's readings is judged."""
        to_pass, to_fail = self._gauge.rounds
        for number in range(1, to_fail + 1):
            growth = self._climb()
            if number >= to_pass and not growth.is_doubtful:
                break
        return growth.exceeds_given(self._rounds)

    def _climb(self) -> Growth:
        gauge = self._gauge
        session = open_session(self._payload, self._channel, gauge.metering)
        probe = Probe(session, self._name, self._call, gauge, amortised=self._bound in ("1", "log n"))
        costs: dict[int, float] = {}
        growth = Growth(self._bound, costs, gauge.floor, gauge.floor_per_item)
        self._rounds.append({})
        obstacle: CheckFailure | None = None
        seconds = 0.0
        for size in (size for size in SIZES if size <= gauge.largest):
            try:
                reading = self._read(probe, size)
            except (InvalidInput, InvalidSpec) as why:
                obstacle = obstacle or _obstacle(why, size)
                if len(costs) >= FEWEST:
                    break
                continue
            if reading.lacking:
                self._ran_out(reading, size, seconds, costs)
                obstacle = InvalidSpec("too-few-sizes", f"at n = {size} it runs out of {reading.lacking}")
                break
            self.size, seconds = size, reading.seconds
            self._rounds[-1][size] = reading.cost
            costs[size] = min(each[size] for each in self._rounds if size in each)
            if len(costs) >= FEWEST and self._is_enough(growth, reading):
                break
        if len(costs) < FEWEST and gauge is not Steps:  # a correct unit may need more steps than it is given
            why_not = f": {obstacle.message}" if obstacle else ""
            message = f"the growth of {self._name} cannot be measured on fewer than {FEWEST} sizes{why_not}"
            raise InvalidSpec("too-few-sizes", message).with_help(
                "make `call` valid and cheap for n = 2, 4, 8, ..."
            )
        return growth

    def _read(self, probe: Probe, size: int) -> Reading:
        """A size that ended an earlier process is not tried again."""
        fatal = self._payload["fatal"]
        for who in ("unit", "spec"):
            if (how := fatal.get(f"{who} {size}")) == "time":
                return Reading(lacking="time", in_unit=who == "unit")
            if how:
                self.size = size
                raise Violation("exit", f"the code ended the process ({how})")
        probe.note = lambda who: self._channel.note(f"{who} {size}")
        try:
            reading = probe.read(size)
        except Violation:
            self.size = size
            raise
        if not reading.calls and not reading.lacking:
            raise InvalidSpec("no-unit", f"it does not call {self._name}")
        return reading

    def _ran_out(self, reading: Reading, size: int, before: float, costs: dict[int, float]) -> None:
        """What it cost until it was stopped is a lower bound. `before` is the time of the last size."""
        if not reading.blames_unit:
            return
        hangs = reading.lacking == "time" and before * LEAP < SECONDS
        if (hangs and self._gauge is Time) or (reading.lacking == "memory" and size <= SMALL):
            self.size = size
            breach = Violation("endless", f"{self._name} runs out of {reading.lacking} at n = {size}")
            raise (
                breach if costs else breach.with_help("of an endless iterator, take `n` items with `islice`")
            )
        if costs and reading.cost > 4 * costs[self.size]:
            self.size, costs[size] = size, reading.cost

    def _is_enough(self, growth: Growth, reading: Reading) -> bool:
        gauge = self._gauge
        if reading.seconds > SLOW or (reading.is_long and self.size >= SMALL):
            return True
        if growth.is_doubtful:
            return growth.exceeds and reading.cost > 2 * gauge.ample
        return self.size >= MODEST and (reading.cost > gauge.ample or reading.seconds > BRISK)


def _obstacle(why: InvalidInput | InvalidSpec, size: int) -> CheckFailure:
    reason = (
        why.message if isinstance(why, CheckFailure) else "it is outside the preconditions, or must raise"
    )
    return InvalidSpec("too-few-sizes", f"at n = {size} {reason}")
