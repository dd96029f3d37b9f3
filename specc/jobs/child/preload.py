"""What is done once, before the sandbox forks a child for each job."""

from hypothesis import strategies as st

import specc.jobs.child.checks
import specc.jobs.child.lint.job
import specc.jobs.child.strength.measuring  # noqa: F401
from specc.search.generate.draws import shrink_with_hypothesis


def warm() -> None:
    """Make a first draw, since Hypothesis imports more of itself then."""
    shrink_with_hypothesis(st.booleans(), lambda _: True, None)
