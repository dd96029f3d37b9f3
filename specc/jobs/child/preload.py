"""What is done once, before the sandbox forks a child for each job."""

import sys
from types import ModuleType

from specc.emit.support_file import bundled_modules, support_source


def install_support() -> None:
    """Run the support file, and make every later import of a module that it holds come from it."""
    module = sys.modules["support"] = ModuleType("support")
    exec(compile(support_source(), "<support>", "exec", dont_inherit=True), vars(module))
    sys.modules.update(dict.fromkeys(bundled_modules(), module))


def warm() -> None:
    """Load the support file, and take Hypothesis through its slow first draw."""
    install_support()
    import specc.jobs.child.checks
    import specc.jobs.child.strength.measuring  # noqa: F401
    from specc.search.generate.draws import shrink_with_hypothesis
    from specc.search.generate.narrowing import Narrowing
    from specc.search.generate.scalars import scalar_strategy

    if (texts := scalar_strategy(str, Narrowing(), Narrowing())) is not None:
        shrink_with_hypothesis(texts, lambda _: True, None)
