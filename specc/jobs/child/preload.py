"""What is done once, before the sandbox forks a child for each job.

Importing this module loads the jobs of the gate. `warm` also loads Hypothesis. Without it, a job imports
Hypothesis for itself, if it comes to a draw.
"""

import specc.jobs.child.checks
import specc.jobs.child.lint.job
import specc.jobs.child.strength.measuring  # noqa: F401


def warm() -> None:
    """Make a first draw, since Hypothesis imports more of itself then."""
    from hypothesis import strategies as st

    import specc.jobs.child.lint.strategies  # noqa: F401
    from specc.search.generate.draws import shrink_with_hypothesis

    shrink_with_hypothesis(st.booleans(), lambda _: True, None)
