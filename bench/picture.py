"""Make docs/report.png from this project's own report: `python -m bench.picture [NAME...]`.

It needs playwright, Pillow and Chromium.
"""

import io
import os
import shutil
import sys
from pathlib import Path

from PIL import Image
from playwright.sync_api import sync_playwright

from specc.project.settings import load_settings
from specc.review.report import gather, render

ROOT = Path(__file__).parents[1]
PICTURE = ROOT / "docs/report.png"
WIDTH, MOST_BYTES = 1280, 200_000


def screenshot(html: str) -> bytes:
    """The top of the page, down to the end of its first unit."""
    chromium = shutil.which("chromium") or sys.exit("chromium is not on PATH")
    with sync_playwright() as driver, driver.chromium.launch(executable_path=chromium) as browser:
        page = browser.new_page(viewport={"width": WIDTH, "height": 800})
        page.set_default_timeout(300_000)
        page.set_content(html)
        bottom = page.locator(".card").first.evaluate("card => card.getBoundingClientRect().bottom")
        return page.screenshot(full_page=True, clip={"x": 0, "y": 0, "width": WIDTH, "height": bottom + 12})


def _png(image: Image.Image) -> bytes:
    file = io.BytesIO()
    image.save(file, "PNG", optimize=True)
    return file.getvalue()


def main(names: list[str]) -> None:
    overview = gather(load_settings(ROOT, {}, os.environ), names)
    if behind := [module.name for module in overview.modules if not module.evidence]:
        sys.exit(f"run `specc build` first, for {', '.join(behind)}")
    image = Image.open(io.BytesIO(screenshot(render(overview)))).convert("RGB")
    packed = _png(image)
    if len(packed) > MOST_BYTES:  # A palette shifts the tints a little.
        packed = _png(image.quantize(256, Image.Quantize.MAXCOVERAGE, dither=Image.Dither.NONE))
    if len(packed) > MOST_BYTES:
        sys.exit(f"the picture has {len(packed):,} bytes: name fewer specs")
    PICTURE.write_bytes(packed)
    print("| Picture | Pixels | Bytes |\n|---|---|---|")
    print(f"| docs/report.png | {image.width} x {image.height} | {len(packed):,} |")


if __name__ == "__main__":
    main(sys.argv[1:])
