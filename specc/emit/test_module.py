"""An old import path, until its last users have moved."""

from specc.emit.generated_tests import tests_source as tests_source
