"""Decides whether a reported call really breaks a spec. It shares no code with specc's runtime."""

import contextlib
import inspect
from collections.abc import Callable, Iterator

from bench.scorer import importable
from specc.sandbox import Limits, Sandbox
from specc.spec.model import Spec

Replay = Callable[[Spec, str, str | None], bool]


def breaks(payload, channel):
    """Send whether the call meets the preconditions, and then raises or gives a wrong value."""
    import copy
    import inspect

    spec = {}
    exec(f"import collections, functools, itertools, math, re, string\n{payload['spec']}", spec)
    unit = payload["unit"]
    bound = eval(payload["call"], {**spec, unit: inspect.signature(spec[unit]).bind})
    bound.apply_defaults()

    def holds(key, **more):
        return all(
            eval(f"(\n{text}\n)", spec | copy.deepcopy(bound.arguments) | more) for text in payload[key]
        )

    if not holds("preconditions"):
        return channel.send(False)
    program = {"__name__": "program"}
    exec(payload["code"], program)
    try:
        return channel.send(not holds("postconditions", result=eval(payload["call"], program)))
    except (MemoryError, RecursionError):
        return channel.send(False)
    except Exception:
        return channel.send(True)


@contextlib.contextmanager
def replaying() -> Iterator[Replay]:
    """A function of a spec with one function, a program and a call. A time-out is no breach."""
    with importable("replayed", inspect.getsource(breaks)), Sandbox() as sandbox:

        def replay(spec: Spec, code: str, call: str | None) -> bool:
            function = spec.functions[0]
            payload = {
                "spec": f"{spec.types.text}\n{spec.helpers.text}\n{function.signature.text}: ...",
                "unit": function.name,
                "preconditions": [each.text for each in function.preconditions],
                "postconditions": [each.text for each in function.postconditions],
                "code": code,
                "call": call,
            }
            limits = Limits(seconds=10)
            return bool(call) and sandbox.run("replayed:breaks", payload, limits=limits).messages == (True,)

        yield replay
