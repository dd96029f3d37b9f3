import os
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from specc.cli.console import Console

SPEC = """
    functions:
      - signature: "def double(n: int) -> int"
        postconditions: result == 2 * n
"""


def test_the_shards_of_check_cover_every_module_once(project):
    for name in "abcde":
        project.spec(name, SPEC)
    project.adopt("e", "def double(n):\n    return n + n\n")
    (project.root / "specs/e.yaml").unlink()
    shards = [project.run("check", "--full", "--shard", f"{i}/3", "--format", "json") for i in (1, 2, 3)]
    names = [[module["name"] for module in ran.json[0]["modules"]] for ran in shards]
    assert all(names) and sorted(sum(names, [])) == list("abcde")


def test_long_work_is_logged_when_there_is_no_terminal(monkeypatch, capsys):
    monkeypatch.setattr("specc.cli.console.QUIET_SECONDS", 0)
    logged, log = threading.Event(), Console.log
    monkeypatch.setattr(Console, "log", lambda self, text: (log(self, text), logged.set()))
    with Console("text") as console:
        console.status("m: properties")
        assert logged.wait(60)
    assert capsys.readouterr().err.startswith("m: properties ...\n")


def test_a_task_is_still_shown_after_a_later_one_has_ended_and_printed_its_result(monkeypatch, capsys):
    monkeypatch.setattr("sys.stderr.isatty", lambda: True)
    monkeypatch.setattr("sys.stderr.fileno", lambda: 2)
    monkeypatch.setattr("os.get_terminal_size", lambda _: os.terminal_size((80, 24)))
    monkeypatch.setenv("TERM", "xterm")

    def quick_task():
        with console.progress.task("quick: examples"):
            pass

    def status_line():
        return capsys.readouterr().err.rpartition("\x1b[K")[2]

    with Console("text") as console, ThreadPoolExecutor(1) as slow, ThreadPoolExecutor(1) as quick:
        slow.submit(console.status, "slow: asking the model").result()
        quick.submit(quick_task).result()
        console.emit([], title="quick: accepted")
        assert status_line().startswith("slow: asking the model")
        slow.submit(console.status, "").result()
        assert status_line() == ""


@pytest.mark.parametrize(
    ("command", "step"),
    [
        (["lint"], "b: checking the spec, 2 of 2"),
        (["build", "--model", "none"], "b: writing tests"),
        (["check", "--full"], "a: measuring strength"),
        (["report"], "making the report"),
        (["audit", "a"], "a: "),
        (["refine", "a", "--model", "none"], "a: looking for questions on double"),
    ],
)
def test_a_command_shows_its_steps_and_no_worker_leaves_one_behind(project, monkeypatch, command, step):
    for name in "ab":
        project.spec(name, SPEC)
        project.adopt(name, "def double(n):\n    return n + n\n")
    project.spec("b", SPEC.replace("2 * n", "n * 2"))
    shown, last_of_thread = [], {}

    def status(console, text):
        shown.append(text)
        last_of_thread[threading.current_thread()] = text

    monkeypatch.setattr(Console, "status", status)
    project.run(*command)
    assert any(text.startswith(step) for text in shown)
    assert set(last_of_thread.values()) == {""}
