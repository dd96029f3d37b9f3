"""Sandbox jobs that run a reported call again in plain Python. They share no code with specc."""

import copy
import inspect
from types import SimpleNamespace

INVALID_INPUT = "FALSE: the input is not valid"
SAME_ANSWER = "FALSE: the same answer"


class ReportedCall:
    """A call's arguments, bound to the parameters of the spec's function."""

    def __init__(self, payload):
        self._names = {}
        exec(f"import collections, functools, itertools, math, re, string\n{payload['spec']}", self._names)
        bind = inspect.signature(self._names[payload["unit"]]).bind
        self.bound = eval(payload["call"], {**self._names, payload["unit"]: bind})
        self.bound.apply_defaults()

    def meets(self, conditions, **more_names):
        for text in conditions:
            old = SimpleNamespace(**copy.deepcopy(self.bound.arguments))
            names = self._names | copy.deepcopy(self.bound.arguments) | {"old": old} | more_names
            if not eval(f"(\n{text}\n)", names):
                return False
        return True


def breaks(payload, channel):
    """Send whether the call meets the preconditions, and then raises or gives a wrong value."""
    call = ReportedCall(payload)
    if not call.meets(payload["preconditions"]):
        return channel.send(False)
    (source,) = payload["sources"]
    program = _load(source)
    try:
        result = eval(payload["call"], program)
        return channel.send(not call.meets(payload["postconditions"], result=result))
    except (MemoryError, RecursionError):
        return channel.send(False)
    except Exception:
        return channel.send(True)


def differs(payload, channel):
    """Make the call in two programs, and send how they differ by Python's own `==`."""
    call = ReportedCall(payload)
    if not call.meets(payload["preconditions"]):
        return channel.send(INVALID_INPUT)
    answers, arguments_afterwards = [], []
    for source in payload["sources"]:
        channel.note(f"answered {len(answers)}")
        program, arguments = _load(source), copy.deepcopy(call.bound.args)
        try:
            answers.append((program[payload["unit"]](*arguments), None))
        except Exception as error:
            answers.append((None, type(error).__name__))
        arguments_afterwards.append(arguments)
    if answers[0] != answers[1]:
        return channel.send("another value or exception")
    if arguments_afterwards[0] != arguments_afterwards[1]:
        return channel.send("other arguments afterwards")
    return channel.send(SAME_ANSWER)


def _load(source):
    names = {"__name__": "program"}
    exec(source, names)
    return names
