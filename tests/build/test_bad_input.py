"""Bad settings, replies and evidence give an error that names the cause, and never an acceptance."""

import json

import pytest

from specc.gate import gate
from tests.build.samples import MODULE, adder, adding, adding_model, build, checked, fenced, statuses
from tests.scripted import ScriptedModel

EVIDENCE = "build/evidence/num/clamp.json"


@pytest.mark.parametrize(
    ("settings", "args", "cause"),
    [
        ("[tool.specc", [], "pyproject.toml"),
        ("[tool.specc]\natempts = 2", [], "`attempts`"),
        ("", ["--jobs", "0"], "--jobs"),
        ("", ["--max-cost", "nan"], "--max-cost"),
        ("", ["--out", "../elsewhere"], "--out"),
        ("", ["--out", "pyproject.toml"], "pyproject.toml"),
        ("", ["--out", "specs/a.yaml/x"], "specs/a.yaml"),
        ("", ["--shard", "4/3"], "--shard"),
        ("", ["--specs", "nowhere"], "no specs"),
        ("", ["b"], "no spec or package `b`"),
        ("[project]\nrequires-python = '>=3.99'", [], "3.99"),
    ],
)
def test_a_bad_setting(project, settings, args, cause):
    project.spec("a", adder(1))
    project.write("pyproject.toml", settings)
    ran = project.run("build", "--inputs", "40", *args, model=(model := adding_model()))
    assert (ran.code, project.output()) == (2, {})
    assert cause in ran.out + ran.err and len(model.history) <= 1


@pytest.mark.parametrize(
    "model", ["command:", "command:'", "command:no-such-program", "command:false", "local:gone.gguf"]
)
def test_a_bad_model(project, model):
    project.spec("a", adder(1))
    ran = project.run("build", "--model", model, "--format", "json")
    assert (ran.code, [each["check"] for each in ran.findings]) == (2, ["model"])


REPLIES = [
    "",
    "I cannot help with that.",
    "```python\n```",
    "\0\x1b[2J\ud800",
    *map(
        fenced,
        [
            "add_1 = 3\n",
            "class add_1:\n    pass\n",
            adding(1, "(" * 500 + "x" + ")" * 500),
            adding(1, "x" + " + 0" * 3000),
            adding(1, "-" * 5000 + "x"),
            adding(1, "9" * 5000),
            adding(1, "'\ud800'"),
            adding(1, "x\0"),
            adding(1, "(yield x + 1)"),
            adding(1, "await x"),
            f"from . import *\n{adding(1, 'x')}",
            f"{adding(1)}del add_1\n",
            f"@lambda f: None\n{adding(1)}",
            "def add_1(x: int) -> int:\n    nonlocal x\n",
        ],
    ),
]


@pytest.mark.parametrize("reply", REPLIES, ids=lambda reply: ascii(reply[-24:]))
def test_a_bad_reply(project, reply):
    project.spec("a", adder(1))
    ran = project.run("build", "--attempts", "1", model=ScriptedModel(respond=lambda request: reply))
    if ran.code == 0:  # what was wrong with it has been left out
        names = {}
        exec(project.read("build/a.py"), names)
        assert names["add_1"](5) == 6
    else:
        assert (ran.code, project.output()) == (1, {})
        assert "a: rejected" in ran.out and "\x1b" not in ran.out + ran.err


def test_a_check_that_crashes_accepts_nothing_and_costs_no_more_attempts(project, monkeypatch):
    project.spec("a", adder(1))
    with monkeypatch.context() as patch:
        patch.setitem(gate.CHECKS, "properties", lambda run: 1 / 0)
        ran = build(project, model=(model := adding_model()))
    assert (ran.code, statuses(ran), project.output(), len(model.history)) == (1, {"a": "incomplete"}, {}, 1)
    assert statuses(build(project)) == {"a": "accepted"}


def places(value, path=()):
    """The path of every value in some JSON, with one entry of each list."""
    inner = (
        value.items() if isinstance(value, dict) else enumerate(value[:1]) if isinstance(value, list) else ()
    )
    for key, each in inner:
        yield (*path, key)
        yield from places(each, (*path, key))


def damaged(text, path, value):
    whole = holder = json.loads(text)
    for key in path[:-1]:
        holder = holder[key]
    if value is ...:
        del holder[path[-1]]
    else:
        holder[path[-1]] = value
    return json.dumps(whole)


def test_no_damage_to_the_evidence_lets_wrong_code_pass(built):
    built.edit(MODULE, "min(value, high)", "value")
    sound = built.read(EVIDENCE)
    texts = ["", "null", "[" * 100_000, sound[:-20], "\0" * len(sound)]
    values = [..., None, "\ud800/..", {}, [], -1]
    texts += [damaged(sound, path, values[index % 6]) for index, path in enumerate(places(json.loads(sound)))]
    texts += [
        damaged(sound, path, value)
        for path in [("files",), ("module",), ("files", MODULE)]
        for value in values
    ]
    for text in texts:
        (built.root / EVIDENCE).write_text(text)
        assert "num.clamp" in checked(built)


@pytest.mark.parametrize(
    ("path", "value"),
    [
        (
            ("counterexamples",),
            {"clamp": ["(", "1 / 0", "(1,)", "('a', 'b', 'c')", "\ud800"], "gone": ["()"]},
        ),
        (("units", "clamp", "origin"), "\ud800"),
        (("units", "clamp", "cost"), 10**400),
        (("units", "clamp", "attempts"), -1),
        (("units",), {}),
    ],
    ids=lambda value: value[-1] if isinstance(value, tuple) else "",
)
def test_odd_evidence_does_not_stand_in_the_way_of_a_module(built, path, value):
    (built.root / EVIDENCE).write_text(damaged(built.read(EVIDENCE), path, value))
    built.edit("specs/num/clamp.yaml", "clamp(5, 0, 10) == 5", "clamp(6, 0, 10) == 6")
    if built.run("build").code:
        assert built.run("adopt", "num.clamp").code == 0
    assert checked(built) == {}


@pytest.mark.parametrize("text", ["", "[]", '{"units": {"add_1": 3}}', "\0"])
def test_damage_to_the_private_folder_costs_nothing_else(project, text):
    project.spec("a", adder(1))
    for name in ("cache", "journal", "candidates/a.json", "candidates/a.py"):
        project.write(f".specc/{name}", text)
    assert build(project, model=adding_model()).code == 0
