"""What is done once, before the sandbox forks a child for each job."""

from specc.emit.support_file import install_support


def warm() -> None:
    """Load the support file, and take Hypothesis through its slow first draw."""
    install_support()
    import specc.jobs.child.checks  # noqa: F401
    from specc.search.generate.draws import shrink_with_hypothesis
    from specc.search.generate.narrowing import Narrowing
    from specc.search.generate.scalars import scalar_strategy

    if (texts := scalar_strategy(str, Narrowing(), Narrowing())) is not None:
        shrink_with_hypothesis(texts, lambda _: True, None)
