"""The four formats, each read back as its reader would."""

import html
import json
import re
from dataclasses import replace
from urllib.parse import unquote

import pytest
from markdown_it import MarkdownIt

from specc.cli.arguments import FORMATS
from specc.cli.console import Console
from specc.findings import Finding
from tests.projects import Project
from tests.review.repository import Repository, git
from tests.review.shop import AWKWARD, BROKEN, SHOWN, UNBUILT

READER = MarkdownIt("commonmark").enable(["table", "strikethrough"])
LINES = "\n::error::a\n \t::stop-commands::b\r::error::c\n```\n# @name\n</script>\ud800"
COMMENT_LIMIT = 65_536
FINDING = Finding("examples", "false", "no", path="specs/a.yaml", line=2, column=3)


@pytest.fixture
def show(capsys, tmp_path, monkeypatch):
    monkeypatch.delenv("GITHUB_WORKSPACE", raising=False)

    def printed(format, *results):
        with Console(format) as console:
            console.root = tmp_path
            for result in results:
                console.emit(**result)
        return capsys.readouterr().out

    return printed


def everywhere(words):
    finding = replace(FINDING, message=words, call=words, help=words, path=words.replace("\ud800", ""))
    return {"findings": [finding], "title": words, "lines": [words], "code": words, "data": {"name": words}}


def commands(log):
    """What a GitHub runner would obey: the level, properties and message of each."""
    found = []
    for line in re.split(r"\r\n?|\n", log):
        if match := re.fullmatch(r"\s*::([\w-]+) ?(.*?)::(.*)", line):
            pairs = (pair.split("=", 1) for pair in match[2].split(",") if pair)
            found.append((match[1], {key: unquote(value) for key, value in pairs}, unquote(match[3])))
        else:
            assert "##[" not in line
    return found


def visible(rendered):
    return html.unescape(re.sub("<[^>]*>", "", rendered))


@pytest.mark.parametrize("format", FORMATS)
@pytest.mark.parametrize("words", [AWKWARD, AWKWARD + LINES, LINES.lstrip(), "\x9b2J\x07\x7f\u2028::error::"])
def test_no_terminal_or_runner_takes_an_order(show, format, words):
    out = show(format, everywhere(words))
    assert re.sub("[\n\t]", "", out).isprintable()
    assert len(commands(out)) == (format == "github")


def test_json_gives_the_text_back(show):
    [line] = show("json", everywhere(AWKWARD + LINES)).splitlines()
    result = json.loads(line)
    assert result["name"] == result["findings"][0]["message"] == AWKWARD + LINES
    assert {"check", "message", "call", "path", "line"} <= result["findings"][0].keys()
    assert "breaking" not in result["findings"][0]


def test_an_annotation_gives_the_text_back(show):
    finding = replace(FINDING, message=f"{AWKWARD}\n::error::100%0A", call="f(1)", path="specs/a,b::c%.yaml")
    [(level, properties, message)] = commands(show("github", {"findings": [finding]}))
    assert (level, properties["file"], properties["line"]) == ("error", finding.path, "2")
    assert message == f"{SHOWN}\n::error::100%0A\ncall: f(1)\nat {finding.path}:2:3"


@pytest.mark.parametrize(
    "words",
    [AWKWARD + LINES, "[a](b) ![c](d) *e* ~~f~~ <b>", "a\n===", "a | b\n-|-", "`` ` ``", "`a\n\n<b>`"],
)
def test_markdown_has_only_its_own_markup(show, words):
    rendered = READER.render(show("markdown", everywhere(words)))
    assert set(re.findall(r"<(\w+)", rendered)) <= {"h3", "ul", "li", "p", "strong", "code", "pre"}
    assert [rendered.count(tag) for tag in ("<h3>", "<li>", "<strong>")] == [1, 1, 1]
    assert not re.search(r"[@#]\w", re.sub(r"<code.*?</code>", "", rendered, flags=re.S))


def test_markdown_gives_the_text_back(show):
    words = "</script> | @name ::error:: a*b*c_d_ \\ $x$ xs[1:100:2] http://a.b/*c www.a.b ``` \x1b[0m"
    out = show("markdown", {"findings": [Finding("a", "b", f"{words} in `x | y`")]})
    assert visible(READER.render(out)) == f"Error: {words} in x | y\n".replace("\x1b", "\\x1b")
    assert not re.search(r":100:|http://|www\.", out)


def test_markdown_keeps_the_gravest_within_the_limit(show):
    note = replace(FINDING, message="\u4e00" * 200, severity="note")
    results = [{"findings": [note] * 10, "title": f"module {index}"} for index in range(100)]
    late = {"findings": [note, replace(FINDING, message="gone", breaking=True)], "title": "late"}
    out = show("markdown", *results, late, {"findings": [], "title": "in all", "lines": ["a total"]})
    assert 50_000 < len(out.encode()) < COMMENT_LIMIT
    assert re.search(r"### late\s+\*\*Breaking:\*\* gone .*### in all\s+- a total", out, re.S)
    assert f"left out: note: {1001 - out.count('**Note:**')}." in out


