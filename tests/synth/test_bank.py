import ast
from dataclasses import replace

import pytest

from specc.findings import Finding, SpeccError
from specc.gate.checks.static import check_rules
from specc.pycode.source import identifiers
from specc.spec.model import Code
from specc.spec.reader import parse_spec
from specc.synth import bank
from tests.scripted import prompt_of
from tests.synth.support import build, code, function, reply, spec_of

ADD, TAKE = "def add_tariff(cents: int) -> int", "def remove_tariff(cents: int) -> int"
ADDING = function(
    ADD, "add_tariff(1) == 8", description="A tariff on a price.", holdout=["add_tariff(7919) > 0"]
)
TAKING = function(TAKE, "remove_tariff(8) == 1", description="A price without its tariff.")


def parsed(*functions, **keys):
    spec, findings = parse_spec(spec_of(*functions, **keys).encode(), "m", "specs/m.yaml")
    assert spec, findings
    return spec


def similar(signature, description, stdlib=None, **keys):
    spec = parsed(function(signature, description=description, postconditions=["result is not None"]), **keys)
    return bank.most_similar(bank.built_in(), spec, spec.units[0], stdlib)


@pytest.mark.parametrize("library", bank.LIBRARIES)
@pytest.mark.slow
def test_every_entry_works_as_it_is_shown_and_breaks_no_static_rule(library):
    source = bank.library_source(library)
    names = {}
    exec(source, names)
    checks = [ast.unparse(node) for node in ast.parse(source).body if isinstance(node, ast.Assert)]
    for entry, check in zip(bank.entries_of("", source), checks, strict=True):
        alone = {}
        exec(entry.code, alone)
        assert entry.name in identifiers(check) and "assert" not in entry.code
        exec(check, names | {entry.name: alone[entry.name]})
        signature = next(line for line in entry.code.splitlines() if line.startswith("def "))
        types = entry.code.partition("def ")[0].strip() or "import math"
        unit = function(signature[:-1], postconditions=["result is not None"])
        assert not check_rules(parsed(unit, types=types), entry.code)


def test_the_most_similar_entry_comes_first_and_an_unlike_task_gets_none():
    assert (
        "def merge_intervals" in similar("def union(spans: list[int]) -> int", "Merge overlapping ranges.")[0]
    )
    assert similar("def quux(zork: bytes) -> bytes", "Frobnicate.") == []


def test_one_shared_word_in_a_long_description_makes_no_likeness():
    assert similar("def f(n: int) -> list[int]", "The divisors of n.")
    story = "A quarry stacks marble slabs on pallets, heavier ones below, whatever the divisors of the lorry."
    assert not similar("def f(n: int) -> list[int]", story)


def test_an_entry_needs_only_imports_that_the_spec_allows():
    task = "def tidy(table: object) -> object", "Drop the rows with missing values."
    assert "dropna" in similar(*task, dependencies=["pandas"])[0]
    assert "pandas" not in "".join(similar(*task))
    task = "def numbers(text: str) -> list[int]", "Extract every integer."
    assert "import re" in similar(*task)[0] and "import" not in "".join(similar(*task, stdlib=[]))


@pytest.fixture
def project(project):
    project.write("pyproject.toml", project.read("pyproject.toml") + "bank = true\n")
    return project


@pytest.fixture
def shop(project):
    project.spec("a", spec_of(ADDING))
    project.adopt("a", code(ADD, "return cents + 7"))
    project.spec("b", spec_of(TAKING))
    return project


def test_adopted_code_is_shown_without_its_holdout_and_the_dry_run_agrees(shop):
    planned = shop.run("build", "--dry-run", "--format", "json").json[0]["prompts"]["remove_tariff"]
    _, model = build(shop, reply(TAKE, "return cents - 7"))
    assert "return cents + 7" in planned and "7919" not in planned and model.prompts == [planned]


def test_the_bank_is_off_unless_it_is_asked_for(shop):
    shop.edit("pyproject.toml", "bank = true", "")
    assert "Similar" not in shop.run("build", "--dry-run").out
    assert "Similar" in shop.run("build", "--dry-run", "--bank", "on").out


@pytest.mark.slow
def test_neither_edited_code_nor_a_units_own_is_an_example(shop):
    assert "cents + 7" not in shop.run("build", "a", "--force", "--dry-run").out
    shop.edit("build/a.py", "+ 7", "+ 9")
    assert "add_tariff" not in shop.run("build", "b", "--dry-run").out


@pytest.mark.slow
def test_what_a_build_accepts_changes_none_of_its_prompts_even_after_an_interruption(project):
    project.spec("a", spec_of(ADDING))
    project.spec("b", spec_of(TAKING))
    lost = SpeccError(Finding("model", "unreachable", "the server has gone"))
    replies = reply(ADD, "return cents + 7"), reply(TAKE, "return cents - 6"), lost
    ran, model = build(project, *replies, flags=["--jobs", "1"])
    assert ran.code == 2 and "add_tariff" not in model.prompts[1]
    ran, resumed = build(project, reply(TAKE, "return cents - 7"))
    assert ran.code == 0 and resumed.prompts == [prompt_of(model.history[2])]
    assert "add_tariff" in project.run("build", "b", "--force", "--dry-run").out


def test_a_unit_that_may_be_called_is_not_shown_to_be_copied():
    entries = list(
        bank.entries_of("shop.a", f'{ADD}:\n    """A tariff on a price."""\n    return cents + 7\n')
    )
    alone, user = parsed(TAKING), replace(parsed(TAKING), uses=(Code("shop.a"),))
    assert len(bank.most_similar(entries, alone, alone.units[0])) == 1
    assert bank.most_similar(entries, user, user.units[0]) == []
