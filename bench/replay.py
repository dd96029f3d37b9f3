"""Checks a call that specc has reported, by running the jobs of `bench.replay_jobs` in a sandbox."""

import contextlib
from collections.abc import Callable, Iterator

from bench import replay_jobs
from bench.scorer import importable
from specc.sandbox import Limits, Outcome, Sandbox
from specc.spec.model import Spec

Replay = Callable[[Spec, str, str | None], bool]


def run_replay(sandbox: Sandbox, job: str, spec: Spec, call: str, sources: list[str]) -> Outcome:
    """Run one job on a call of the spec's only function. `replay_jobs` must have been made `importable`."""
    function = spec.functions[0]
    payload = {
        "spec": f"{spec.types.text}\n{spec.helpers.text}\n{function.signature.text}: ...",
        "unit": function.name,
        "preconditions": [each.text for each in function.preconditions],
        "postconditions": [each.text for each in function.postconditions],
        "call": call,
        "sources": sources,
    }
    return sandbox.run(f"replay_jobs:{job}", payload, limits=Limits(seconds=10))


@contextlib.contextmanager
def replaying() -> Iterator[Replay]:
    """Yield a function that says whether a call makes a program break a spec. A time-out does not count."""
    with importable(replay_jobs), Sandbox() as sandbox:

        def replay(spec: Spec, code: str, call: str | None) -> bool:
            if not call:
                return False
            return run_replay(sandbox, "breaks", spec, call, [code]).messages == (True,)

        yield replay
