"""An old import path, until its last users have moved."""

from specc.spec.unit_code import ModuleUnits
from specc.spec.unit_code import outline_of_types as outline_of_types
from specc.spec.unit_code import split as split

Module = ModuleUnits
