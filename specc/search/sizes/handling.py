"""What it costs specc itself to handle a value, which the meter does not see."""

from typing import Any

from specc.contracts.values.plans import Step, items_of

# One step takes about as long as a line of the code under test.
STEPS_PER_SCALAR = 2
STEPS_PER_CONTAINER = 30  # Each is deep-copied for every condition.
STEPS_PER_CALL = 100
CHARACTERS_PER_STEP = 16
SAMPLED_ITEMS = 10  # The cost of a container is estimated from about so many of its items.


def handling_steps(plan: Any) -> int:
    """Estimate what it costs specc to write, copy and compare a value, as a number of steps."""
    if type(plan) in (str, bytes):
        return STEPS_PER_SCALAR + len(plan) // CHARACTERS_PER_STEP
    items = items_of(plan)
    if items is None:
        return STEPS_PER_SCALAR
    own = STEPS_PER_CALL if type(plan) is Step else STEPS_PER_CONTAINER
    stride = len(items) // SAMPLED_ITEMS + 1
    return own + sum(map(handling_steps, items[stride // 2 :: stride])) * stride
