"""Sandbox jobs that compare code with a task's own solution. They share no code with specc."""

import ast
import copy
import math
import signal
import time
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

RIGHT, WRONG, SLOW = "right", "wrong", "slow"
_SLOWER = 20
"""A call is too slow at this many times the solution's time, plus a second."""


class _TooSlow(BaseException):
    pass


def on_inputs(payload: dict[str, Any], channel: Any) -> None:
    """Score `code` on every input of a HumanEval+ `task` that meets its contract."""
    task, ours = payload["task"], {}
    signal.signal(signal.SIGVTALRM, _raise_too_slow)
    try:
        exec(payload["code"], ours)
        for args, want, seconds in _solved(task, task["base_input"] + task["plus_input"]):
            signal.setitimer(signal.ITIMER_VIRTUAL, 1 + _SLOWER * seconds)
            got = ours[task["entry_point"]](*args)
            signal.setitimer(signal.ITIMER_VIRTUAL, 0)
            if not _close(got, want, task["atol"] or 1e-6):
                return channel.send(WRONG)
    except _TooSlow:
        return channel.send(SLOW)
    except Exception:
        return channel.send(WRONG)
    return channel.send(RIGHT)


def base_cases(task: dict[str, Any], channel: Any) -> None:
    """The arguments and answers of HumanEval's own tests, as Python."""
    channel.send(repr([(args, want) for args, want, _ in _solved(task, task["base_input"])]))


def on_frames(payload: dict[str, Any], channel: Any) -> None:
    """Score `code` on the `examples` of a PandasEval task. It defines `solve`, or sets their `outvar`."""
    try:
        for example in payload["examples"]:
            arguments = [_value(text) for text in example["inputs"]]
            names = _namespace() | dict(zip(example["invars"], arguments, strict=True))
            exec(payload["code"], names)
            got = names["solve"](*arguments) if "solve" in names else names[example["outvar"]]
            if not agrees(got, _value(example["output"])):
                return channel.send(WRONG)
    except Exception:
        return channel.send(WRONG)
    return channel.send(RIGHT)


def agrees(got: object, want: object) -> bool:
    """Equal in labels, order and values, whatever the dtypes."""
    import numpy as np
    import pandas as pd

    loose = {"check_dtype": False, "check_index_type": False, "check_names": False}
    try:
        if isinstance(want, pd.DataFrame):
            pd.testing.assert_frame_equal(got, want, check_column_type=False, **loose)
        elif isinstance(want, pd.Series):
            pd.testing.assert_series_equal(got, want, **loose)
        else:
            return bool(np.array_equal(got, want))
    except (AssertionError, TypeError, ValueError):
        return False
    return True


def _value(text: str) -> object:
    """What the last of some statements gives."""
    *statements, last = map(ast.unparse, ast.parse(text).body)
    names = _namespace()
    exec("\n".join(statements), names)
    return eval(last, names)


def _namespace() -> dict[str, Any]:
    import numpy as np
    import pandas as pd

    return {"np": np, "pd": pd}


def _solved(task: dict[str, Any], inputs: list[list[Any]]) -> Iterator[tuple[list[Any], Any, float]]:
    """Each input that meets the contract, with the solution's answer and time."""
    names: dict[str, Any] = {}
    exec(task["prompt"] + task["contract"] + task["canonical_solution"], names)
    for args in inputs:
        copied, started = copy.deepcopy(args), time.process_time()
        with suppress(AssertionError):
            yield args, names[task["entry_point"]](*copied), time.process_time() - started


def _close(got: Any, want: Any, tolerance: float) -> bool:
    if isinstance(want, float) and isinstance(got, int | float):
        return math.isclose(got, want, rel_tol=1e-6, abs_tol=tolerance)
    if isinstance(want, list | tuple) and type(got) is type(want):
        return len(got) == len(want) and all(_close(*pair, tolerance) for pair in zip(got, want, strict=True))
    return bool(got == want)


def _raise_too_slow(*_: object) -> None:
    raise _TooSlow
