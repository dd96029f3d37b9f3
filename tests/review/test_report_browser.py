"""The report, in headless Chromium."""

import shutil

import pytest

from tests.review import shop as sample

playwright = pytest.importorskip("playwright.sync_api", reason="playwright drives the browser")
CHROMIUM = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
pytestmark = [pytest.mark.slow, pytest.mark.skipif(not CHROMIUM, reason="Chromium is not on PATH")]

# WCAG's ratio for the faintest text. A canvas turns any CSS colour into numbers.
LEAST_CONTRAST = """() => {
  const pen = new OffscreenCanvas(1, 1).getContext("2d", {willReadFrequently: true});
  const light = colours => {
    for (const colour of colours) { pen.fillStyle = colour; pen.fillRect(0, 0, 1, 1); }
    const [r, g, b] = [...pen.getImageData(0, 0, 1, 1).data].map(value => value / 255)
      .map(value => value <= 0.04045 ? value / 12.92 : ((value + 0.055) / 1.055) ** 2.4);
    return 0.2126 * r + 0.7152 * g + 0.0722 * b + 0.05;
  };
  const behind = node => node ? [...behind(node.parentElement), getComputedStyle(node).backgroundColor] : [];
  return Math.min(...[...document.body.querySelectorAll("*")].filter(node => node.innerText).map(node => {
    const ratio = light(behind(node)) / light([getComputedStyle(node).color]);
    return Math.max(ratio, 1 / ratio);
  }));
}"""
OUTSIDE = """() => [...document.body.querySelectorAll("*:not(.lead *)")]
  .filter(node => node.getBoundingClientRect().right > innerWidth).map(node => node.outerHTML)"""


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    project = sample.shop(tmp_path_factory)
    project.edit("specs/shop/tax.yaml", "tax(100) == 20", f"tax(len('</code></script>{'w' * 300}')) == 20")
    assert project.run("report").code == 0
    return project


@pytest.fixture(scope="module")
def tab():
    with playwright.sync_playwright() as driver, driver.chromium.launch(executable_path=CHROMIUM) as browser:
        page = browser.new_page(offline=True)
        page.set_default_timeout(120_000)
        yield page


@pytest.fixture
def page(tab, shop):
    tab.set_viewport_size({"width": 1280, "height": 800})
    tab.goto((shop.root / ".specc/report.html").as_uri())
    return tab


def card(page, id):
    return page.locator(f'[id="{id}"]')


def test_it_loads_nothing_else(page):
    requests, complaints = [], []
    page.on("request", lambda request: requests.append(request.url))
    page.on("console", lambda message: complaints.append(message.text))
    page.reload()
    assert (requests, complaints) == ([page.url], [])


def test_users_text_stays_text(page):
    assert card(page, "module:shop.till").locator(".prose").first.inner_text() == f"A till. {sample.SHOWN}"
    assert "</code></script>www" in card(page, "shop.tax:tax").inner_text()
    assert "written by <i>model</i>" in card(page, "shop.till:Till").inner_text()
    assert page.locator("script, img, main i").count() == 0


def test_each_clause_has_its_evidence(page, shop):
    checks = shop.evidence("shop.prices")["checks"]
    held = sum(each.get("clauses", {}).get("split/postconditions/0", 0) for each in checks)
    rows = card(page, "shop.prices:split").locator("dd").all()
    shown = {row.locator("code").inner_text(): row.locator(".evidence").inner_text() for row in rows}
    assert shown["sum(result) == cents"] == f"held {held} times"
    assert shown["ValueError: parts < 1"].startswith("raised ")
    assert (shown["cents >= 0"], shown["split(10, 3) == [4, 3, 3]"]) == ("assumed", "passed")
    assert shown["symbolic"] == "not run"
    assert card(page, "shop.prices:cap").locator("dd .proved").count() == 1
    assert "held" in card(page, "shop.till:Till").locator("dd", has_text="old.self.total").inner_text()


def test_the_code_is_the_files_with_whole_unreached_blocks_marked(page, shop):
    lines = shop.read("build/shop/prices.py").splitlines()
    rows = card(page, "module:shop.prices").locator(".listing [data-line]")
    shown = dict(rows.evaluate_all("rows => rows.map(row => [Number(row.dataset.line), row.textContent])"))
    assert {number: text for number, text in shown.items() if text} == {
        number: text for number, text in enumerate(lines, 1) if text
    }
    assert [text.strip() for text in page.locator(".unreached code").all_text_contents()] == [
        "owed = split(-cents, parts)",
        "return [-each for each in owed]",
    ]
    assert "def _share" in card(page, "shop.prices:split").inner_text()


def test_every_link_leads_somewhere(page):
    leads = "links => links.map(link => !!document.getElementById(decodeURIComponent(link.hash.slice(1))))"
    assert set(page.locator("a").evaluate_all(leads)) == {True}
    page.locator("nav").get_by_text("Till", exact=True).click()
    assert 0 < card(page, "shop.till:Till").bounding_box()["y"] < 800


def test_the_tiles_count_and_filter(page):
    assert page.locator(".tile b").all_inner_texts() == ["2", "3", "1", "2"]
    page.locator(".tile.proved").click()
    assert page.locator("h3:visible").all_inner_texts() == ["cap", "law 1"]
    assert page.locator(".chip:visible").all_inner_texts() == ["cap", "law 1"]
    page.locator(".tile.stale").click()
    assert page.locator("h2:visible").all_inner_texts() == ["shop.fees", "shop.prices", "shop.tax"]
    page.locator(".tile.stale").click()
    page.locator(".tile.proved").click()
    assert page.locator("h3:visible").count() == 7


def test_light_and_dark_are_both_legible(page):
    backgrounds = set()
    for scheme in ("dark", "light"):
        page.emulate_media(color_scheme=scheme)
        assert page.evaluate(LEAST_CONTRAST) >= 4.5
        backgrounds.add(page.evaluate("getComputedStyle(document.body).backgroundColor"))
    assert len(backgrounds) == 2


@pytest.mark.parametrize(("width", "beside"), [(1280, True), (320, False)])
def test_it_fits_the_screen(page, width, beside):
    page.set_viewport_size({"width": width, "height": 800})
    spec, code = (card(page, "shop.prices:split").locator(side).bounding_box() for side in (".spec", ".code"))
    assert (spec["y"] == code["y"], spec["x"] == code["x"]) == (beside, not beside)
    assert page.evaluate(OUTSIDE) == []
    long = card(page, "shop.tax:tax").locator("dd")
    assert long.locator("code").bounding_box()["y"] - long.bounding_box()["y"] < 5  # beside its number
