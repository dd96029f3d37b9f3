import pytest
import yaml

from specc.spec import document
from tests.spec.support import HEAD, fault, faults, sound


@pytest.mark.parametrize(
    ("python", "rule"),
    [
        ("result == {'k': 1}", "yaml-colon"),
        ("result == {'k': 1, \"j\": 2}", "yaml-colon"),
        ("result == sorted([x], key=lambda v: v)", "yaml-colon"),
        ("result == [x][1: 2]", "yaml-colon"),
        ("result == 'a: b'", "yaml-colon"),
        ("'a' in result", "yaml-quote"),
        ('"a" in result', "yaml-quote"),
        ("[1] == result", "yaml-quote"),
        ("[1] == result[:1]", "yaml-quote"),
        ("{1, 2} >= {x}", "yaml-quote"),
        ("result != 'a #b'", "yaml-comment"),
    ],
)
@pytest.mark.parametrize("head", ["postconditions:\n      - ", "postconditions: "])
@pytest.mark.parametrize("comment", ["", "  # Why."])
def test_the_help_is_the_line_as_it_should_be(python, rule, head, comment):
    text = f"{HEAD}    {head}{python}{comment}\n"
    finding = fault(text)
    assert (finding.rule, finding.line) == (rule, text.count("\n"))
    assert mended(text, finding).functions[0].postconditions[0].text == python


@pytest.mark.parametrize(
    ("line", "rule", "meant"),
    [
        ("holdout: [f(1, 2) == 3, f(2) == 2]", "yaml-comma", ["f(1, 2) == 3", "f(2) == 2"]),
        ("holdout: [f([1]) == 3]", "yaml-comma", ["f([1]) == 3"]),
        ("holdout: [f(2) == 'a, b']", "yaml-comma", ["f(2) == 'a, b'"]),
        ("holdout: {call: f(1, 2), raises: KeyError}", "yaml-comma", ["f(1, 2)"]),
        ("holdout: [{call: f(1, 2), raises: KeyError}]", "yaml-comma", ["f(1, 2)"]),
        (r'''holdout: "f(r'\d+') == 1"''', "yaml-escape", [r"f(r'\d+') == 1"]),
        (r'''holdout: "f(r'\bx') == 1"''', "yaml-escape", [r"f(r'\bx') == 1"]),
        (r'''holdout: "f('a\n') == 1"''', "yaml-escape", [r"f('a\n') == 1"]),
        ("holdout: “f(2) == {1: 2}”", "curly-quotes", ["f(2) == {1: 2}"]),
    ],
)
def test_split_and_escaped_examples(line, rule, meant):
    finding = fault(text := f"{HEAD}    {line}\n")
    assert finding.rule == rule
    assert [example.code.text for example in mended(text, finding).functions[0].holdout] == meant


@pytest.mark.parametrize("prose", ["Note: it's this.", "`f` is this.", "Count the # of items", '"A" or b'])
def test_prose(prose):
    text = f"description: {prose}\n{HEAD}"
    assert mended(text, fault(text)).description == prose


def test_comments_are_comments():
    spec = sound(f"description: Words  # Why.\n{HEAD}    preconditions: x > 0 # it's: so\n")
    assert (spec.description, spec.functions[0].preconditions[0].text) == ("Words", "x > 0")


@pytest.mark.parametrize(
    ("lines", "rule", "line", "help"),
    [
        ("    preconditions:\n      - x > 0\n        - x < 9", "yaml-indent", 6, "line it up"),
        ("    preconditions: [\n      max(x, 1) > 0]", "yaml-comma", 5, "quotes"),
        ("    preconditions: 'a'", "unknown-name", 4, "\"'a'\""),
        ("    preconditions: !x", "yaml-tag", 4, "`not`"),
        ("    preconditions: *gone", "yaml-syntax", 4, "anchor"),
        ("    holdout:\n      - y = f(2)\n        y == 2", "bad-python", 5, "`|`"),
        ("    holdout:\n      - >>> f(2)", "doctest", 5, "=="),
        ("    holdout: |\n      >>> f(2)\n      2", "doctest", 5, "f(2) == 2"),
        ("    description: One\n      two: three", "yaml-syntax", 5, "`|`"),
        ("\tskip: symbolic", "yaml-tab", 4, "spaces"),
        ("\xa0\xa0\xa0\xa0skip: symbolic", "bad-character", 4, "space"),
        ("description:\xa0a", "bad-character", 4, "space"),
        ("uses:\n  -\xa0a", "bad-character", 5, "space"),
        ("description:\xa0a\n\nuses:", "bad-character", 4, "space"),
        ("```", "markdown-fence", 4, "remove"),
        ("description: a\x07", "bad-character", 4, "remove"),
        ("description: a\u2028b", "bad-character", 4, "remove"),
        ("---\ndescription: b", "second-document", 4, "`---`"),
        ("<<<<<<< HEAD\nuses: a\n=======\n>>>>>>> b", "merge-conflict", 4, "conflict"),
    ],
)
def test_the_cause_is_named(lines, rule, line, help):
    finding = fault(f"{HEAD}{lines}\n")
    assert (finding.rule, finding.line) == (rule, line) and help in finding.help


def test_a_block_keeps_its_no_break_spaces():
    assert sound(f"{HEAD}description: |\n  Note:\xa0a\n  -\xa0b").description == "Note:\xa0a\n-\xa0b"


def test_a_legacy_encoding_is_named():
    assert faults(f"{HEAD}description: café au lait\n".encode("cp1252")) == [("encoding", 4)]
    assert faults(HEAD.encode("utf-16-le")) == [("encoding", 1)]


ALIASES = "x-0: &a0 [x, x]\n" + "".join(f"x-{i + 1}: &a{i + 1} [*a{i}, *a{i}, *a{i}]\n" for i in range(25))
CHAIN = "x-0: &a0 [x]\n" + "".join(f"x-{i + 1}: &a{i + 1} [*a{i}]\n" for i in range(200))


@pytest.mark.parametrize(
    ("lines", "rule"),
    [
        ("#" * 1_000_001, "too-large"),
        (ALIASES, "too-large"),
        (f"x-a: &a {'a' * 10_000}\nx-b: [{'*a, ' * 200}]", "too-large"),
        (CHAIN, "too-deep"),
        ("x-a: &a [*a]", "too-deep"),
        ("uses: " + "[" * 200_000, "too-deep"),
        ("types: a = " + "-" * 100_000 + "1", "too-deep"),
        ("types: a = 1" + " + 1" * 100_000, "too-deep"),
        ("types: a = 1" + " + 1" * 201, "too-deep"),
    ],
    ids=range(9),
)
def test_limits(lines, rule):
    assert fault(HEAD + lines).rule == rule


def test_a_surrogate_is_refused_without_libyaml(monkeypatch):
    monkeypatch.setattr(document, "LOADER", yaml.BaseLoader)
    assert faults('"\\ud800": 1\n' + HEAD) == [("yaml-escape", 1)]


def test_findings_are_capped():
    assert len(faults(f"{HEAD}    preconditions:\n" + "      - x >\n" * 500)) == 100


def mended(text, finding):
    lines = text.split("\n")
    line = lines[finding.line - 1]
    lines[finding.line - 1] = line[: len(line) - len(line.lstrip())] + finding.help.partition(":  ")[2]
    return sound("\n".join(lines))
