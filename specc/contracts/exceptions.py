"""The ways in which trying one input can end early."""


class EarlyExit(BaseException):
    """Not an `Exception`, so that `except Exception` in a candidate or a helper cannot swallow it."""


class CheckFailure(EarlyExit):
    """Something to report: a stable rule id, a message, the clause concerned and a call that shows it."""

    def __init__(self, rule: str, message: str, clause: str | None = None, call: str | None = None) -> None:
        super().__init__(message)
        self.rule = rule
        self.message = message
        self.clause = clause
        self.call = call
        self.help: str | None = None
        self.case: str | None = None
        """The input, in the form that is stored to be replayed."""

    def with_help(self, help: str) -> "CheckFailure":
        """The same problem, with advice."""
        self.help = help
        return self


class Violation(CheckFailure):
    """The candidate broke the spec."""


class InvalidSpec(CheckFailure):
    """The spec is wrong, whatever the candidate does."""


class InvalidInput(EarlyExit):
    """The input is outside the precondition `clause`."""

    def __init__(self, clause: str) -> None:
        super().__init__(clause)
        self.clause = clause


class ResourceExhausted(EarlyExit):
    """The input ran out of steps, time, memory or stack."""

    def __init__(self, resource: str, endless: bool = False) -> None:
        super().__init__(resource)
        self.resource = resource
        self.endless = endless
        """A loop came back to a state that it had been in before."""
        self.culprit: str | None = None
        """The function or method that was running, or None if it was the spec's own code."""


def exhausted_by(error: BaseException) -> ResourceExhausted | None:
    """The resource that ran out, if that is all that `error` says."""
    if isinstance(error, RecursionError):
        return ResourceExhausted("stack")
    sized = ("index-sized integer", "too large to convert to C", "too long", "Exceeds the limit (")
    if isinstance(error, MemoryError) or (
        isinstance(error, OverflowError | ValueError)
        and any(words in str(error) for words in (sized if isinstance(error, OverflowError) else sized[3:]))
    ):
        return ResourceExhausted("memory")
    return None
