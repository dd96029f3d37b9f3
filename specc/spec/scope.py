"""An old import path, until its last users have moved."""

from specc.spec.name_checks import check_names as check_names
from specc.spec.name_checks import missing_dependencies as missing_dependencies
