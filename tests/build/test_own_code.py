"""Specs that import the project's hand-written modules."""

import subprocess
import sys

import pytest

from tests.build.samples import adder, adding, adding_model, build, checked, saying
from tests.review.repository import Repository

MONEY = '''\
"""Money."""
from dataclasses import dataclass

from .rates import PERCENT


@dataclass(frozen=True)
class Price:
    """An amount of money."""

    cents: int


def tax_on(cents: int, percent: int = PERCENT) -> int:
    """The tax, rounded down."""
    return cents * percent // 100
'''
SPEC = """\
description: Totals.
types: |
  from shop.money import Price, tax_on
functions:
  - signature: "def total(price: Price) -> Price"
    description: The price with its tax.
    preconditions: [price.cents >= 0]
    postconditions: [result.cents == price.cents + tax_on(price.cents)]
    examples: ["total(Price(100)) == Price(120)"]
    skip: [symbolic]
"""
CODE = """\
from shop.money import Price, tax_on

def total(price: Price) -> Price:
    return Price(price.cents + tax_on(price.cents))
"""


def write_shop(project, folder="src"):
    project.write(f"{folder}/shop/__init__.py", "")
    project.write(f"{folder}/shop/rates.py", "PERCENT = 20\n")
    project.write(f"{folder}/shop/money.py", MONEY)
    project.write(f"{folder}/shop/unrelated.py", "import a_package_that_is_missing\n")
    project.spec("totals", SPEC)


def verify(project, code, *options):
    project.write("given.py", code)
    return project.run("verify", "totals", "given.py", "--format", "json", *options)


@pytest.mark.parametrize("folder", ["src", "."])
def test_a_spec_imports_modules_that_are_not_installed(project, folder):
    write_shop(project, folder)
    ran = verify(project, CODE)
    assert (ran.code, ran.findings) == (0, [])
    assert verify(project, CODE.replace("tax_on(price.cents)", "tax_on(100)")).rules == ["postcondition"]


def test_calls_of_the_projects_code_are_type_checked(project):
    write_shop(project)
    assert verify(project, CODE.replace("tax_on(price.cents)", "tax_on(price)")).rules == ["type-error"]


def test_the_working_tree_is_tested_and_not_an_installed_copy(project, tmp_path_factory, monkeypatch):
    installed = tmp_path_factory.mktemp("installed") / "site-packages"
    (installed / "shop").mkdir(parents=True)
    for name, text in {"__init__": "", "money": MONEY, "rates": "PERCENT = 50"}.items():
        (installed / f"shop/{name}.py").write_text(text)
    monkeypatch.syspath_prepend(installed)
    monkeypatch.syspath_prepend(project.root / "src")  # as an editable install does
    write_shop(project)
    assert verify(project, CODE, "--only", "examples").findings == []
    (project.root / "src/shop/rates.py").unlink()
    assert "No module named 'shop.rates'" in verify(project, CODE, "--only", "examples").out


def test_the_projects_code_cannot_read_its_other_files(project):
    write_shop(project)
    project.write(".env", "20")
    project.write("src/shop/rates.py", f"PERCENT = int(open({str(project.root / '.env')!r}).read())\n")
    ran = verify(project, CODE)
    if "sandbox:" in ran.err:
        pytest.skip("the kernel does not confine code here")
    assert "PermissionError" in ran.findings[0]["message"]


def test_a_change_in_what_a_module_imports_has_it_checked_again(project):
    write_shop(project)
    project.edit(
        "src/shop/rates.py", "20\n", "20\ntry:\n    from .local import *\nexcept ImportError:\n    pass\n"
    )
    project.adopt("totals", CODE)
    assert list(project.evidence("totals")["imports"]) == ["shop", "shop.local", "shop.money", "shop.rates"]
    project.write("src/shop/unrelated.py", "CHANGED = True\n")
    assert checked(project) == {}

    project.edit("src/shop/rates.py", "20", "2 * 10")
    assert "it imports shop.rates, which has changed" in project.run("check").out
    assert (build(project).code, checked(project)) == (0, {})

    project.write("src/shop/local.py", "PERCENT = 25\n")
    assert checked(project) == {"totals": "stale"}
    assert build(project).code == 2  # The example and the postcondition now disagree.


def test_the_generated_tests_import_the_working_tree(project):
    write_shop(project)
    project.adopt("totals", CODE)
    script = "import runpy; runpy.run_path('build/tests/test_totals.py')['test_total_example_1']()"
    assert subprocess.run([sys.executable, "-c", script], cwd=project.root).returncode == 0


@pytest.mark.parametrize(("out", "package"), [("src", "shop.rules."), ("src/shop/rules", "")])
def test_built_modules_live_in_a_package_that_imports_them(project, out, package):
    project.edit("pyproject.toml", "inputs", f'out = "{out}"\nartifacts = "generated"\ninputs')
    project.write("src/shop/__init__.py", "from .rules.first import add_3\nfrom .rules.second import add_2\n")
    project.write("src/shop/one.py", "ONE = 1\n")
    project.spec(f"{package}first", adder(3) + "types: from shop.one import ONE\n")
    project.spec(f"{package}second", adder(2, 4) + "types: from shop.one import ONE\n")
    ran = build(project, model=adding_model({2: "x + ONE + ONE"}))
    assert (ran.code, checked(project)) == (0, {}), ran.out
    script = "import shop; assert shop.add_3(shop.add_2(0)) == 5"
    assert subprocess.run([sys.executable, "-c", script], cwd=project.root / "src").returncode == 0


