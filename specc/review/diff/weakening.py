"""Which of the findings of `diff` mean that a spec asks less of its code than before."""

from specc.findings import Finding

_ASKS_LESS = frozenset(
    {
        # Wrong results that were refused may now pass.
        "postcondition-weaker",
        "invariant-weaker",
        "law-weaker",
        "law-removed",
        "raises-weaker",
        "mutates-added",
        "complexity-weaker",
        "complexity-changed",
        # An example no longer demands its answer.
        "example-changed",
        "example-removed",
        "holdout-changed",
        "holdout-removed",
        # Inputs that had to get a right answer no longer do.
        "precondition-stronger",
        "raises-stronger",
        "parameter-type-changed",
        "unit-removed",
        "spec-removed",
        # The gate looks less hard.
        "inputs-narrowed",
        "inputs-changed",
        "skip-added",
        "setting-lowered",
        "budget-lowered",
        # Any of the above may have happened.
        "not-compared",
    }
)


def is_weakening(finding: Finding) -> bool:
    """A note never is. For example, a parameter's type is a note when it has become wider."""
    return finding.rule in _ASKS_LESS and finding.severity != "note"
