"""The docs' specs, commands and links work."""

import os
import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest
from markdown_it import MarkdownIt

from specc.cli.arguments import parser
from specc.project.settings import OPTIONS

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", ROOT / "CONTRIBUTING.md", *sorted((ROOT / "docs").rglob("*.md"))]
CLAMP = "def clamp(value: int, low: int, high: int) -> int:\n    return max(low, min(value, high))\n"
every_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def tokens(page):
    return MarkdownIt().parse(page.read_text("utf-8"))


def blocks(page):
    return [(token.info, token.content) for token in tokens(page) if token.type == "fence"]


def anchors(page):
    found = tokens(page)
    titles = (
        after.content for token, after in zip(found, found[1:], strict=False) if token.type == "heading_open"
    )
    return {re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles}


def test_every_spec_is_sound(project):
    specs = {
        f"{page.stem.lower().replace('-', '_')}_{index}": text
        for page in PAGES
        for index, (info, text) in enumerate(blocks(page))
        if info.startswith("yaml") and re.search(r"^(functions|classes):", text, re.M)
    }
    for name, text in specs.items():
        project.spec(f"pages.{name}", re.sub(r"\A%%specc.*", "", text))
    ran = project.run("lint")
    assert len(specs) >= 5
    assert ran.code == 0, ran.out


def test_every_command_parses():
    shell = [text for page in PAGES for info, text in blocks(page) if info.startswith("sh")]
    lines = [line for text in shell for line in re.findall(r"^(?:\w+=\S+ )*specc ([^|>\n]*)", text, re.M)]
    assert len(lines) >= 20
    for line in lines:
        assert parser().parse_args(shlex.split(line, comments=True)).command


def test_every_command_flag_and_setting_is_in_its_reference():
    commands, settings = (
        (ROOT / "docs/reference" / name).read_text("utf-8") for name in ("commands.md", "settings.md")
    )
    known = {"--help", *(option.flag for option in OPTIONS.values())}
    for name, command in parser()._subparsers._group_actions[0].choices.items():
        assert f"`specc {name}" in commands
        flags = set(re.findall(r"\[?(--[a-z-]+)", command.format_usage())) - known
        assert [flag for flag in flags if flag not in commands] == []
    assert [each.flag for each in OPTIONS.values() if f"`{each.flag[2:]}`" not in settings] == []


@every_page
def test_every_link_leads_somewhere(page):
    inline = (child for token in tokens(page) for child in token.children or ())
    links = [link for child in inline if (link := child.attrGet("href") or child.attrGet("src"))]
    for link in (link for link in links if "://" not in link):
        name, _, anchor = link.partition("#")
        target = page.parent / name if name else page
        assert target.exists(), link
        assert not anchor or anchor in anchors(target), link


def test_the_readme_lists_every_page():
    readme = PAGES[0].read_text("utf-8")
    assert [page.name for page in PAGES[2:] if f"({page.relative_to(ROOT).as_posix()})" not in readme] == []


def test_the_readme_shows_a_real_spec_and_its_output():
    shown = {info: text for info, text in blocks(PAGES[0]) if "title=" in info}
    assert len(shown) == 2
    for info, text in shown.items():
        assert text in (ROOT / info.split('"')[1]).read_text("utf-8")


@pytest.mark.slow
def test_the_tutorial(tmp_path):
    """A `text` block is part of what the last command printed."""
    (tmp_path / "reply").write_text(CLAMP)
    (folder := tmp_path / "shop").mkdir()
    environment = {
        **os.environ,
        "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
        "SPECC_MODEL": f"command:cat {shlex.quote(str(tmp_path / 'reply'))}",
        **{f"GIT_{role}_{part}": "test" for role in ("AUTHOR", "COMMITTER") for part in ("NAME", "EMAIL")},
    }
    printed = ""
    for info, text in blocks(ROOT / "docs/guides/tutorial.md"):
        if "title=" in info:
            path = folder / info.split('"')[1]
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(text)
        elif info == "text":
            assert text in printed
        elif info == "sh":
            for line in text.splitlines():
                ran = subprocess.run(
                    line, shell=True, cwd=folder, env=environment, capture_output=True, text=True
                )
                printed = ran.stdout
                assert ran.returncode == line.endswith("# exits with 1"), f"{line}\n{printed}{ran.stderr}"
    assert printed == "coffee\n"