def test_the_package_that_adopt_makes_is_no_change_to_what_it_imports(project):
    project.edit("pyproject.toml", "inputs", 'out = "src"\nartifacts = "generated"\ninputs')
    project.write("src/shop/__init__.py", "from .rules.first import add_1\n")
    project.spec("shop.rules.first", adder(1) + "dependencies: [shop]\n")
    project.adopt("shop.rules.first", adding(1))
    assert checked(project) == {}


def test_a_module_is_built_after_one_that_its_helper_imports(project):
    project.write(
        "helper.py", "from z import add_1\n\ndef twice(x: int) -> int:\n    return add_1(add_1(x))\n"
    )
    project.spec("a", adder(2) + "types: from helper import twice\n")
    project.spec("z", adder(1))
    assert (build(project, model=adding_model({2: "twice(x)"})).code, checked(project)) == (0, {})
    ran = build(project, "z", "--force", model=saying(adding(1, "1 + x")))
    assert (ran.code, checked(project)) == (0, {"a": "stale"})


def test_a_prompt_shows_what_the_imported_names_are(project):
    write_shop(project)
    project.write("src/shop/__init__.py", "from .money import Price as Price\n")
    project.write("src/shop/answers.py", "def secret() -> int:\n    return 1\n")
    project.edit(
        "specs/totals.yaml", "shop.money import Price, ", "shop import Price\n  from shop.money import "
    )
    project.edit("specs/totals.yaml", "functions:", "helpers: from shop.answers import secret\nfunctions:")
    prompt = build(project, "--dry-run").json[0]["prompts"]["total"]
    for text in (
        "cents: int\n",
        "An amount of money.",
        "percent: int=PERCENT",
        "rounded down",
        "PERCENT = 20",
    ):
        assert text in prompt
    assert "// 100" not in prompt and "secret" not in prompt


def test_a_module_of_a_package_is_drafted_and_adopted(project):
    write_shop(project)
    documented = CODE.replace(
        "Price:\n", 'Price:\n    """\n    >>> total(Price(100)).cents\n    120\n    """\n'
    )
    project.write("src/shop/billing.py", documented.replace("shop.money", ".money"))
    ran = project.run("draft", "src/shop/billing.py", "--format", "json")
    assert (ran.code, ran.rules) == (0, [])
    assert "from shop.money import Price" in project.read("specs/billing.yaml")
    assert project.run("adopt", "billing", "src/shop/billing.py").code == 0


def test_diff_compares_with_the_helper_as_it_was(tmp_path):
    project = Repository(tmp_path, tmp_path)
    write_shop(project)
    project.adopt("totals", CODE)
    project.commit()
    project.write("src/shop/unrelated.py", "CHANGED = True\n")
    assert project.run("diff", "--format", "json").findings == []

    project.edit("src/shop/money.py", "cents * percent", "percent * cents")
    rules = [each["rule"] for each in project.run("diff", "--format", "json").findings]
    assert sorted(rules) == ["behaviour-alike", "import-changed", "stale"]

    project.edit("src/shop/money.py", "percent * cents // 100", "(percent * cents + 50) // 100")
    ran = project.run("diff", "--fail-on-breaking", "--format", "json")
    assert (ran.code, ran.rules) == (1, ["behaviour-changed"])
    assert "cents=3" in ran.findings[0]["message"] and "cents=4" in ran.findings[0]["message"]


def test_diff_gives_each_version_its_own_late_imports(tmp_path):
    project = Repository(tmp_path, tmp_path)
    project.write("rates.py", "ONE = 1\n")
    project.write("helper.py", "def one() -> int:\n    from rates import ONE\n    return ONE\n")
    project.spec("a", adder(1).replace("== x + 1", "> x") + "types: from helper import one\n")
    project.adopt("a", adding(1, "x + one()"))
    project.commit()
    project.write("rates.py", "ONE = 2\n")
    assert "old: 1\nnew: 2" in project.diff()[0]["message"]


def test_audit_and_vendor_know_the_projects_code(project):
    write_shop(project)
    project.adopt("totals", CODE)
    assert project.run("audit", "--format", "json").rules == []
    ran = project.run("vendor", "totals", "copy", "--format", "json")
    assert (ran.code, [each["rule"] for each in ran.findings]) == (0, ["not-copied"])
    assert project.run("vendor", "totals", "whole", "--package", "--format", "json").rules == [
        "unknown-dependency"
    ]
    project.edit("pyproject.toml", "[tool", '[project]\nname = "my-shop"\n[tool')
    assert project.run("vendor", "totals", "whole", "--package").code == 0
    assert 'dependencies = ["my-shop"]' in project.read("whole/totals/pyproject.toml")


def test_lint_warns_of_classes_that_come_in_two_ways(project):
    project.write("helper.py", "from pkg.kinds import Kind\n")
    project.spec("pkg.kinds", "description: Kinds.\ntypes: 'class Kind: ...'\n")
    project.spec("pkg.a", adder(1, uses=["pkg.kinds"]) + "dependencies: [helper]\n")
    assert [each["rule"] for each in project.run("lint", "--format", "json").findings] == ["doubled-classes"]


def test_a_spec_may_have_the_name_of_the_library_that_it_imports(project):
    project.spec("yaml", adder(1) + "types: from yaml import safe_load\n")
    project.adopt("yaml", adding(1))
    assert "imports" not in project.evidence("yaml")
