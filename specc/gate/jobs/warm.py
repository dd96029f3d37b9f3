"""What is done once, before the sandbox forks a child for each job."""

from specc.lower.support import install_support


def warm() -> None:
    """Load the support file, and take Hypothesis through its slow first draw."""
    install_support()
    import specc.gate.jobs.checks  # noqa: F401
    from specc.runtime.draws import smallest_drawn
    from specc.runtime.narrowing import Narrowing
    from specc.runtime.scalars import scalar_strategy

    if (texts := scalar_strategy(str, Narrowing(), Narrowing())) is not None:
        smallest_drawn(texts, lambda _: True, None)
