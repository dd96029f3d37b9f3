"""What must work in a confined job, whether it is preloaded or imported there."""

import pytest

from tests.sandbox.support import sent

HYPOTHESIS = """
    from hypothesis import Phase, find, settings, strategies as st
    chosen = settings(database=None, phases=[Phase.generate, Phase.shrink])  # explain runs git
    send(find(st.lists(st.integers()), lambda xs: len(xs) > 1, settings=chosen))
"""
CROSSHAIR = """
    import z3
    from crosshair.core_and_libs import AnalysisKind, analyze_function, run_checkables
    from crosshair.options import AnalysisOptionSet
    with open('subject.py', 'w') as file:
        file.write('def f(x: int) -> int:\\n    \"\"\"post: _ != 7007\"\"\"\\n    return 7 * x\\n')
    sys.path.append(os.getcwd())
    from subject import f
    options = AnalysisOptionSet(analysis_kind=[AnalysisKind.PEP316], per_condition_timeout=60)
    send('f(1001)' in run_checkables(analyze_function(f, options))[0].message)
    solver = z3.Solver()
    solver.set(timeout=60000)  # kept by a thread
    solver.add(z3.Int('x') > 1)
    send(str(solver.check()))
"""
ASYNCIO = """
    import asyncio
    async def main():
        await asyncio.sleep(0.001)
        return await asyncio.to_thread(abs, -3)
    channel.watch(True)
    send(asyncio.run(main()))
"""
NUMPY = """
    channel.watch(True)
    import numpy as np
    send(np.linalg.inv(2 * np.eye(200) @ np.eye(200)).trace().item())
"""
PANDAS = """
    channel.watch(True)
    import pandas as pd
    frame = pd.DataFrame({'key': ['a', 'b', 'a'], 'n': [1, 2, 3]})
    send(frame.groupby(frame['key'].str.upper())['n'].sum().to_dict())
    send(pd.Timestamp('2020-01-01', tz='UTC').tz_convert('Asia/Tokyo').hour)
    send('key' in repr(frame))
"""
CASES = {
    "hypothesis": (HYPOTHESIS, [[0, 0]]),
    "crosshair.core_and_libs": (CROSSHAIR, [True, "sat"]),
    "asyncio": (ASYNCIO, [3]),
    "numpy": (NUMPY, [100]),
    "pandas": (PANDAS, [{"A": 4, "B": 2}, 9, True]),
}


@pytest.mark.parametrize("preloaded", [True, False])
@pytest.mark.parametrize("module", CASES)
def test_it_works_and_trips_no_guard(confined, module, preloaded):
    source, expected = CASES[module]
    preload = (module,) if preloaded else ()
    assert sent(confined, source + "    send(channel.attempts)", preload) == [*expected, []]
