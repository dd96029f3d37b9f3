"""The exceptions that end the check of one input."""

from dis import opname

_TOO_LARGE = ("index-sized integer", "too large to convert to C", "too long")


class EarlyExit(BaseException):
    """It is not an `Exception`, so `except Exception` in a candidate or a helper cannot swallow it."""


class CheckFailure(EarlyExit):
    """A failure to report, with a stable rule id, the clause concerned, and a call that shows it."""

    def __init__(self, rule: str, message: str, clause: str | None = None, call: str | None = None) -> None:
        super().__init__(message)
        self.rule = rule
        self.message = message
        self.clause = clause
        self.call = call
        self.help: str | None = None
        self.case: str | None = None
        """The input, in the form that is stored to be replayed."""
        self.line: int | None = None
        """The candidate's line that raised an exception."""

    def with_help(self, help: str) -> "CheckFailure":
        self.help = help
        return self

    def at_line(self, line: int | None) -> "CheckFailure":
        self.line = line
        return self


class Violation(CheckFailure):
    """The candidate broke the spec."""


class InvalidSpec(CheckFailure):
    """The spec is wrong, whatever the candidate does."""


class InvalidInput(EarlyExit):
    """The input does not meet the precondition `clause`."""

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
        self.error: BaseException | None = None
        """What Python raised, if one of its own limits was reached."""


def exhausted_by(error: BaseException) -> ResourceExhausted | None:
    """The resource that ran out, if that is what `error` means. For some, only Python's message tells."""
    too_large = isinstance(error, OverflowError) and any(words in str(error) for words in _TOO_LARGE)
    too_many_digits = isinstance(error, OverflowError | ValueError) and "Exceeds the limit (" in str(error)
    is_limit = isinstance(error, RecursionError | MemoryError) or too_large or too_many_digits
    if not is_limit or _is_deliberate(error):
        return None
    why = ResourceExhausted("stack" if isinstance(error, RecursionError) else "memory")
    why.error = error
    return why


def _is_deliberate(error: BaseException) -> bool:
    """Whether a `raise` statement of the candidate or the spec made it. Their file names are in brackets."""
    last = error.__traceback__
    while last and last.tb_next:
        last = last.tb_next
    if last is None:
        return False
    code = last.tb_frame.f_code
    return code.co_filename.startswith("<") and opname[code.co_code[last.tb_lasti]] == "RAISE_VARARGS"
