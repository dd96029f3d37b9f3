from dataclasses import replace

from specc.emit.pages import index_page, module_page
from specc.project.evidence import CheckRecord, Evidence, UnitRecord
from specc.spec.model import Code, Law
from tests.emit.support import codes
from tests.emit.test_markdown import READER, shown
from tests.synth.test_prompt import SPEC

RECORD = UnitRecord("local:tiny", "", "", "", 1, 10, 20, 0.5, 1, ())
EVIDENCE = Evidence(
    name=SPEC.name,
    spec=SPEC.path,
    meaning="",
    uses={},
    module="build/pkg/mod.py",
    files={},
    verdict="accepted",
    checks=(
        CheckRecord("static", "passed", 1),
        CheckRecord("properties", "passed", 200, target="share", branches=4, covered=3),
        CheckRecord("symbolic", "skipped", 0, "cannot model int | Money", "share"),
    ),
    units={unit.name: RECORD for unit in SPEC.units} | {"join": replace(RECORD, origin="supplied")},
    counterexamples={"share": ("7777",)},
    sandbox="kernel",
    tools={},
    budget={},
    unchecked=("It is fair.",),
    warnings=("7777",),
)


def test_a_page_has_the_api_and_the_contracts():
    page = module_page(SPEC, EVIDENCE)
    listed = shown(page, "code")
    assert {"Stack.push", "local:tiny", "amount.cents >= 0\n", "self.size >= 0\n"} <= set(listed)
    assert all(f"{unit.signature.text}\n" in listed for unit in SPEC.units)
    for part in ["share(Money(3), 2) == [2, 1]", "join(share(m, 2)) == m", "class Money", "differ by one"]:
        assert part in page
    assert "7777" not in page and "8888" not in page


def test_a_page_says_what_was_checked_and_who_wrote_it():
    page = module_page(SPEC, EVIDENCE)
    assert "| properties | `share` | passed | 200 | 3 of 4 branches reached |" in page
    assert {"cannot model int | Money", "supplied by a person or an agent"} <= set(shown(page, "td"))
    assert shown(page, "li") == ["It is fair."]


def test_a_page_does_not_depend_on_the_run():
    units = {name: replace(unit, attempts=9, tokens_in=9, cost=None) for name, unit in EVIDENCE.units.items()}
    other = replace(EVIDENCE, units=units, files={"a": "b"}, tools={"specc": "9"}, sandbox="none")
    assert module_page(SPEC, other) == module_page(SPEC, EVIDENCE)


def test_used_modules_are_linked():
    page = module_page(replace(SPEC, name="pkg.a.mod", uses=codes("pkg.a.near", "pkg.b.far")), EVIDENCE)
    assert "[`pkg.a.near`](near.md), [`pkg.b.far`](../b/far.md)" in page


def test_users_text_stays_text():
    words = "</script> `a` | @name"
    spec = replace(SPEC, description=words, invariants=(Law(says=Code(f"{words}\n```")),))
    page = module_page(spec, replace(EVIDENCE, unchecked=(words,)))
    assert words in shown(page, "p") and words in shown(page, "li")
    assert "</script>" not in READER.render(page) and "What was checked" in shown(page, "h2")


def test_the_index_explains_every_result_that_a_page_can_hold():
    assert shown(index_page(), "td")[::2] == ["proved", "passed", "skipped"]
