"""`specc report`, without a browser."""

import html
import json
import re

import pytest

from tests.review import shop as sample

PRICES = {"cap": "proved", "split": "tested", "double": "tested"}
LAWS = {"invariants/0": "proved", "invariants/1": "unchecked"}


@pytest.fixture
def shop(tmp_path_factory):
    return sample.shop(tmp_path_factory)


def modules(project, *names):
    ran = project.run("report", *names, "--format", "json")
    assert ran.code == 0, ran.out
    return {module["name"]: module for module in ran.json[0]["modules"]}


def words(project, *names):
    """The text of the page after its overview."""
    page = project.run("report", *names, "-o", "-").out
    return " ".join(html.unescape(re.sub("<[^>]*>", "", page.partition("<main>")[2])).split())


def test_each_unit_has_its_level_of_evidence(shop):
    found = modules(shop)
    assert {name: (each["status"], each["units"]) for name, each in found.items()} == {
        "shop.fees": ("broken", {}),
        "shop.prices": ("accepted", PRICES | LAWS),
        "shop.tax": ("not built", {"tax": "stale"}),
        "shop.till": ("accepted", {"Till": "tested"}),
    }
    assert "4 modules: 2 proved, 3 tested, 1 unchecked, 2 stale" in shop.run("report").out


def test_paths_without_a_postcondition_prove_no_result(shop):
    checks = shop.evidence("shop.prices")["checks"]
    assert any(each.get("target") == "double" and each["result"] == "proved" for each in checks)
    assert "double tested no postcondition" in words(shop, "shop.prices")


@pytest.mark.parametrize(
    ("status", "path", "old", "new"),
    [
        ("stale", "specs/shop/prices.yaml", "sum(result) == cents", "sum(result) > cents"),
        ("edited", "build/shop/prices.py", "2 * cents", "3 * cents"),
        ("edited", "build/shop/prices.py", "2 * cents", "2 * ("),
        ("edited", "build/shop/prices.py", "def double", "def twice"),
        ("unreadable", "build/evidence/shop/prices.json", '"verdict"', '<<<<<<< "verdict"'),
        ("unreadable", "build/evidence/shop/prices.json", '"accepted"', '"rejected"'),
    ],
)
def test_nothing_is_claimed_of_what_has_changed(shop, status, path, old, new):
    shop.edit(path, old, new)
    found = modules(shop)["shop.prices"]
    assert (found["status"], set(found["units"].values())) == (status, {"stale", "unchecked"})
    text = words(shop, "shop.prices")
    assert not re.search("proved|passed|held|reached", text)
    assert status == "unreadable" or new in text
    assert ("supplied" in text) == (status == "stale")


@pytest.mark.parametrize(
    ("status", "path"),
    [
        ("orphaned", "specs/shop/till.yaml"),
        ("missing", "build/shop/till.py"),
        ("foreign", "build/evidence/shop/till.json"),
    ],
)
def test_a_lost_file_is_shown(shop, status, path):
    (shop.root / path).unlink()
    found = modules(shop)
    assert (found["shop.till"]["status"], found["shop.prices"]["status"]) == (status, "accepted")


def test_a_broken_spec_is_shown_with_its_fault(shop):
    shop.spec("shop.user", "uses: [shop.fees]" + sample.UNBUILT.replace("tax", "duty"))
    shop.write("specs/my-notes.yaml", "a: b")
    (shop.root / "specs/shop/bytes.yaml").write_bytes(b"description: \xff\x00")
    broken = [name for name, each in modules(shop).items() if each["status"] == "broken"]
    assert broken == ["shop.bytes", "shop.fees", "shop.user", "specs/my-notes.yaml"]
    assert "Line 4: `rate` is not defined" in words(shop, "shop.fees")
    assert "fault - tax(100) == rate" in words(shop, "shop.fees")
    assert "uses a spec that has a fault" in words(shop, "shop.user")


def test_a_comment_in_the_spec_keeps_the_evidence(shop):
    shop.edit("specs/shop/prices.yaml", "types:", "# A comment.\ntypes:")
    assert modules(shop)["shop.prices"]["units"] == PRICES | LAWS
    assert "specs/shop/prices.yaml:9 def cap" in words(shop)


@pytest.mark.parametrize(
    ("cost", "shown"),
    [(None, "cost unknown"), (0, "no cost"), (0.01234, "$0.0123"), (1e-6, "under $0.0001"), (12.5, "$12.50")],
)
def test_an_unknown_price_is_not_free(shop, cost, shown):
    evidence = shop.evidence("shop.till")
    evidence["units"]["Till"] |= {"cost": cost, "tokens_in": 1200, "tokens_out": 34}
    shop.write("build/evidence/shop/till.json", json.dumps(evidence))
    assert f"written by <i>model</i> 2 attempts 1,200 tokens in, 34 out {shown}" in words(shop, "shop.till")


def test_no_code_runs_and_the_page_repeats(shop, tmp_path):
    trap = f"open({str(tmp_path / 'ran')!r}, 'w')"
    shop.edit("build/shop/prices.py", "LIMIT = 10_000", f"LIMIT = {trap}")
    shop.edit("specs/shop/prices.yaml", "LIMIT = 10_000", f"LIMIT = {trap}")
    before, page = shop.output(), shop.run("report", "-o", "-").out
    assert not (tmp_path / "ran").exists()
    assert shop.run("report", cwd="specs").code == 0
    assert (shop.read(".specc/report.html"), shop.output()) == (page, before)
    assert page.isascii() and str(shop.root) not in page


def test_only_an_earlier_report_is_replaced(shop):
    for name in ("shop.tax", "shop.till"):
        assert shop.run("report", name, "-o", "new/page.html", cwd="specs").code == 0
        assert re.findall("<h2>(.*)</h2>", shop.read("specs/new/page.html")) == [name]
    before = shop.read("specs/shop/tax.yaml")
    for path in ("specs/shop/tax.yaml", "specs", "specs/shop/tax.yaml/page.html", ""):
        ran = shop.run("report", "-o", path, "--format", "json")
        assert (ran.code, ran.rules) == (2, ["cannot-write"])
    assert shop.read("specs/shop/tax.yaml") == before


def test_the_page_is_named_after_the_project(project):
    project.spec("tax", sample.UNBUILT)
    assert "<h1>project " in project.run("report", "-o", "-").out
    project.edit("pyproject.toml", "[tool.specc]", '[project]\nname = "corner-shop"\n[tool.specc]')
    assert "<h1>corner-shop " in project.run("report", "-o", "-").out


def test_a_wrong_name_or_no_spec_is_an_error(shop, project):
    assert shop.run("report", "shop.til", "--format", "json").rules == ["unknown-spec"]
    assert project.run("report", "--format", "json").rules == ["no-specs"]
