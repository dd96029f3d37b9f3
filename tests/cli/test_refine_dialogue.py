"""The dialogue of `specc refine`, on a real terminal."""

import fcntl
import os
import pty
import re
import select
import subprocess
import sys
import termios

import pytest

PATIENCE_SECONDS = 90
QUESTION = "type the right value: "

WORDS = """\
functions:
  - signature: "def longest(words: list[str]) -> str"  # Ties are open.
    postconditions:
      - not words or result in words
      - all(len(word) <= len(result) for word in words)
    examples:
      - longest(["a", "bb"]) == "bb"
"""
FIRST = 'def longest(words: list[str]) -> str:\n    return max(words, key=len, default="")\n'
LAST = 'def longest(words: list[str]) -> str:\n    return max(reversed(words), key=len, default="")\n'

STACK = """\
classes:
  - signature: class Stack
    attributes: {items: "list[int]"}
    methods:
      - signature: "def __init__(self) -> None"
        postconditions: self.items == []
      - signature: "def push(self, item: int) -> None"
        postconditions: self.items == [*old.self.items, item]
      - signature: "def top(self) -> int"
        postconditions:
          - self.items == old.self.items
          - not self.items or result == self.items[-1]
    examples:
      - |
        stack = Stack()
        stack.push(4)
        stack.top() == 4
"""
STACK_CODE = """\
class Stack:
    def __init__(self) -> None:
        self.items: list[int] = []

    def push(self, item: int) -> None:
        self.items.append(item)

    def top(self) -> int:
        return self.items[-1] if self.items else 0
"""


class Author:
    """Runs specc on a pseudo-terminal of its own, and types there."""

    def __init__(self, project, *args):
        self._screen, theirs = pty.openpty()
        self._unread = b""
        self.process = subprocess.Popen(
            [sys.executable, "-m", "specc", *args],
            cwd=project.root,
            env={**os.environ, "TERM": "xterm", "NO_COLOR": "1"},
            stdin=theirs,
            stdout=theirs,
            stderr=theirs,
            start_new_session=True,
            preexec_fn=lambda: fcntl.ioctl(0, termios.TIOCSCTTY, 0),
        )
        os.close(theirs)

    def sees(self, text):
        """All that was printed up to `text`."""
        while text.encode() not in self._unread:
            assert select.select([self._screen], [], [], PATIENCE_SECONDS)[0], self._unread.decode()
            try:
                self._unread += os.read(self._screen, 4096)
            except OSError:
                pytest.fail(f"specc ended without {text!r}:\n{self._unread.decode()}")
        before, _, self._unread = self._unread.partition(text.encode())
        return before.decode()

    def replies(self, prompt, keys):
        shown = self.sees(prompt)
        os.write(self._screen, keys.encode())
        return shown

    def close(self):
        self.process.kill()
        self.process.wait()
        os.close(self._screen)


@pytest.fixture
def start(project):
    authors = []

    def started(*args):
        authors.append(Author(project, "refine", *args))
        return authors[-1]

    yield started
    for author in authors:
        author.close()


def test_a_function_is_refined_and_built_again(project, start):
    project.spec("words", WORDS)
    project.write("reply.py", FIRST)
    project.write("other\x1b[31m.py", LAST)
    model = ["--model", f"command:cat {project.root}/reply.py"]
    assert project.run("build", *model).code == 0
    project.write("reply.py", LAST)

    author = start(
        *model, "--against", "other\x1b[31m.py", "--opinions=0", "--questions=1", "--no-conditions"
    )
    shown = author.replies(QUESTION, "'not one of them'\n")
    assert "other\\x1b[31m.py" in shown and "\x1b[31m" not in shown
    assert "Not recorded" in author.replies(QUESTION, "b\n")
    assert "The built code is now wrong" in author.replies("Build it now? [Y/n] ", "\n")
    author.sees("words: accepted")
    assert author.process.wait(PATIENCE_SECONDS) == 0
    assert re.fullmatch(r" +- longest\(.*\) == .*\n", project.read("specs/words.yaml").removeprefix(WORDS))
    assert "reversed" in project.read("build/words.py")


def test_a_method_must_raise_and_ctrl_c_keeps_that(project, start):
    project.spec("stack", STACK)
    project.adopt("stack", STACK_CODE)
    author = start("--model", "command:false", "--opinions=0", "--questions=1")
    assert ".top()" in author.replies(QUESTION, "r\n")
    author.replies("Which exception? [ValueError] ", "IndexError\n")
    assert "1  len(self.items) == 0" in author.replies("Condition: ", "e\n")
    author.replies("Condition: len(self.items) == 0", "\x7f" * len("== 0") + "< 1\n")
    assert "you supplied it" in author.replies("write the whole module again? [y/N] ", "\x03")
    author.sees("Kept 1 answer in specs/stack.yaml")
    assert author.process.wait(PATIENCE_SECONDS) == 130
    spec = project.read("specs/stack.yaml")
    assert "          IndexError: len(self.items) < 1\n" in spec and "raises: IndexError" in spec
    assert project.run("lint").code == 0


def test_a_proposed_condition_is_written_once_it_is_approved(project, start):
    spec = 'functions:\n  - signature: "def twice(n: int) -> int"\n    examples: [twice(2) == 4]\n'
    project.spec("twice", spec)
    project.adopt("twice", "def twice(n: int) -> int:\n    return n * 2\n")
    project.write("reply", "```python\ndef check(n):\n    result = twice(n)\n    assert result - n == n\n```")
    author = start("--model", f"command:cat {project.root}/reply", "--opinions=0", "--questions=1")
    author.replies(QUESTION, "any\n")
    author.replies("propose conditions? [Y/n] ", "\n")
    assert "from 0% to 100%" in author.replies("[y/N] ", "y\n")
    author.replies("Build it now? [Y/n] ", "n\n")
    author.sees("Kept 2 answers")
    assert author.process.wait(PATIENCE_SECONDS) == 0
    written = project.read("specs/twice.yaml")
    assert "    postconditions:\n      - result - n == n\n" in written and "    unspecified:\n" in written


def test_the_dialogue_ends_by_saying_that_a_postcondition_is_missing(project, start):
    project.spec(
        "twice", 'functions:\n  - signature: "def twice(n: int) -> int"\n    examples: twice(2) == 4\n'
    )
    project.adopt("twice", "def twice(n: int) -> int:\n    return n * 2\n")
    author = start("--model=none", "--questions=1")
    author.replies(QUESTION, "a\n")
    author.replies("Build it now? [Y/n] ", "\n")
    author.sees("What is left open in twice:")
    shown = author.sees("`specc refine twice --conditions`")
    assert "could return" in shown and "add a postcondition" in shown
    assert author.process.wait(PATIENCE_SECONDS) == 0
