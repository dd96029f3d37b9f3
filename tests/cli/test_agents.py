"""What a coding agent is told, what it is shown, and how a weakened spec is caught."""

import re
import shlex

import pytest
import yaml

from specc.cli.arguments import parser
from specc.project.scaffold import SKILL_PATHS
from tests.review.repository import SPLIT, Repository

HOLDOUT = """
    functions:
      - signature: "def double(n: int) -> int"
        postconditions: result % 2 == 0
        examples: double(2) == 4
        holdout: double(4321) == 8642
"""


@pytest.fixture
def skill(project):
    project.write("AGENTS.md", "# Mine\n")
    assert project.run("init", "--agents").code == 0
    return project.read(SKILL_PATHS[0])


def test_init_offers_the_skill_and_writes_it_only_when_asked(project):
    assert "specc init --agents" in project.run("init").err
    assert not (project.root / "AGENTS.md").exists()


def test_the_skill_and_the_section_are_written_once(project, skill):
    assert yaml.safe_load(skill.split("---\n")[1]).keys() == {"name", "description"}
    assert project.run("init", "--agents", "--format", "json").json[0]["written"] == []
    agents = project.read("AGENTS.md")
    assert agents.startswith("# Mine\n") and agents.count(SKILL_PATHS[0]) == 1


def test_the_skills_commands_and_its_spec_are_valid(project, skill):
    commands = re.findall(r"(?:`|^ +)specc ([^`\n]+)", skill, re.MULTILINE)
    assert {parser().parse_args(shlex.split(each)).command for each in commands} >= {"adopt", "refine"}
    asking = [each for each in commands if each.startswith(("build ", "refine ")) and "--call" not in each]
    assert asking and all("--model none" in each for each in asking)  # The project's model may cost money.
    project.spec("shop.tax", re.search(r"```yaml\n(.*?)```", skill, re.DOTALL)[1])
    assert project.run("lint", "shop.tax").code == 0


@pytest.mark.parametrize("format", ["text", "json", "markdown"])
def test_a_holdout_that_fails_is_not_shown(project, format):
    project.spec("m", HOLDOUT)
    project.write("square.py", "def double(n):\n    return 2 * (n * n // 2)\n")
    command = ["verify", "m", "square.py", "--only", "holdout", "--format", format]
    assert "4321" in project.run(*command).out
    ran = project.run(*command, "--hide-holdout")
    assert ran.code == 1 and "fails a holdout example" in ran.out
    assert "4321" not in ran.out + ran.err and "8642" not in ran.out + ran.err


def test_the_task_and_the_diff_show_no_holdout(tmp_path):
    project = Repository(tmp_path)
    project.spec("m", HOLDOUT)
    task = project.run("build", "m", "--dry-run", "--force").out
    assert "double(2) == 4" in task and "4321" not in task
    project.commit()
    project.edit("specs/m.yaml", "8642", "0")
    ran = project.run("diff", "--fail-on-weaker", "--hide-holdout")
    assert ran.code == 1 and "4321" not in ran.out


@pytest.mark.parametrize(
    ("old", "new", "is_weaker"),
    [
        ("<= 1", "<= 2", True),
        ("parts <= 9", "parts <= 8", True),
        ("parts < 1", "parts < 1 or cents == 5", True),
        ("split(9, 3) == [3, 3, 3]", "split(3, 3) == [1, 1, 1]", True),
        ("    examples:", "    skip: overfit\n    examples:", True),
        ("<= 1", "< 2", False),
        ("parts <= 9", "parts <= 10", False),
        ("    examples:", "    examples:\n      - split(1, 1) == [1]", False),
    ],
)
def test_fail_on_weaker(tmp_path, old, new, is_weaker):
    project = Repository(tmp_path)
    project.spec("m", SPLIT)
    project.commit()
    project.edit("specs/m.yaml", old, new)
    ran = project.run("diff", "--fail-on-weaker", "--format", "json")
    assert (ran.code, ran.json[0]["weaker"]) == (int(is_weaker), is_weaker), ran.out
