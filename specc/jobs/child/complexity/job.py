"""Doubles the size of a unit's input, and holds its costs to the bounds of its `complexity`."""

from specc.contracts.exceptions import CheckFailure, InvalidInput, InvalidSpec, Violation
from specc.jobs.checks import COMPLEXITY, CheckReply, ComplexityRequest, Coverage
from specc.jobs.child.complexity.growth import MIN_SIZES, Growth
from specc.jobs.child.complexity.measurement import SECONDS, Measurement, Probe
from specc.jobs.child.complexity.measures import Measure, Memory, Steps, Time
from specc.jobs.child.handler import Context, handles
from specc.jobs.protocol import TIMED_OUT
from specc.spec.clause_id import ClauseId

SIZES = [2**power for power in range(1, 21)]
SMALL_SIZE = 64
"""Code that keeps any bound fits in memory at this size."""
MODEST_SIZE = 1024
"""The size to reach whatever it costs, so that a large constant hides nothing."""
ENOUGH_SECONDS = 0.08
"""If one size takes this much CPU time and the growth is not in doubt, no larger size is tried."""
MAX_SECONDS = 0.5
"""If one size takes this much CPU time, no larger size is tried in any case."""
HANG_FACTOR = 25
"""Running out of time counts as a hang if the size before took less than the limit divided by this."""

_MEASURES: list[tuple[str, type[Measure]]] = [("time", Steps), ("time", Time), ("memory", Memory)]
_ADVICE = {
    "time": "look for work that is done again for each item, such as `in`, `index` or a slice on a list",
    "memory": "look for copies, and for lists where a generator would do; the result counts too",
}


@handles(COMPLEXITY)
def complexity(request: ComplexityRequest, context: Context) -> CheckReply:
    name = request.function
    clause = ClauseId.of(name, "complexity")
    bounds = context.open_session("none").contracts[name].spec.complexity
    assert bounds
    for resource, measure in _MEASURES:
        if (bound := getattr(bounds, resource)) is None:
            continue
        test = _GrowthTest(context, name, bounds.call, measure, bound)
        try:
            if test.exceeds():
                message = f"the {resource} of {name} grows faster than `{bound}`, by a factor of n or more"
                raise Violation("complexity", message).with_help(_ADVICE[resource])
        except CheckFailure as problem:
            problem.clause = problem.clause or clause
            size = min(test.size, MODEST_SIZE) if problem.rule == "complexity" else test.size
            problem.call = f"n = {size}\n{bounds.call}"
            raise
    declared = [bound for bound in (bounds.time, bounds.memory) if bound]
    return CheckReply(len(declared), coverage=Coverage({clause: 1}))


class _GrowthTest:
    """One measure, on sizes that double. Each round loads the module afresh, which empties its caches."""

    def __init__(self, context: Context, name: str, call: str, measure: type[Measure], bound: str) -> None:
        self.size = SIZES[0]
        """The last size that was valid."""
        self._context = context
        self._name = name
        self._call = call
        self._measure = measure
        self._bound = bound
        self._rounds: list[dict[int, float]] = []

    def exceeds(self) -> bool:
        """Load on the machine only adds to a cost, so the lowest measurement of each size is judged."""
        to_pass, to_fail = self._measure.rounds
        for number in range(1, to_fail + 1):
            growth = self._run_round()
            if number >= to_pass and not growth.is_doubtful:
                break
        return growth.exceeds_given(self._rounds)

    def _run_round(self) -> Growth:
        measure = self._measure
        session = self._context.open_session(measure.metering)
        probe = Probe(session, self._name, self._call, measure, amortised=self._bound in ("1", "log n"))
        costs: dict[int, float] = {}
        growth = Growth(self._bound, costs, measure.floor, measure.floor_per_item)
        self._rounds.append({})
        why_stopped = ""
        seconds = 0.0
        for size in SIZES:
            if size > measure.largest:
                break
            try:
                measurement = self._read(probe, size)
            except (InvalidInput, InvalidSpec) as why:
                why_stopped = why_stopped or _why_invalid(why, size)
                if len(costs) >= MIN_SIZES:
                    break
                continue
            if measurement.exhausted:
                self._ran_out(measurement, size, seconds, costs)
                why_stopped = f"at n = {size} it runs out of {measurement.exhausted}"
                break
            self.size, seconds = size, measurement.seconds
            self._rounds[-1][size] = measurement.cost
            costs[size] = min(each[size] for each in self._rounds if size in each)
            if len(costs) >= MIN_SIZES and self._is_enough(growth, measurement):
                break
        # Too few sizes are no fault for `Steps`, since a correct unit may need more steps than it is given.
        if len(costs) < MIN_SIZES and measure is not Steps:
            message = f"the growth of {self._name} cannot be measured on fewer than {MIN_SIZES} sizes"
            if why_stopped:
                message += f": {why_stopped}"
            raise InvalidSpec("too-few-sizes", message).with_help(
                "make `call` valid and cheap for n = 2, 4, 8, ..."
            )
        return growth

    def _read(self, probe: Probe, size: int) -> Measurement:
        """A size that ended an earlier process is not tried again."""
        for who in ("unit", "spec"):
            cause = self._context.crashing_inputs.get(f"{who} {size}")
            if cause == TIMED_OUT:
                return Measurement(exhausted="time", in_unit=who == "unit")
            if cause:
                self.size = size
                raise Violation("exit", f"the code ended the process ({cause})")
        probe.note = lambda who: self._context.channel.note(f"{who} {size}")
        try:
            measurement = probe.read(size)
        except Violation:
            self.size = size
            raise
        if not measurement.calls and not measurement.exhausted:
            raise InvalidSpec("no-unit", f"it does not call {self._name}")
        return measurement

    def _ran_out(self, measurement: Measurement, size: int, before: float, costs: dict[int, float]) -> None:
        """The cost until the unit was stopped is a lower bound. `before` is the time of the last size."""
        if not measurement.blames_unit:
            return
        hangs = measurement.exhausted == "time" and before * HANG_FACTOR < SECONDS
        if (hangs and self._measure is Time) or (measurement.exhausted == "memory" and size <= SMALL_SIZE):
            self.size = size
            violation = Violation(
                "endless", f"{self._name} runs out of {measurement.exhausted} at n = {size}"
            )
            if not costs:
                violation.with_help("of an endless iterator, take `n` items with `islice`")
            raise violation
        if costs and measurement.cost > 4 * costs[self.size]:
            self.size, costs[size] = size, measurement.cost

    def _is_enough(self, growth: Growth, measurement: Measurement) -> bool:
        measure = self._measure
        if measurement.seconds > MAX_SECONDS or (measurement.is_long and self.size >= SMALL_SIZE):
            return True
        if growth.is_doubtful:
            return growth.exceeds and measurement.cost > 2 * measure.ample
        return self.size >= MODEST_SIZE and (
            measurement.cost > measure.ample or measurement.seconds > ENOUGH_SECONDS
        )


def _why_invalid(why: InvalidInput | InvalidSpec, size: int) -> str:
    reason = why.message if isinstance(why, InvalidSpec) else "it is outside the preconditions, or must raise"
    return f"at n = {size} {reason}"
