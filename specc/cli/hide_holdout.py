"""`--hide-holdout`: output that a coding agent can read without learning the holdout examples."""

from dataclasses import replace

from specc.findings import Finding


def without_holdout(finding: Finding) -> Finding:
    """The finding, unless it would quote a holdout example. It then loses its text and its line."""
    if finding.rule.startswith("holdout-"):
        message, help = "the holdout examples have changed", None
    elif finding.check == "holdout":
        message = "the code fails a holdout example, which is not shown"
        help = "read the description again: the code is wrong for some input that no other example covers"
    elif "/holdout/" in (finding.clause or ""):
        message, help = (
            "a holdout example is at fault, and is not shown",
            "ask the spec's author to correct it",
        )
    else:
        return finding
    return replace(finding, message=message, help=help, call=None, line=None, column=None)
