import pytest
import yaml

from specc.pycode.canonical import canonical
from specc.spec.fingerprint import contract, meaning, prose
from tests.spec.support import WHOLE, sound


@pytest.mark.parametrize(
    ("one", "other"),
    [("f( 'a',0x10, )  # b", '(f(u"a", 16))'), ("f'a' f'{b:>{c}}' ''", 'f"a{b:>{c}}"'), ("a;b", "a\n\nb")],
)
def test_layout_does_not_count(one, other):
    assert canonical(one) == canonical(other)


def test_meaning_does():
    texts = ["1", "1.0", "True", "'1'", "b'1'", "None", "'None'", "[[], 1]", "[[1]]", "{**a}", "{None: a}"]
    texts += ["a[1:]", "a[:1]", "f'{a}'", "f'{a!r}'", "0x" + "f" * 9000]
    assert len(set(map(canonical, texts))) == len(texts)


def test_stored_hashes_hold_on_every_python_and_in_every_release():
    helpers = "  def g(a, /, *, b=None):\n      return f'{a!r:>{b}}{a=}{a:}' 'x', '\\U0001fae8', a[1:]\n"
    spec = sound(WHOLE.replace("classes:", f"{helpers}classes:"))
    hashes = meaning(spec), contract(spec, "Shelf"), prose(spec, "Shelf")
    assert [each[:16] for each in hashes] == ["67248ab343bbe2cb", "24faffb441540aa9", "9c4de1997d4aa0e5"]


def test_yaml_layout_and_empty_keys_do_not_count():
    reordered = yaml.safe_dump(
        yaml.safe_load(WHOLE.replace("room: int", "area: int").replace(".room", ".area"))
    )
    reordered = reordered.replace("area", "room")
    respaced = WHOLE.replace("units >= 0", "units>=0  # Why.").replace('= "small"', "='small'")
    for text in (reordered, respaced, WHOLE.replace("version: 1", "uses: []")):
        assert meaning(sound(text)) == meaning(sound(WHOLE))


@pytest.mark.parametrize(
    ("before", "after", "changed"),
    [
        ("Stock in", "Goods in", set()),
        ("As printed", "As sold", set()),
        ("math.isfinite(count)", "count", set()),
        ("Share units out", "Share units\n      out", set()),
        ("Add an item", "Add one", {"prose Shelf"}),
        ("Larger shares", "Smaller shares", {"prose share"}),
        ("Nothing is wasted", "Nothing is lost", {"prose Shelf", "prose share"}),
        ("  - says:", "  - says: A Shelf is tidy.\n  - says:", {"prose Shelf"}),
        ("    holds:", "    says: One part is all.\n    holds:", {"prose share"}),
        ("room >= 0", "room > 0", {"contract Shelf"}),
        ("[1, 0, 0]", "[0, 0, 1]", {"contract share"}),
        ("time: 1", "memory: 1", {"contract share"}),
        ("[symbolic]", "[overfit]", {"contract share"}),
    ],
)
def test_a_change_reaches_only_the_hashes_that_it_bears_on(before, after, changed):
    old, new = sound(WHOLE), sound(WHOLE.replace(before, after))
    assert meaning(old) != meaning(new)
    assert changed == {
        f"{hashed.__name__} {unit.name}"
        for hashed in (prose, contract)
        for unit in old.units
        if hashed(old, unit) != hashed(new, unit.name)
    }


def test_unspecified_calls_are_read_and_change_no_hash():
    text = WHOLE.replace("    skip:", "    unspecified: share(7, parts=0x2)\n    skip:")
    text = text.replace(
        "    methods:", "    unspecified:\n      - |\n        s = Shelf(0)\n        s.full\n    methods:"
    )
    old, new = sound(WHOLE), sound(text)
    assert new.is_unspecified("share(7, parts = 2)") and new.is_unspecified("s = Shelf(0); s.full")
    assert not new.is_unspecified("share(8, parts=2)")
    assert meaning(old) == meaning(new)
    assert [contract(old, unit) for unit in old.units] == [contract(new, unit) for unit in new.units]
