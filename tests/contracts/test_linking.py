"""A spec that several others use is lowered and loaded once."""

from specc.contracts import lowered
from specc.lower.lowering import lower
from tests.contracts.support import open_session, parsed


def layer(index):
    text = f"""
        uses: {[f"pkg.m{earlier}" for earlier in range(index)]}
        functions:
          - signature: "def f{index}(n: int) -> int"
            examples: ["f{index}(1) == 1"]
    """
    return parsed(text, f"pkg.m{index}")


def test_each_used_spec_is_written_once_and_shared():
    *used, top = map(layer, range(6))
    text = lower(top, {each.name: each for each in used})
    assert text.count("def f0(") == 1
    modules = lowered.with_used(eval(text, {"support": lowered}))
    assert [each.name for each in modules] == [f"pkg.m{index}" for index in range(6)]
    assert all(each.uses[0] is modules[0] for each in modules[1:])


def test_a_session_opens_on_a_graph_with_billions_of_paths():
    *used, top = map(layer, range(33))
    sources = [(each, f"def f{index}(n): return n") for index, each in enumerate(used)]
    assert len(open_session(top, "def f32(n): return n", sources).contracts) == 33
