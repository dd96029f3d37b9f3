import subprocess
import sys

import pytest

from specc.spec.files import find_specs


def make(root, *paths):
    for path in paths:
        (root / "specs" / path).parent.mkdir(parents=True, exist_ok=True)
        (root / "specs" / path).touch()
    return find_specs(root, "specs")


def test_names_come_from_paths(tmp_path):
    assert find_specs(tmp_path, "specs") == ({}, [])
    found = make(tmp_path, "a.yml", "p/types.yaml", "p/docs/größe.yaml", ".#a.yaml", "no-specs/notes.md")
    paths = {"a": "specs/a.yml", "p.docs.größe": "specs/p/docs/größe.yaml", "p.types": "specs/p/types.yaml"}
    assert found == (paths, [])


@pytest.mark.parametrize(
    ("paths", "rule"),
    [
        (["my-utils.yaml"], "bad-file-name"),
        (["class.yaml"], "bad-file-name"),
        (["2 go/a.b.yaml"], "bad-file-name"),
        (["p/__init__.yaml"], "bad-file-name"),
        (["a.YAML"], "bad-file-name"),
        (["types.yaml"], "shadows-stdlib"),
        (["chunk/a.yaml"], "shadows-stdlib"),
        (["Tests/a.yaml"], "reserved-name"),
        (["a.yaml", "a/b.yaml"], "name-clash"),
        (["a.yaml", "a.yml", "my_a.yaml"], "name-clash"),
        (["P/a.yaml", "p/b.yaml"], "name-clash"),
    ],
)
def test_a_refused_name_comes_with_one_that_works(tmp_path, paths, rule):
    _, (finding,) = make(tmp_path, *paths)
    assert finding.rule == rule
    better = tmp_path / finding.help.removeprefix("rename it to ")
    better.parent.mkdir(exist_ok=True)
    (tmp_path / finding.path).rename(better)
    found, findings = find_specs(tmp_path, "specs")
    assert (len(found), findings) == (len(paths), [])


def test_links_are_followed_but_not_in_circles(tmp_path):
    make(tmp_path, "p/a.yaml", "../shared/b.yaml")
    (tmp_path / "specs/q").symlink_to(tmp_path / "shared")
    (tmp_path / "specs/p/up").symlink_to(tmp_path)
    assert find_specs(tmp_path, "specs") == ({"p.a": "specs/p/a.yaml", "q.b": "specs/q/b.yaml"}, [])


def test_finding_and_ordering_specs_imports_no_parser():
    program = "import sys, specc.spec.files, specc.spec.graph; print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", program], text=True).split()
    assert {"yaml", "jsonschema_rs", "difflib", "specc.spec.model"}.isdisjoint(modules)
