"""The docs' specs, commands and links work."""

import ast
import doctest
import os
import re
import shlex
import shutil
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
LONGEST = 'def longest(words: list[str]) -> str:\n    return max({}, key=len, default="")\n'
MODEL = f"""
import sys
prompt = sys.stdin.read()
if "longest" not in prompt:
    print({CLAMP!r})
else:
    print({LONGEST!r}.format("words" if "['a', 'b']" in prompt else "words[::-1]"))
"""
"""Writes `clamp`, and a `longest` that gives ties to the last word until the spec says otherwise."""
TUTORIAL = ROOT / "docs/guides/tutorial.md"
ARCHITECTURE = ROOT / "docs/architecture.md"
NOT_SHOWN = {"cat-file", "merge-base", "rev-list", "rev-parse", "generated-tests"}
"""Commands of git, and a rule that never becomes a finding."""


def page_id(page):
    return page.relative_to(ROOT).as_posix()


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
    for info, text in (block for page in PAGES for block in blocks(page)):
        if 'title="src/' in info:  # Some specs import the project's own code.
            save_file(info, text, project.root)
    for name, text in specs.items():
        project.spec(f"pages.{name}", re.sub(r"\A%%specc.*", "", text))
    ran = project.run("lint")
    assert len(specs) >= 5
    assert ran.code == 0, ran.out


def test_every_command_parses():
    shell = [text for page in PAGES for info, text in blocks(page) if info.startswith(("sh", "console"))]
    lines = [
        line
        for text in shell
        for line in re.findall(r'^(?:\$ )?(?:\w+=\S+ )*specc ((?:"[^"\n]*"|[^|>\n])*)', text, re.M)
    ]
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


def test_every_rule_id_is_in_the_docs():
    """A rule id is recognised as words joined by dashes, among the arguments of any call but `get`."""
    sources = (source.read_text("utf-8") for source in (ROOT / "specc").rglob("*.py"))
    calls = (node for source in sources for node in ast.walk(ast.parse(source)) if isinstance(node, ast.Call))
    calls = (call for call in calls if getattr(call.func, "attr", "") != "get")
    arguments = {str(each.value) for call in calls for each in call.args if isinstance(each, ast.Constant)}
    rules = {text for text in arguments - NOT_SHOWN if re.fullmatch(r"[a-z]+(-[a-z]+)+", text)}
    docs = "".join(page.read_text("utf-8") for page in PAGES)
    assert len(rules) >= 150
    assert sorted(rule for rule in rules if f"`{rule}`" not in docs) == []


@pytest.mark.parametrize("page", PAGES, ids=page_id)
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
    assert [page.name for page in PAGES[2:] if f"({page_id(page)})" not in readme] == []


def test_the_readme_shows_the_spec_and_the_dialogue_of_the_tutorial():
    readme, tutorial = dict(blocks(PAGES[0])), dict(blocks(TUTORIAL))
    for info in ('yaml title="specs/text/words.yaml"', "console dialogue"):
        assert_output(readme[info], tutorial[info])


def test_every_page_that_the_code_names_exists():
    sources = [*(ROOT / "specc").rglob("*.py"), *(ROOT / "bench").glob("*.py")]
    named = {
        name
        for source in sources
        for name in re.findall(r"(?<![\w/])docs/[\w/-]+\.(?:md|png)", source.read_text("utf-8"))
    }
    assert named
    assert [name for name in named if not (ROOT / name).exists()] == []


def test_the_architecture_page_names_every_package_and_only_real_files():
    text = ARCHITECTURE.read_text("utf-8")
    packages = [path.parent.name for path in (ROOT / "specc").glob("*/__init__.py")]
    assert [name for name in packages if f"| `{name}`" not in text] == []
    paths = re.findall(r"`(\w+/[\w/.]*)`", text)
    assert len(paths) >= 20
    assert [
        path for path in paths if not (ROOT / "specc" / path).exists() and not (ROOT / path).exists()
    ] == []


