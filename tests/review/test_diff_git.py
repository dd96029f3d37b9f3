"""Refs, and the states that a repository can be in."""

import subprocess
import sys

import pytest

from tests.review.repository import SPLIT, Repository, git, kinds


@pytest.fixture
def repo(tmp_path):
    made = Repository(tmp_path / "project")
    made.spec("m", SPLIT)
    return made


def refusal(project, *args):
    ran = project.run("diff", "--format", "json", *args)
    [finding] = ran.findings
    assert (ran.code, finding["breaking"]) == (2, False)
    return finding["rule"], finding["help"]


def test_before_the_first_commit_everything_is_new(repo):
    assert kinds(repo.diff()) == ["note spec-added"]
    assert repo.run("diff", "--format", "json").json[0]["commit"] is None
    assert "no commit yet" in refusal(repo, "main")[1]


def test_the_first_commit_has_no_parent(repo):
    repo.commit()
    assert repo.diff() == []
    assert "first commit" in refusal(repo, "HEAD~1")[1]


@pytest.mark.parametrize(
    ("ref", "rule"),
    [
        ("mian", "unknown-ref"),
        ("mian...", "unknown-ref"),
        ("HEAD:specs", "unknown-ref"),
        ("two words 5", "unknown-ref"),
        ("main..HEAD", "bad-ref"),
        ("main...HEAD", "bad-ref"),
        ("...", "bad-ref"),
        ("", "bad-ref"),
        ("main\nHEAD", "bad-ref"),
        ("@{upstream}", "git-failed"),
    ],
)
def test_a_ref_that_names_no_commit(repo, ref, rule):
    repo.commit()
    assert refusal(repo, ref)[0] == rule


@pytest.mark.parametrize(
    "ref", ["--output=made", "--output=made...", "--all...", "--independent...", "-h..."]
)
def test_a_ref_that_looks_like_an_option_is_only_a_name(repo, ref):
    repo.commit()
    assert refusal(repo, "--", ref)[0] == "unknown-ref"
    assert repo.git("status", "--porcelain", "--ignored") == ""


def test_tags_and_ids_are_refs(repo):
    commit = repo.commit()
    repo.git("tag", "-a", "v1", "-m", "One")
    repo.edit("specs/m.yaml", "cents", "amount")
    repo.commit()
    for ref in ("v1", commit[:8], "HEAD~", "v1..."):
        assert kinds(repo.diff(ref)) == ["breaking parameter-renamed"]
        assert repo.run("diff", "--format", "json", ref).json[0]["commit"] == commit


def test_three_dots_leave_out_what_the_other_branch_has_done_since(repo):
    repo.commit()
    repo.git("branch", "work")
    repo.spec("theirs", SPLIT)
    repo.commit()
    repo.git("switch", "work")
    repo.spec("ours", SPLIT)
    assert kinds(repo.diff("main")) == ["breaking spec-removed", "note spec-added"]
    assert kinds(repo.diff("main...")) == ["note spec-added"]
    assert "the merge base with main" in repo.run("diff", "main...").out


def test_branches_with_nothing_in_common(repo):
    repo.commit()
    repo.git("checkout", "--orphan", "other")
    repo.spec("other", SPLIT)
    repo.commit()
    assert refusal(repo, "main...")[0] == "no-merge-base"


def test_a_shallow_clone_works_as_far_as_it_goes(repo, tmp_path):
    repo.commit()
    repo.git("branch", "base")
    repo.commit()
    git(tmp_path, "clone", "--depth=1", "--no-single-branch", repo.root.as_uri(), "clone")
    clone = Repository(tmp_path / "clone")
    assert clone.diff() == clone.diff("origin/base") == []
    for ref, rule in (("HEAD~1", "unknown-ref"), ("origin/base...", "no-merge-base")):
        found, help = refusal(clone, ref)
        assert found == rule
        assert "git fetch --unshallow" in help
    clone.git("fetch", "--unshallow")
    assert clone.diff("origin/base...") == []
    assert refusal(clone, "base...")[1] == "did you mean `origin/base...`?"


def test_a_project_in_a_subfolder(tmp_path, monkeypatch):
    repo = Repository(tmp_path / "lïbs" / "my project", top=tmp_path)
    repo.git("commit", "--allow-empty", "-m", "Before the project")
    repo.spec("m", SPLIT)
    assert kinds(repo.diff()) == ["note spec-added"]
    repo.commit()
    repo.edit("specs/m.yaml", "cents", "amount")
    assert [each["path"] for each in repo.diff()] == ["specs/m.yaml"]
    assert "breaking[parameter-renamed]" in repo.run("diff", cwd="specs").out
    assert "::error file=lïbs/my project/specs/m.yaml,line=3" in repo.run("diff", "--format", "github").out
    monkeypatch.setenv("GIT_DIR", str(tmp_path / ".git"))  # as in a hook
    assert kinds(repo.diff()) == ["breaking parameter-renamed"]


def test_a_repository_with_sha256_ids(tmp_path):
    git(tmp_path, "init", "--object-format=sha256")
    repo = Repository(tmp_path)
    assert kinds(repo.changed(SPLIT, "cents", "amount")) == ["breaking parameter-renamed"]
    repo.commit()
    assert repo.diff() == []


def test_a_linked_work_tree(repo, tmp_path):
    repo.commit()
    repo.git("worktree", "add", str(tmp_path / "linked"))
    linked = Repository(tmp_path / "linked")
    linked.edit("specs/m.yaml", "cents", "amount")
    assert kinds(linked.diff()) == ["breaking parameter-renamed"]


def test_specs_behind_a_link(repo):
    (repo.root / "specs").rename(repo.root / "kept")
    (repo.root / "specs").symlink_to("kept")
    repo.commit()
    repo.edit("kept/m.yaml", "cents", "amount")
    assert kinds(repo.diff()) == ["breaking parameter-renamed"]


def test_line_endings_and_the_suffix_are_no_change(repo):
    repo.commit()
    text = repo.read("specs/m.yaml")
    (repo.root / "specs/m.yaml").unlink()
    (repo.root / "specs/m.yml").write_bytes(text.replace("\n", "\r\n").encode())
    assert repo.diff() == []


def test_no_repository(project, monkeypatch):
    monkeypatch.setenv("GIT_CEILING_DIRECTORIES", str(project.root.parent))
    project.spec("m", SPLIT)
    assert refusal(project)[0] == refusal(project, "main...")[0] == "no-repository"


def test_no_git(repo, monkeypatch):
    monkeypatch.setenv("PATH", str(repo.root))
    assert refusal(repo)[0] == "no-git"


def test_a_faulty_spec_stops_it_now_and_is_a_warning_in_the_past(repo):
    repo.edit("specs/m.yaml", "examples", "exampels")
    repo.commit()
    assert refusal(repo)[0] == "unknown-key"
    repo.spec("m", SPLIT)
    assert kinds(repo.diff()) == ["warning not-compared"]


def test_with_nothing_changed_it_loads_neither_the_gate_nor_a_model(repo):
    repo.commit()
    repo.run("check")
    script = "import sys, specc.cli; specc.cli.main(['diff']); print(*sys.modules)"
    ran = subprocess.run([sys.executable, "-c", script], cwd=repo.root, capture_output=True, text=True)
    loaded = set(ran.stdout.split())
    assert "specc.review.diff" in loaded
    assert not loaded & {"specc.gate", "specc.sandbox", "specc.models", "hypothesis", "yaml"}
