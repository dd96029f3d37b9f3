import pytest

from specc.spec.graph import build_order, closure, shard
from specc.spec.load import load_specs
from tests.spec.support import HEAD, fault, faults, load

USES = {"a": ["c"], "b": [], "c": ["d"], "d": [], "e": ["d"], "f": [], "g": [], "h": ["g"]}


def test_order_and_closure():
    assert build_order(USES) == build_order(dict(reversed(USES.items()))) == list("dcabefgh")
    assert closure(USES, ["h", "c"]) == list("dcgh")


def test_a_long_chain():
    uses = {f"m{i}": [f"m{i + 1}"] for i in range(5000)}
    assert build_order(uses) == list(reversed(uses))


def test_shards_are_balanced_and_keep_users_together():
    assert [shard(USES, index, 2) for index in (1, 2)] == [list("dcae"), list("bfgh")]
    assert [shard(USES, index, 5) for index in range(1, 6)] == [list("dcae"), list("gh"), ["b"], ["f"], []]
    with pytest.raises(ValueError, match="no shard 0"):
        shard(USES, 0, 2)


def test_a_cycle_is_shown_once():
    finding = fault("uses: p.a\ntypes: M = 1", a="uses: p.b\ntypes: A = 1", b="uses: p.m\ntypes: B = 1")
    assert finding.rule == "cycle" and "p.a -> p.b -> p.m -> p.a" in finding.message
    assert faults("uses: p.m\ntypes: M = 1") == [("cycle", 1)]


@pytest.mark.parametrize("written", ["p.ohter", "other", "p/other.yaml"])
def test_an_unknown_use_gets_the_nearest(written):
    finding = fault(f"uses: {written}\ntypes: A = B", other="types: B = 1")
    assert finding.rule == "unknown-use" and "`p.other`" in finding.help


def test_uses_stay_in_their_package():
    specs, findings = load_specs({"p.a": ("a", b"uses: q.b\ntypes: A = 1"), "q.b": ("b", b"types: B = 1")})
    assert (list(specs), [finding.rule for finding in findings]) == (["q.b"], ["other-package"])


def test_exported_names_must_not_clash():
    assert faults(f"uses: p.a\n{HEAD}", a=HEAD) == [("export-clash", 1)]
    assert faults("uses: [p.a, p.b]\ntypes: M = 1", a=HEAD, b=HEAD) == [("export-clash", 1)]


@pytest.mark.parametrize("broken", ["[", "types: B = ("])
def test_a_fault_in_a_used_spec_is_reported_there_alone(broken):
    spec, findings = load("uses: p.a\ntypes: A = B", a=broken)
    assert spec is None and [finding.path for finding in findings] == ["a.yaml"]
