"""The changes that a reviewer meets most, on a module that is built and committed."""

import shutil
from textwrap import dedent

import pytest

from tests.review.repository import LARGER_FIRST, LARGER_LAST, SPLIT, Repository, kinds
from tests.scripted import ScriptedModel

SPEC, CODE = "specs/money/split.yaml", "build/money/split.py"


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    built = Repository(tmp_path_factory.mktemp("built"))
    built.spec("money.split", SPLIT)
    built.adopt("money.split", LARGER_FIRST)
    built.commit()
    return built.root


@pytest.fixture
def repo(original, tmp_path):
    return Repository(shutil.copytree(original, tmp_path / "project"))


def test_no_change(repo):
    ran = repo.run("diff", "--fail-on-breaking")
    assert ran.code == 0
    assert ran.out.splitlines()[1:] == ["  No change in meaning or in code.", "  build/ matches the specs."]


def test_a_reformatted_spec_is_no_change(repo):
    repo.write(
        SPEC,
        """
        # A comment
        functions:
        - examples: ["split( 9,3 )==[3,3,3]"]
          raises: {ValueError: (parts<1)}
          postconditions: ['sum(result)==cents', len(result) == parts, max(result)-min(result) <= 1]
          preconditions: [cents>=0, parts <= 0x9]  # another
          signature: 'def split(cents:int,parts:int)->list[ int ]:'
          description: >-
            Split an amount
            into nearly equal shares.
        description: "Money."
        """,
    )
    assert repo.run("diff", "--format", "json").findings == []


def test_a_tightened_precondition_is_breaking_and_shows_a_call_that_used_to_return(repo):
    repo.edit(SPEC, "cents >= 0", "cents >= 1")
    [found] = repo.diff()
    assert kinds([found]) == ["breaking precondition-stronger"]
    assert (found["call"], found["path"], found["line"]) == ("split(0, 1)", SPEC, 6)
    assert "\n- cents >= 0\n+ cents >= 1\n" in found["message"]


def test_a_dropped_postcondition_is_weaker_and_shows_an_answer_that_is_now_allowed(repo):
    repo.edit(SPEC, "      - max(result) - min(result) <= 1\n", "")
    [found] = repo.diff()
    assert kinds([found]) == ["warning postcondition-weaker"]
    cents, parts = eval(found["call"].removeprefix("split"))
    result = eval(found["message"].splitlines()[0].partition("may now return ")[2])
    assert (sum(result), len(result)) == (cents, parts)
    assert max(result) - min(result) > 1


def test_a_new_postcondition_is_breaking_only_if_the_old_code_fails_it(repo):
    repo.edit(SPEC, "- len(result)", "- result[0] >= result[-1]\n      - len(result)")
    assert kinds(repo.diff()) == ["note postcondition-stronger"]
    repo.edit(SPEC, "result[0] >=", "result[0] <=")
    [found] = repo.diff()
    assert (kinds([found]), found["call"]) == (["breaking postcondition-stronger"], "split(1, 2)")
    assert "may no longer return [1, 0], as the old code does" in found["message"]


def test_a_renamed_parameter_is_breaking_and_its_conditions_are_the_same(repo):
    repo.edit(SPEC, "cents", "amount")
    assert kinds(repo.diff()) == ["breaking parameter-renamed"]
    assert repo.run("diff", "--fail-on-breaking").code == 1


def test_a_new_optional_parameter_is_not_breaking(repo):
    edit = "parts: int)", "parts: int, fair: bool = True)"
    repo.edit(SPEC, *edit)
    assert kinds(repo.diff()) == ["note parameter-added"]
    repo.adopt("money.split", LARGER_FIRST.replace(*edit))
    found = repo.diff("--fail-on-breaking")
    assert kinds(found) == ["note parameter-added", "note code-changed", "note behaviour-alike"]
    assert "200 inputs" in found[2]["message"]


def test_a_deleted_spec_is_breaking(repo):
    (repo.root / SPEC).unlink()
    found = repo.run("diff", "--format", "json").findings
    assert kinds(found) == ["breaking spec-removed", "warning orphaned"]
    shutil.rmtree(repo.root / "build")
    assert kinds(repo.diff()) == ["breaking spec-removed"]


def test_regenerated_code_that_breaks_ties_differently(repo):
    model = ScriptedModel(f"```python{dedent(LARGER_LAST)}```")
    assert repo.run("build", "--force", "--model", "some/model", model=model).code == 0
    differs, author = repo.diff()
    assert kinds([differs, author]) == ["breaking behaviour-changed", "note code-changed"]
    assert differs["call"] == "split(1, 2)"
    assert differs["message"].splitlines()[1:] == ["old: [1, 0]", "new: [0, 1]"]
    assert "`split(1, 2) == [1, 0]`" in differs["help"]
    origin = repo.evidence("money.split")["units"]["split"]["origin"]
    assert f"written by the model `{origin}` in 1 attempt; the old code was supplied" in author["message"]


def test_edited_code_is_called_unchecked_and_still_compared(repo):
    repo.edit(CODE, "[share + 1]", "[share + 2]")
    ran = repo.run("diff", "--format", "json")
    breaking = ["breaking bug", "breaking behaviour-changed"]
    assert kinds(ran.findings) == [*breaking, "warning code-unchecked", "warning edited"]
    assert ran.json[0]["outdated"] == ["money.split"]


def test_code_that_is_not_python_is_not_called_harmless(repo):
    repo.edit(CODE, "divmod(", "divmod((")
    assert kinds(repo.diff()) == ["warning not-compared"]
    assert repo.run("diff", "--fail-on-breaking").code == 1
    assert "1 change could not be compared" in repo.run("diff").out


def test_code_accepted_on_a_smaller_budget(repo):
    repo.edit(SPEC, "Money.", "Cash.")
    assert repo.run("build", "--inputs", "20").code == 0
    assert kinds(repo.diff()) == ["warning budget-lowered", "note description-changed"]


def test_nothing_is_written_to_the_project_or_the_repository(repo):
    def everything():
        return {path: path.is_file() and path.read_bytes() for path in repo.root.rglob("*")}

    shutil.rmtree(repo.root / ".specc")
    repo.edit(CODE, "    return [share + 1]", "    return [share + 1][::-1]")
    before = everything()
    assert repo.diff("main...")
    assert everything() == before


def test_output_that_has_moved_is_compared_with_where_it_was(repo):
    repo.edit("pyproject.toml", "paths = 10", 'paths = 10\nout = "src"')
    (repo.root / "src").mkdir()
    (repo.root / "build/money").rename(repo.root / "src/money")
    assert repo.diff() == []


def test_a_users_text_stays_text(repo):
    repo.edit(SPEC, "Split an amount into nearly equal shares.", '"</script> ``` | @name\\n::error::x"')
    assert not any(line.lstrip().startswith("::error") for line in repo.run("diff").out.splitlines())
    annotations = repo.run("diff", "--format", "github").out.splitlines()
    assert [line.split()[0] for line in annotations if line.startswith("::")] == ["::warning", "::notice"]
    tokens = (
        pytest.importorskip("markdown_it").MarkdownIt().parse(repo.run("diff", "--format", "markdown").out)
    )
    assert {token.type for token in tokens if "@name" in token.content} == {"fence"}
