"""Both halves of the `static` check, run as the gate runs them but with no sandbox."""

from specc.findings import errors_in
from specc.gate.checks.static import check_rules, check_types


def check_static(spec, source, **options):
    """The rules, and then, if they all hold, the types."""
    found = check_rules(spec, source, **options)
    return found if errors_in(found) else [*found, *check_types(spec, source, **options)]
