from dataclasses import replace
from itertools import product

from specc.project import layout
from tests.project.support import write


def test_paths(settings):
    settings = replace(settings, out=".", artifacts="generated")
    assert layout.module_path(settings, "money.split") == "money/split.py"
    assert layout.test_path(settings, "money.split") == "generated/tests/test_money__split.py"
    assert layout.docs_path(settings, "money.split") == "generated/docs/money/split.md"
    assert layout.evidence_path(settings, "money.split") == "generated/evidence/money/split.json"
    assert layout.docs_path(settings, "readme").lower() != "generated/docs/readme.md"


def test_test_files_never_collide(settings):
    names = {"".join(letters) for size in range(1, 8) for letters in product("a_.", repeat=size)}
    names = {name for name in names if all(name.split("."))}
    assert len({layout.test_path(settings, name) for name in names}) == len(names)


def test_package_files(settings):
    assert layout.package_files(settings, "clamp") == {}
    assert layout.package_files(settings, "a.b.c") == {
        "build/a/__init__.py": '"""Modules built from specs by specc."""\n',
        "build/a/py.typed": "",
        "build/a/b/__init__.py": layout.init_text(),
    }


def test_a_users_own_package_is_left_alone(settings):
    write(settings.root, "build/a/__init__.py", "")
    write(settings.root, "build/a/b/__init__.py", layout.init_text().replace("\n", "\r\n"))
    assert list(layout.package_files(settings, "a.b.c")) == ["build/a/b/__init__.py"]


def test_the_private_folder_hides_itself(settings):
    assert (layout.private_folder(settings) / ".gitignore").read_text() == "*\n"
