"""Run a job in a confined child process. See docs/reference/sandbox.md."""

from specc.sandbox.channel import Channel
from specc.sandbox.outcome import Ending, Limits, Outcome
from specc.sandbox.sandbox import Sandbox

__all__ = ["Channel", "Ending", "Limits", "Outcome", "Sandbox"]
