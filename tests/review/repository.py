"""A project in a real git repository."""

import os
import subprocess

from tests.projects import Project

SPLIT = """
    description: Money.
    functions:
      - signature: "def split(cents: int, parts: int) -> list[int]"
        description: Split an amount into nearly equal shares.
        preconditions:
          - cents >= 0
          - parts <= 9
        raises:
          ValueError: parts < 1
        postconditions:
          - sum(result) == cents
          - len(result) == parts
          - max(result) - min(result) <= 1
        examples:
          - split(9, 3) == [3, 3, 3]
"""
LARGER_FIRST = """
    def split(cents: int, parts: int) -> list[int]:
        if parts < 1:
            raise ValueError("no parts")
        share, rest = divmod(cents, parts)
        return [share + 1] * rest + [share] * (parts - rest)
"""
LARGER_LAST = LARGER_FIRST.replace(
    "[share + 1] * rest + [share] * (parts - rest)", "[share] * (parts - rest) + [share + 1] * rest"
)


def git(folder, *args):
    """Run git, whatever the user's own settings and whichever hook runs the tests."""
    environment = {key: value for key, value in os.environ.items() if not key.startswith("GIT_")}
    environment |= {"GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1"}
    who = ["-c", "user.name=A", "-c", "user.email=a@example.com"]
    ran = subprocess.run(["git", *who, *args], cwd=folder, env=environment, capture_output=True, text=True)
    assert ran.returncode == 0, ran.stderr
    return ran.stdout.strip()


class Repository(Project):
    """`top` is the top of the repository, if that is not the project's folder."""

    def __init__(self, root, top=None):
        super().__init__(root)
        self.top = top or self.root
        if not (self.top / ".git").exists():
            self.git("init", "-b", "main")

    def git(self, *args):
        return git(self.top, *args)

    def commit(self):
        self.git("add", "--all")
        self.git("commit", "--allow-empty", "-m", "A change")
        return self.git("rev-parse", "HEAD")

    def diff(self, *args):
        """The findings about the change, without those about the state of the output."""
        ran = self.run("diff", "--format", "json", *args)
        assert ran.code == 0, ran.out
        assert all(type(finding["breaking"]) is bool for finding in ran.findings)
        assert ran.json[0]["breaking"] == any(finding["breaking"] for finding in ran.findings)
        return [finding for finding in ran.findings if finding["check"] == "diff"]

    def changed(self, text, old, new):
        """The findings for one edit of a committed spec."""
        self.spec("m", text)
        self.commit()
        self.edit("specs/m.yaml", old, new)
        return self.diff()


def kinds(findings):
    """Such as `breaking unit-removed`."""
    return [f"{'breaking' if each['breaking'] else each['severity']} {each['rule']}" for each in findings]
