import threading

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