def run_command(line, folder):
    """Run a shell command in a project whose model is `MODEL`. Return what it printed."""
    environment = {
        **os.environ,
        "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
        "SPECC_MODEL": f"command:{shlex.join([sys.executable, str(folder.parent / 'model.py')])}",
        **{f"GIT_{role}_{part}": "test" for role in ("AUTHOR", "COMMITTER") for part in ("NAME", "EMAIL")},
    }
    ran = subprocess.run(line, shell=True, cwd=folder, env=environment, capture_output=True, text=True)
    expected_code = 1 if line.endswith("# exits with 1") else 0
    assert ran.returncode == expected_code, f"{line}\n{ran.stdout}{ran.stderr}"
    return ran.stdout


def assert_output(quoted, printed):
    """In the quoted output, `...` stands for any text."""
    assert doctest.OutputChecker().check_output(quoted, printed, doctest.ELLIPSIS), printed


def assert_questions(dialogue, folder):
    """Without a terminal, the dialogue's command prints the calls that it shows."""
    command = dialogue.partition("\n")[0].removeprefix("$ ")
    printed = run_command(f"{command} --model none  # exits with 1", folder)
    assert re.findall(r"^call: (.*)", printed, re.M) == re.findall(r"give\?\n\n +(.*)", dialogue)


def save_file(info, text, folder):
    path = folder / info.split('"')[1]
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)


@pytest.fixture(scope="module")
def tutorial_project(tmp_path_factory):
    """Follow the tutorial. A `text` block there is part of what the last command printed."""
    folder = tmp_path_factory.mktemp("tutorial") / "shop"
    folder.mkdir()
    (folder.parent / "model.py").write_text(MODEL)
    printed = ""
    for info, text in blocks(TUTORIAL):
        if "title=" in info:
            save_file(info, text, folder)
        elif info == "text":
            assert_output(f"...{text}...", printed)
        elif info == "console dialogue":
            assert_questions(text, folder)
        elif info == "sh":
            for line in text.splitlines():
                printed = run_command(line, folder)
    assert printed == "coffee\n"
    return folder


@pytest.mark.slow
@pytest.mark.parametrize("page", [page for page in PAGES if "console" in dict(blocks(page))], ids=page_id)
def test_quoted_output_is_real(page, tutorial_project, tmp_path):
    folder = shutil.copytree(tutorial_project.parent, tmp_path / "copy") / tutorial_project.name
    for info, text in blocks(page):
        if "title=" in info:
            save_file(info, text, folder)
        elif info == "console":
            for step in re.split(r"^\$ ", text, flags=re.M)[1:]:
                line, _, quoted = step.partition("\n")
                assert_output(quoted, run_command(line, folder))


@pytest.mark.slow
def test_the_recipes_for_adding_a_check(tmp_path):
    """Follow the architecture page in a copy of specc, which `python -m` imports from the working folder."""
    shutil.copytree(ROOT / "specc", tmp_path / "specc")
    for info, text in blocks(ARCHITECTURE):
        if "title=" in info:
            save_file(info, text, tmp_path)
    results = tmp_path / "specc/gate/results.py"
    registry = tmp_path / "specc/gate/checks/__init__.py"
    for name in ("length", "loads"):
        results.write_text(results.read_text().replace('"holdout"', f'"{name}", "holdout"', 1))
        listed = registry.read_text().replace('"holdout":', f'"{name}": check_{name}, "holdout":')
        registry.write_text(f"from specc.gate.checks.{name} import check_{name}\n{listed}")
    (tmp_path / "specs").mkdir()
    shutil.copy(ROOT / "specs/intervals/bounds.yaml", tmp_path / "specs")
    (tmp_path / "short.py").write_text(CLAMP)
    (tmp_path / "long.py").write_text(CLAMP + "\n" * 500)

    assert "length passed, loads passed" in run_command("python -m specc adopt bounds short.py", tmp_path)
    refused = run_command("python -m specc verify bounds long.py --only length  # exits with 1", tmp_path)
    assert "error[too-long]" in refused
