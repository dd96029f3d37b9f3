import os
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest

from specc.findings import SpeccError
from specc.project import disk, store
from tests.project.support import output, rules, tree, write

MODULE = "build/money/split.py"
EVIDENCE = "build/evidence/money/split.json"


def publish(settings, name="money.split", version="1", support="a", overwrite=False):
    return store.publish(settings, *output(settings, name, version, support), overwrite=overwrite)


def test_publishing_writes_each_file_once(settings):
    assert publish(settings) == [
        "build/docs/README.md",
        "build/docs/money/split.md",
        EVIDENCE,
        "build/money/__init__.py",
        "build/money/py.typed",
        MODULE,
        "build/tests/_support_a.py",
        "build/tests/test_money__split.py",
    ]
    assert (settings.root / MODULE).read_bytes() == "VALUE = '1'  # é\n".encode()
    assert publish(settings) == []


def test_crlf_copies_are_unchanged(settings):
    for path in publish(settings):
        (settings.root / path).write_bytes((settings.root / path).read_bytes().replace(b"\n", b"\r\n"))
    before = tree(settings.root)
    assert publish(settings) == []
    assert tree(settings.root) == before


@pytest.mark.parametrize("path", [MODULE, "build/tests/test_money__split.py", "build/docs/money/split.md"])
@pytest.mark.parametrize("rule", ["edited", "foreign"])
def test_other_peoples_text_needs_overwrite(settings, path, rule):
    if rule == "edited":
        publish(settings)
    write(settings.root, path, "mine")
    before = tree(settings.root)
    with pytest.raises(SpeccError) as caught:
        publish(settings, version="2")
    assert [(finding.rule, finding.path) for finding in caught.value.findings] == [(rule, path)]
    assert tree(settings.root) == before
    assert path in publish(settings, version="2", overwrite=True)


def test_unreadable_evidence_needs_overwrite(settings):
    publish(settings)
    write(settings.root, EVIDENCE, "<<<<<<< HEAD")
    with pytest.raises(SpeccError) as caught:
        publish(settings)
    assert rules(caught.value) == ["unreadable"]
    assert publish(settings, overwrite=True) == [EVIDENCE]


def test_only_accepted_and_matching_files_are_written(settings):
    evidence, files = output(settings, "money.split")
    for wrong in (replace(evidence, verdict="incomplete"), output(settings, "money.split", "2")[0]):
        with pytest.raises(ValueError):
            store.publish(settings, wrong, files, overwrite=True)
    assert tree(settings.root) == {}


def test_a_shared_file_goes_with_its_last_user(settings):
    publish(settings)
    publish(settings, "text.slug")
    assert "build/tests/_support_a.py" not in publish(settings, support="b")
    assert "build/tests/_support_a.py" in publish(settings, "text.slug", support="b")
    assert not (settings.root / "build/tests/_support_a.py").exists()


def test_moving_out_takes_the_old_module_away(settings):
    publish(settings)
    publish(replace(settings, out="src"))
    assert (settings.root / "src/money/split.py").exists()
    assert not (settings.root / "build/money").exists()


def test_removing_orphans_leaves_no_trace(settings):
    publish(settings, "money.tax")
    alone = tree(settings.root)
    publish(settings, "money.deep.split")
    write(settings.root, "build/money/deep/__pycache__/split.cpython-311.pyc", "")
    assert store.remove_orphan(settings, "money.deep.split") == []
    assert tree(settings.root) == alone
    write(settings.root, "build/money/other_branch/__pycache__/a.cpython-311.pyc", "")
    assert store.remove_orphan(settings, "money.tax") == []
    assert tree(settings.root) == {"build": None}


def test_an_orphans_edited_and_unlisted_files_stay(settings):
    publish(settings)
    write(settings.root, MODULE, "mine")
    write(settings.root, "build/docs/notes.md", "mine")
    [kept] = store.remove_orphan(settings, "money.split")
    assert (kept.rule, kept.path, kept.severity) == ("edited", MODULE, "warning")
    assert [path for path, data in sorted(tree(settings.root).items()) if data] == [
        "build/docs/notes.md",
        MODULE,
    ]


def test_files_outside_the_output_folders_are_never_deleted(settings):
    publish(replace(settings, out="src"))
    assert {finding.rule for finding in store.remove_orphan(settings, "money.split")} == {"foreign"}
    assert (settings.root / "src/money/split.py").exists()


def test_unreadable_evidence_keeps_its_files(settings):
    publish(settings)
    write(settings.root, EVIDENCE, "<<<<<<< HEAD\n" + (settings.root / EVIDENCE).read_text())
    before = tree(settings.root)
    publish(settings, "money.tax")
    assert store.remove_orphan(settings, "money.tax") == []
    assert [finding.rule for finding in store.remove_orphan(settings, "money.split")] == ["unreadable"]
    assert tree(settings.root) == before


def test_a_file_in_the_way_is_named_and_blocks_nothing_else(settings):
    write(settings.root, "build/money", "a file")
    with pytest.raises(SpeccError) as caught:
        publish(settings)
    assert rules(caught.value) == ["cannot-write"] and "build/money" in str(caught.value)
    assert tree(settings.root) == {"build": None, "build/money": b"a file"}
    assert publish(settings, "text.slug")


def test_threads_give_the_same_bytes(settings, tmp_path):
    names = [f"money.m{index}" for index in range(8)]
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(lambda name: publish(settings, name), names))
    serial = replace(settings, root=tmp_path / "serial")
    for name in names:
        publish(serial, name)
    assert tree(settings.root) == tree(serial.root)


def test_a_second_build_waits_until_the_first_is_killed(settings):
    hold = (
        "import pathlib; from specc.project import settings, store\n"
        "with store.lock(settings.Settings(pathlib.Path.cwd()), print): print('held', flush=True); input()"
    )
    with subprocess.Popen(
        [sys.executable, "-c", hold], stdin=subprocess.PIPE, stdout=subprocess.PIPE
    ) as first:
        assert first.stdout.readline().strip() == b"held"
        said = []
        with store.lock(settings, lambda message: (said.append(message), first.kill())):
            assert len(said) == 1
    with store.lock(settings, pytest.fail):
        pass


def test_the_lock_holds_between_threads(settings):
    waiting, order = threading.Event(), []

    def second():
        with store.lock(settings, lambda _: waiting.set()):
            order.append("second")

    thread = threading.Thread(target=second)
    with store.lock(settings, pytest.fail):
        thread.start()
        assert waiting.wait(60)
        order.append("first")
    thread.join()
    assert order == ["first", "second"]


def test_a_damaged_lock_is_named(settings):
    write(settings.root, ".specc/lock", "x" * 1000)
    with pytest.raises(SpeccError) as caught, store.lock(settings, pytest.fail):
        pass
    assert rules(caught.value) == ["cannot-lock"]


@pytest.mark.skipif(sys.platform == "win32", reason="needs modes, links and pipes")
def test_write_atomic_keeps_modes_links_and_special_files(tmp_path):
    write(tmp_path, "real", "old").chmod(0o640)
    (tmp_path / "link").symlink_to("real")
    disk.write_atomic(tmp_path / "link", "new é")
    assert (tmp_path / "real").read_bytes() == "new é".encode()
    assert (tmp_path / "real").stat().st_mode & 0o777 == 0o640
    os.mkfifo(tmp_path / "pipe")
    with pytest.raises(SpeccError) as caught:
        disk.write_atomic(tmp_path / "pipe", "text")
    assert rules(caught.value) == ["cannot-write"]
    assert sorted(os.listdir(tmp_path)) == ["link", "pipe", "real"]
