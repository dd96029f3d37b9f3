"""Crash safety, by failing at every call that changes the disk."""

import errno
import os
import shutil
from contextlib import contextmanager, suppress
from dataclasses import replace
from itertools import count

import pytest

from specc.findings import SpeccError
from specc.project import journal, store
from tests.project.support import build, planned, problems, tree, write, write_spec

MODULE = "build/money/split.py"


class Killed(BaseException):
    """Raised by one call and by all later ones, so that no clean-up has any effect, as after `kill -9`."""


FAILURES = {
    "kill": (Killed, True),
    "interrupt": (KeyboardInterrupt, False),
    "full": (lambda: OSError(errno.ENOSPC, "No space left on device"), False),
}


@contextmanager
def failing(step, failure="kill", calls=("mkdir", "fsync", "chmod", "replace", "unlink", "rmdir")):
    """Fail the call numbered `step`. Yields a list that is not empty once that has happened."""
    error, lasting = FAILURES[failure]
    numbers, failed = count(), []

    def guard(name, real):
        def call(*args, **kwargs):
            if (name in calls and next(numbers) == step) or (failed and lasting):
                failed.append(name)
                if name == "fsync":
                    os.ftruncate(args[0], 3)
                raise error()
            return None if name == "fsync" else real(*args, **kwargs)

        return call

    with pytest.MonkeyPatch.context() as patch, suppress(Killed, KeyboardInterrupt, SpeccError):
        for name in ("mkdir", "fsync", "chmod", "replace", "unlink", "rmdir"):
            patch.setattr(os, name, guard(name, getattr(os, name)))
        yield failed


def prepare(settings, job):
    """Set the project up, and return the job as a function of a project."""
    spec = write_spec(settings, "money.split")
    if job != "first":
        build(settings, "money.split")
    if job == "remove":
        write_spec(settings, "other")
        spec.unlink()
        return lambda project: store.remove_orphan(project, "money.split")
    plan = planned(settings, "money.split", "2", "b")
    return lambda project: store.publish(project, *plan, overwrite=False)


def copy(settings, name):
    return replace(settings, root=shutil.copytree(settings.root, settings.root.with_name(name)))


@pytest.mark.parametrize("failure", FAILURES)
@pytest.mark.parametrize("job", ["first", "update", "remove"])
def test_a_failure_at_any_step(settings, job, failure):
    run = prepare(settings, job)
    old = tree(settings.root)
    run(clean := copy(settings, "clean"))
    new = tree(clean.root)
    for step in count():
        project = copy(settings, str(step))
        with failing(step, failure) as failed:
            run(project)
        if not failed:
            break
        now = tree(project.root)
        assert all(data in (old.get(p), new.get(p)) for p, data in now.items() if not p.endswith(".tmp"))
        found = problems(project).get("money.split", [])
        assert not {"edited", "foreign", "unreadable"} & set(found)
        assert found or job == "remove" or now in (old, new)
        store.recover(project)
        assert {"build": None} | tree(project.root) in ({"build": None} | old, new)
        run(project)
        assert tree(project.root) == new
    assert step > 10


def test_a_kill_at_any_step_of_recovery(settings):
    run = prepare(settings, "update")
    run(clean := copy(settings, "clean"))
    with failing(2, calls=["replace"]):
        run(settings)
    for step in count():
        project = copy(settings, str(step))
        with failing(step) as failed:
            store.recover(project)
        store.recover(project)
        assert tree(project.root) == tree(clean.root)
        if not failed:
            break
    assert step > 10


@pytest.mark.parametrize("step", range(6))
def test_a_full_disk_leaves_the_old_output(settings, step):
    run = prepare(settings, "update")
    old = tree(settings.root)
    with failing(step, "full", calls=["fsync"]), pytest.raises(SpeccError, match="cannot write .*No space"):
        run(settings)
    assert tree(settings.root) == old
    assert problems(settings) == {}


def test_recovery_spares_an_edit_made_since(settings):
    run = prepare(settings, "update")
    with failing(1, calls=["replace"]):
        run(settings)
    write(settings.root, MODULE, "mine")
    assert problems(settings) == {"money.split": ["edited", "stale"]}
    store.recover(settings)
    assert (settings.root / MODULE).read_text() == "mine"
    assert problems(settings) == {"money.split": ["edited"]}


def test_recovery_leaves_another_checkout_alone(settings):
    run = prepare(settings, "update")
    build(other := copy(settings, "other"), "money.split", version="3")
    with failing(2, calls=["replace"]):
        run(settings)
    shutil.copytree(other.root / "build", settings.root / "build", dirs_exist_ok=True)
    store.recover(settings)
    assert tree(settings.root) == tree(other.root)


def test_a_damaged_journal_is_ignored(settings):
    write(settings.root, ".specc/journal", "0\n[")
    assert journal.pending(settings) is None
