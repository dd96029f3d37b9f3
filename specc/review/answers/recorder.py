"""Each kind of answer: what it adds to the spec, and when it is refused."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace

from specc.findings import SpeccError
from specc.gate.gate import Gate
from specc.gate.replies import finding_of
from specc.gate.spec_lint import stub_candidate
from specc.jobs.answers import EXAMINE_CALL, CallReply, CallRequest, ConditionKey
from specc.progress import Progress
from specc.project import store
from specc.review.answers.calls import Call, other_answer, read_call, read_expression, refuse
from specc.review.answers.spec_file import Recorded, SpecFile
from specc.review.differences.compare import failure_text
from specc.spec.additions import Addition
from specc.spec.model import Code, Example
from specc.spec.snippets import is_dotted_name

_OUTSIDE = "outside-preconditions"


class NeedsCondition(Exception):
    """The answer cannot be written until the author gives a condition, such as one of `proposals`."""

    def __init__(self, owner: str, proposals: Sequence[str]) -> None:
        super().__init__(owner)
        self.owner = owner
        self.proposals = proposals


class Recorder:
    """Writes answers into one spec. A method that raises has changed nothing.

    The file is read again for each answer, since the author may edit it between two questions.
    """

    def __init__(self, gate: Gate, name: str, progress: Progress) -> None:
        self._gate = gate
        self._name = name
        self._progress = progress

    def returns(self, text: str, value: str) -> Recorded:
        """Add an example."""
        with self._open() as file:
            call, value = read_call(file.spec, text), read_expression(value, "the value")
            example = call.example(value)
            additions = [Addition(call.unit, "examples", example)]
            try:
                file.check_names(additions)
            except SpeccError as error:
                if value.isidentifier() and error.findings[0].message.startswith(f"`{value}` is not defined"):
                    refuse("unknown-name", error.findings[0].message, f"for a string, write {value!r}")
                raise
            if other := other_answer(file.spec, example):
                message = f"the example on line {other.line} gives this call another answer"
                refuse("examples-disagree", message, "correct or remove that example first")
            reply = self._examine(file, call, value=value)
            _require_no_fault(reply)
            if reply.must_raise:
                message = f"the spec says that this call must raise {reply.must_raise[0]}"
                refuse("against-raises", message, "change the condition under `raises` first")
            return file.write(additions)

    def raises(self, text: str, exception: str, condition: str | None) -> Recorded:
        """Add an example that raises, and `condition` under `raises` unless one there covers the call."""
        with self._open() as file:
            call, exception = read_call(file.spec, text), exception.strip()
            if not is_dotted_name(exception):
                refuse(
                    "bad-name", f"`{exception}` is not an exception's name", "name one, such as ValueError"
                )
            example = Addition(call.unit, "examples", Example(Code(call.text), exception))
            file.check_names([example])
            reply = self._examine(file, call, key=None if condition else "raises")
            _require_no_fault(reply)
            if reply.must_raise and exception not in reply.must_raise:
                message = f"the spec says that this call must raise {reply.must_raise[0]}"
                refuse("against-raises", message, "change the condition under `raises` first")
            if reply.must_raise and condition is None:
                return file.write([example])
            owner = self._owner(file, call, reply)
            if condition is None:
                raise NeedsCondition(owner, reply.proposals)
            code = Code(read_expression(condition, "the condition"))
            addition = Addition(owner, "raises", (exception, code))
            self._check_condition(file, call, addition, "raises", code)
            return file.write([addition, example])

    def invalid(self, text: str, precondition: str | None) -> Recorded:
        """Add a precondition that rules the call out, unless one does already."""
        with self._open() as file:
            call = read_call(file.spec, text)
            file.check_names([Addition(call.unit, "unspecified", Code(call.text))])
            reply = self._examine(file, call, key=None if precondition else "preconditions")
            if reply.fault and reply.fault.rule == _OUTSIDE:
                return file.write([])
            _require_no_fault(reply)
            owner = self._owner(file, call, reply)
            if precondition is None:
                raise NeedsCondition(owner, reply.proposals)
            code = Code(read_expression(precondition, "the precondition"))
            addition = Addition(owner, "preconditions", code)
            self._check_condition(file, call, addition, "preconditions", code)
            return file.write([addition])

    def unspecified(self, text: str) -> Recorded:
        """List the call as one for which any answer will do."""
        with self._open() as file:
            call = read_call(file.spec, text)
            if file.spec.is_unspecified(call.text):
                return file.write([])
            additions = [Addition(call.unit, "unspecified", Code(call.text))]
            file.check_names(additions)
            _require_no_fault(self._examine(file, call))
            return file.write(additions)

    def add(self, addition: Addition) -> Recorded:
        """Add an example or a condition that specc itself has put forward."""
        with self._open() as file:
            return file.write([addition])

    def is_settled(self, text: str) -> bool:
        """Whether the preconditions or `raises` now cover a call that was open when it was found."""
        with self._open() as file:
            try:
                reply = self._examine(file, read_call(file.spec, text))
            except SpeccError:
                return False
            return bool(reply.must_raise or reply.fault and reply.fault.rule == _OUTSIDE)

    @contextmanager
    def _open(self) -> Iterator[SpecFile]:
        """The lock makes answers that are given at the same time take turns, so that none is lost."""
        with (
            store.lock(self._gate.settings, self._progress.log),
            self._progress.task(f"{self._name}: checking the answer"),
        ):
            yield SpecFile(self._gate, self._name)

    def _check_condition(
        self, file: SpecFile, call: Call, addition: Addition, key: ConditionKey, condition: Code
    ) -> None:
        file.check_names([addition])
        reply = self._examine(file, call, key=key, condition=condition.text)
        if reply.fault and reply.fault.rule == "condition-too-wide":
            raise SpeccError(finding_of(file.spec, "refine", reply.fault))  # It points at the example.
        _require_no_fault(reply)

    def _owner(self, file: SpecFile, call: Call, reply: CallReply) -> str:
        """The function or method that a condition on the call belongs to."""
        if not call.callee:
            message = "the last line calls no function or method, so no condition can be put on it"
            refuse("bad-call", message, "end with the call that is at fault")
        if reply.owner is None:
            message = f"it takes working code to reach the call of `{call.callee}`"
            refuse("needs-code", message, f"run `specc build {self._name}` first")
        if reply.owner not in dict(file.spec.callables()):
            message = f"{file.spec.path} does not list `{reply.owner}`, so no condition can be put on it"
            refuse("not-listed", message, "list it under `methods` first")
        return reply.owner

    def _examine(
        self,
        file: SpecFile,
        call: Call,
        *,
        value: str | None = None,
        key: ConditionKey | None = None,
        condition: str | None = None,
    ) -> CallReply:
        """Look at the call with the built code. If there is none that loads, stubs get as far as they can."""
        setup = call.setup.rstrip().removesuffix(";")
        request = CallRequest(setup, call.last, call.callee, value=value, key=key, condition=condition)
        if built := file.built():
            reply = self._gate.jobs(built).run(EXAMINE_CALL, request)
            if isinstance(reply, CallReply):
                return reply
        stubs = stub_candidate(file.spec, file.specs)
        reply = self._gate.jobs(stubs).run(EXAMINE_CALL, replace(request, has_code=False))
        if not isinstance(reply, CallReply):
            refuse("not-tried", f"the call could not be tried: {failure_text(reply)}", "run `specc lint`")
        return reply


def _require_no_fault(reply: CallReply) -> None:
    fault = reply.fault
    if fault and fault.rule == _OUTSIDE:
        message = fault.message.replace("this example", "this call")
        refuse(fault.rule, message, "if the input should be valid, change that precondition first")
    if fault:
        refuse(fault.rule, fault.message, fault.help)
