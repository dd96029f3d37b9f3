import json
import os
import shutil
import subprocess
import sys
from dataclasses import replace

import pytest

from specc.findings import SpeccError
from specc.project import cache, disk, store
from specc.project.evidence import digest
from specc.project.specs import lint_specs, read_specs
from specc.project.status import read_status
from tests.project.support import build, planned, problems, rules, tree, write, write_spec

MODULE = "build/money/split.py"
EVIDENCE = "build/evidence/money/split.json"
NAMES = ["money.split", "money.bill", "money.audit", "text.slug"]


@pytest.fixture
def built(settings):
    """money.audit uses money.bill, which uses money.split. text.slug stands alone."""
    write_spec(settings, "money.split")
    write_spec(settings, "money.bill", "money.split")
    write_spec(settings, "money.audit", "money.bill")
    write_spec(settings, "text.slug")
    build(settings, *NAMES)
    return settings


def edit(settings, path, old, new):
    """Change a file, but not its modification time."""
    file = settings.root / path
    before, text = file.stat(), file.read_text("utf-8")
    assert old in text
    write(settings.root, path, text.replace(old, new))
    os.utime(file, ns=(before.st_atime_ns, before.st_mtime_ns))


def faults(function, *arguments):
    with pytest.raises(SpeccError) as caught:
        function(*arguments)
    return caught.value


def test_a_survey(built):
    found = read_status(built, ["money.audit"])
    assert (found.selected, found.order) == (["money.audit"], NAMES[:3])
    assert found.uses == {"money.split": [], "money.bill": ["money.split"], "money.audit": ["money.bill"]}
    assert sorted(found.paths) == sorted(NAMES)
    assert found.states["money.split"].evidence == planned(built, "money.split")[0]
    assert problems(built) == {}


def test_never_built(settings):
    write_spec(settings, "money.split")
    assert problems(settings) == {"money.split": ["missing"]}
    write(settings.root, MODULE, "mine")
    assert problems(settings) == {"money.split": ["foreign", "missing"]}


def test_comments_line_endings_models_and_moves_change_nothing(built, tmp_path):
    edit(built, "specs/money/split.yaml", "functions:", "# A comment.\nfunctions:")
    for path, data in tree(built.root).items():
        if data:
            (built.root / path).write_bytes(data.replace(b"\n", b"\r\n"))
    moved = shutil.copytree(built.root, tmp_path / "moved")
    assert problems(replace(built, root=moved, model=("other",))) == {}


def test_a_changed_spec_is_stale_until_it_and_its_users_are_built(built):
    edit(built, "specs/money/split.yaml", "== 2", "== 3")
    for done, name in enumerate(NAMES[:3]):
        assert problems(built) == {name: ["stale"] for name in NAMES[done:3]}
        build(built, name)
    assert problems(built) == {}


def test_new_code_makes_indirect_users_stale(built):
    build(built, "money.split", version="2")
    build(built, "money.bill")
    assert problems(built) == {"money.audit": ["stale"]}


def test_edited_and_lost_files_are_named(built):
    edit(built, MODULE, "1", "2")
    (built.root / "build/docs/text/slug.md").unlink()
    states = read_status(built).states
    assert {name: [(p.rule, p.path) for p in state.problems] for name, state in states.items()} == {
        "money.split": [("edited", MODULE)],
        "money.bill": [("stale", "specs/money/bill.yaml")],
        "money.audit": [("stale", "specs/money/audit.yaml")],
        "text.slug": [("missing", "build/docs/text/slug.md")],
    }
    assert all(state.name in p.message and p.help for state in states.values() for p in state.problems)


def test_moved_folders_are_stale(built):
    assert problems(replace(built, out="src"), "text.slug") == {"text.slug": ["stale"]}
    (built.root / "specs").rename(built.root / "contracts")
    assert problems(replace(built, specs="contracts"), "text.slug") == {"text.slug": ["stale"]}


def test_a_shared_file_may_be_another_modules_newer_version(built):
    evidence, files = planned(built, "text.slug")
    files["build/docs/README.md"] = "# Newer\n"
    evidence = replace(evidence, files={path: digest(text) for path, text in files.items()})
    store.publish(built, evidence, files, overwrite=False)
    assert problems(built) == {}
    edit(built, "build/docs/README.md", "Newer", "Mine")
    assert problems(built, "text.slug") == {"text.slug": ["edited"]}


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ('"accepted"', '"rejected"'),
        ('"passed"', '"failed"'),
        ('"passed"', '"unheard of"'),
        ('"name": "money.split"', '"name": "money.bill"'),
        (f'"{MODULE}":', '"build/other.py":'),
        ('"build/docs/README.md"', '"build/../../README.md"'),
        ('"build/docs/README.md"', '"/README.md"'),
        ('"build/docs/README.md"', '"build/\\u0000"'),
        ('"attempts": 1', '"attempts": []'),
        ('  "budget"', '<<<<<<< HEAD\n  "budget"'),
    ],
)
def test_evidence_is_not_trusted_blindly(built, old, new):
    assert problems(built) == {}
    edit(built, EVIDENCE, old, new)
    state = read_status(built).states["money.split"]
    assert (state.rules, state.evidence) == ({"unreadable"}, None)


