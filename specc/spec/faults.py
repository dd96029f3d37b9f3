"""An old import path, until its last users have moved."""

from specc.spec.report import in_order as in_order
