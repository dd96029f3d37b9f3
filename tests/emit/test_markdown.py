import html
import random
import re

import pytest
from markdown_it import MarkdownIt

from specc.emit.markdown import block, code, prose, table, text

READER = MarkdownIt("commonmark").enable(["table", "strikethrough"])
PARTS = [*"`|\\*_[]()<>&#-+=~!:$ a1.", "```", "</script>", "@name", "&amp;", "<!--", "1.", "---", "\\|", "__"]


def samples():
    chance = random.Random(0)
    made = ("".join(chance.choices(PARTS, k=chance.randint(1, 6))).strip() for _ in range(400))
    return [*filter(None, made), "[a](b)", "![a](b)", "<http://a.b>", "[a]: b", "a_b_ _c"]


def shown(markdown, tag):
    """The text of each `tag` element. One that holds other markup is not found."""
    rendered = READER.render(markdown).replace("<!-- -->", "")
    return [html.unescape(found) for found in re.findall(rf"<{tag}\b[^>]*>([^<]*)</{tag}>", rendered)]


def test_text_stays_text():
    for sample in samples():
        assert shown(text(sample), "p") == shown(f"# {text(sample)}", "h1") == [sample]
        assert shown(table(["a", "b"], [[text(sample), "z"]]), "td") == [sample, "z"]


def test_code_stays_code():
    for sample in samples():
        assert shown(code(sample), "code") == [sample]
        assert shown(table(["a", "b"], [[code(sample), code("z")]]), "code") == [sample, "z"]
        assert shown(block(f"{sample}\n{sample}"), "code") == [f"{sample}\n{sample}\n"]


def test_prose_keeps_lines_and_paragraphs():
    assert READER.render(prose("a\r\n===\n\n    b\n")) == "<p>a<br />\n===</p>\n<p>b</p>\n"


@pytest.mark.parametrize("reference", ["@name", "#12"])
def test_nobody_is_notified(reference):
    assert reference not in READER.render(text(f"see {reference}"))


@pytest.mark.parametrize("write", [text, prose, code, block])
def test_control_characters_are_shown(write):
    assert b"x1b" in write("a\x1b\ud800").encode()


@pytest.mark.parametrize("write", [text, prose, code, block])
def test_a_direction_override_is_escaped(write):
    written = write("a\u202eb")
    assert "\u202e" not in written and "u202e" in written
