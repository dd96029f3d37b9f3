"""An old import path, until its last users have moved."""

from specc.emit.contract_text import ENSURES as ENSURES
from specc.emit.contract_text import EXAMPLES as EXAMPLES
from specc.emit.contract_text import helper_stubs as helper_stubs
from specc.emit.contract_text import law_text as law_text
from specc.emit.contract_text import sections as sections