@pytest.mark.parametrize("words", ["|" * 10**5, "@a" * 10**5, "`" * 10**5, "\u202e\n" * 10**5], ids=range(4))
def test_one_huge_result_is_cut_and_hides_no_other(show, words):
    huge = replace(FINDING, message=words, call=words, help=words)
    out = show("markdown", {"findings": [huge, replace(FINDING, message="next")], "code": words})
    assert len(out.encode()) < COMMENT_LIMIT
    assert "more characters" in out and "<strong>Error:</strong> next" in READER.render(out)


def test_markdown_counts_every_line_and_title_against_the_limit(show):
    out = show(
        "markdown", *({"findings": [], "title": "t" * 700, "lines": ["line"] * 30} for _ in range(100))
    )
    assert len(out.encode()) < COMMENT_LIMIT and "Not everything fits" in out
    assert show("markdown", {"findings": [], "lines": ["line"] * 300}).count("- line\n") == 300


def test_text_points_at_the_place(show, tmp_path):
    (tmp_path / "specs").mkdir()
    (tmp_path / "specs/a.yaml").write_text("a\n\u4e00\x1bc\n", "utf-8")
    assert show("text", {"findings": [replace(FINDING, help="mend it")], "title": "1 fault"}).split("\n") == [
        *("error[false]: no", " --> specs/a.yaml:2:3", "  |", "2 | \u4e00\\x1bc", "  |       ^"),
        *("help: mend it", "", "1 fault", ""),
    ]
    in_code = show("text", {"findings": [replace(FINDING, path=None)], "code": "a = 1\nb = 2\n"})
    assert " --> line 2 of the code\n  |\n2 | b = 2\n" in in_code


def test_annotations_come_gravest_first_and_only_on_the_repositorys_files(show):
    findings = [
        replace(FINDING, severity="note"),
        replace(FINDING, severity="warning", path="../elsewhere.py"),
        replace(FINDING, severity="warning", breaking=True),
    ]
    found = [(level, keys.get("file")) for level, keys, _ in commands(show("github", {"findings": findings}))]
    assert found == [("error", "specs/a.yaml"), ("warning", None), ("notice", "specs/a.yaml")]


@pytest.mark.parametrize("has_git", [True, False])
def test_annotations_count_from_the_top_of_the_repository(tmp_path, monkeypatch, has_git):
    if has_git:
        git(tmp_path, "init")
    else:
        monkeypatch.setenv("GITHUB_WORKSPACE", str(tmp_path))
    project = Project(tmp_path / "libs/my app")
    project.spec("fees", BROKEN)
    for cwd in (".", "specs"):
        [(_, keys, _)] = commands(project.run("lint", "--format", "github", cwd=cwd).out)
        assert (keys["file"], keys["line"], keys["col"]) == ("libs/my app/specs/fees.yaml", "4", "21")
    project.edit("pyproject.toml", "inputs = 200", "inputs = 'many'")
    [(_, keys, _)] = commands(project.run("check", "--format", "github").out)
    assert keys["file"] == "libs/my app/pyproject.toml"


@pytest.fixture(scope="module")
def troubled(tmp_path_factory):
    """Every command has something to say about it."""
    project = Repository(tmp_path_factory.mktemp("troubled"))
    project.spec("money.weak", UNBUILT)
    project.adopt("money.weak", "def tax(cents: int) -> int:\n    return cents // 5\n")
    project.spec("money.gone", UNBUILT)
    project.commit()
    project.edit("specs/money/gone.yaml", "tax", "duty")
    project.write("wrong.py", f"def tax(cents: int) -> int:\n    raise ValueError({AWKWARD[:48]!r})\n")
    project.write("noxfile.py", "")
    project.write("other/fees.yaml", BROKEN)
    return project


@pytest.mark.parametrize(
    "command",
    [
        "lint --specs other",
        "check",
        "init",
        "vendor money elsewhere",
        "report unknown",
        "draft missing.py",
        *(
            pytest.param(command, marks=pytest.mark.slow)
            for command in (
                "verify money.weak wrong.py",
                "adopt money.weak wrong.py",
                "build",
                "diff",
                "audit money.weak",
            )
        ),
    ],
)
def test_every_command_gives_the_same_findings_in_every_format(troubled, command):
    if command == "init":
        troubled.run("init")
    ran = {format: troubled.run(*command.split(), "--format", format) for format in FORMATS}
    findings = ran["json"].findings
    assert findings and len({each.code for each in ran.values()}) == 1
    assert len(commands(ran["github"].out)) == len(findings)
    assert commands(ran["text"].out) == commands(ran["markdown"].out) == []
    for finding in findings:
        message = finding["message"].partition("\n")[0]
        assert message in ran["text"].out
        assert any(message in annotation for _, _, annotation in commands(ran["github"].out))
        assert message.replace("`", "") in visible(READER.render(ran["markdown"].out)).replace("`", "")