def test_orphans(built):
    shutil.rmtree(built.root / "specs/text")
    for names in ([], ["text.slug"], ["text"], ["specs/text/slug.yaml"]):
        assert problems(built, *names) == {"text.slug": ["orphaned"]}
    assert problems(built, "money") == {}
    shutil.rmtree(built.root / "specs")
    (built.root / "specs").mkdir()
    assert read_status(built).orphans == sorted(NAMES)


def test_no_specs_points_to_init(settings):
    [finding] = faults(read_status, settings).findings
    assert finding.rule == "no-specs" and "specc init" in finding.help


@pytest.mark.parametrize(
    ("cwd", "argument", "selected"),
    [
        (".", "money", NAMES[:3]),
        (".", "specs/money/", NAMES[:3]),
        (".", "specs", NAMES),
        (".", ".", NAMES),
        (".", "{root}/specs/money/bill.yaml", ["money.bill"]),
        ("build", "specs/money/bill.yaml", ["money.bill"]),
        ("specs/money", "bill.yaml", ["money.bill"]),
        ("specs/money", "../text/slug.yaml", ["text.slug"]),
        ("specs/money", ".", NAMES[:3]),
    ],
)
def test_names(built, monkeypatch, cwd, argument, selected):
    monkeypatch.chdir(cwd)
    assert sorted(read_status(built, [argument.format(root=built.root)]).selected) == sorted(selected)


@pytest.mark.parametrize("argument", ["money.spilt", "split", "specs/money/spilt.yaml"])
def test_an_unknown_name_gets_the_nearest(built, argument):
    [finding] = faults(read_status, built, [argument]).findings
    assert finding.rule == "unknown-spec" and "`money.split`" in finding.help


def test_faults_count_only_where_they_are_selected_or_used(built):
    write(built.root, "specs/money/split.yaml", "functions: [")
    write(built.root, "specs/money/my-utils.yaml", "")
    assert problems(built, "text") == {}
    assert list(read_specs(built, ["text"])) == ["text.slug"]
    for function in (read_status, read_specs):
        assert {f.path for f in faults(function, built, ["money.audit"]).findings} == {
            "specs/money/split.yaml"
        }
    both = {"specs/money/split.yaml", "specs/money/my-utils.yaml"}
    assert (
        {f.path for f in faults(read_status, built).findings}
        == {f.path for f in lint_specs(built)[1]}
        == both
    )


def test_a_misspelt_use_gets_the_nearest(built):
    write_spec(built, "money.bill", "money.spilt")
    assert "money.split" in faults(read_specs, built, ["money.bill"]).findings[0].help


def test_a_package_cannot_take_the_place_of_the_artifacts(settings):
    write_spec(settings, "docs.page")
    assert rules(faults(read_status, settings)) == ["reserved-name"]


def test_the_cache_does_not_hide_a_fault_that_a_used_spec_causes(built):
    write_spec(built, "money.bill", "money.split", answer="split_of(1)")
    read_status(built)
    edit(built, "specs/money/split.yaml", "split_of", "other_of")
    read_status(built, ["money.split"])
    assert {f.path for f in faults(read_status, built).findings} == {"specs/money/bill.yaml"}
    (built.root / "specs/money/split.yaml").unlink()
    assert rules(faults(read_status, built, ["money.audit"]))


def test_the_cache_follows_a_change_that_is_undone(built):
    edit(built, "specs/money/split.yaml", "== 2", "== 3")
    read_status(built, ["money.split"])
    edit(built, "specs/money/split.yaml", "== 3", "== 2")
    assert problems(built, "money.audit") == {}


def test_a_damaged_or_outdated_cache_is_ignored(built, monkeypatch):
    meaning = read_status(built).meanings["text.slug"]
    edit(built, ".specc/cache", meaning, "0")
    assert problems(built) == {}
    assert sorted(cache.Cache(built).specs) == sorted(NAMES)
    monkeypatch.setattr(cache, "_program_hash", lambda: b"another specc")
    assert cache.Cache(built).specs == {}


def test_a_survey_needs_nowhere_to_write(built):
    shutil.rmtree(built.root / ".specc")
    write(built.root, ".specc", "not a folder")
    before = tree(built.root)
    assert problems(built) == {}
    assert tree(built.root) == before


def test_a_repeated_survey_parses_nothing_and_writes_nothing(built):
    read_status(built)
    before = (built.root / ".specc/cache").stat().st_ino
    code = (
        "import json, pathlib, sys; from specc.project import settings, status\n"
        "status.read_status(settings.load_settings(pathlib.Path.cwd(), {}, {}))\n"
        "print(json.dumps(list(sys.modules)))"
    )
    loaded = json.loads(subprocess.run([sys.executable, "-c", code], capture_output=True, check=True).stdout)
    assert {"yaml", "jsonschema_rs", "specc.spec.model", "difflib"}.isdisjoint(loaded)
    assert (built.root / ".specc/cache").stat().st_ino == before


def test_a_survey_reads_each_file_once(built, monkeypatch):
    paths, read = [], disk.read
    monkeypatch.setattr(disk, "read", lambda root, path: paths.append(path) or read(root, path))
    assert problems(built) == {}
    assert "build/tests/_support_a.py" in paths and len(paths) == len(set(paths))
