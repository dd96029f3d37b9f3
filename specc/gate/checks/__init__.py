"""The gate's checks, each in a module or package of its own.

A check is a function that takes a `GateRun` and gives a `Result` for each target that it checked. To add one,
write that function, add its name to `CheckName` in `specc.gate.results`, and list it below.
"""

from collections.abc import Callable, Mapping

from specc.gate.checks.complexity import check_complexity
from specc.gate.checks.examples import check_examples
from specc.gate.checks.holdout import check_holdout
from specc.gate.checks.overfit.check import check_overfit
from specc.gate.checks.properties import check_properties
from specc.gate.checks.static.check import check_static
from specc.gate.checks.symbolic import check_symbolic
from specc.gate.results import CheckName, Result
from specc.gate.run import GateRun

CHECKS: Mapping[CheckName, Callable[[GateRun], list[Result]]] = {
    "static": check_static,
    "examples": check_examples,
    "properties": check_properties,
    "symbolic": check_symbolic,
    "overfit": check_overfit,
    "complexity": check_complexity,
    "holdout": check_holdout,
}
"""The checks run in this order. `holdout` stays last, so that it judges only code that passed the rest."""
