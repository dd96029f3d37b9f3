"""Prints the lines of a dialogue, and reads the author's replies."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Literal

from specc.cli.console import Console
from specc.cli.formats import plain

try:
    import readline  # Importing it gives `input` line editing and a history.
except ImportError:  # Windows
    readline = None  # type: ignore[assignment]

Style = Literal["plain", "bold", "dim", "key", "good", "bad"]
_CODES = {"bold": "1", "dim": "2", "key": "1;36", "good": "32", "bad": "1;33"}
_WIDEST_COLUMN = 40
"""A longer text does not push the notes of the other rows to the right."""


class Terminal:
    """All text is escaped here, so that a result or a spec cannot send commands to the terminal."""

    def __init__(self, console: Console) -> None:
        self._console = console

    def say(self, text: str = "", style: Style = "plain", indent: int = 0) -> None:
        for line in text.split("\n"):
            self._print(" " * indent + self._styled(line, style) if line else "")

    def choices(self, rows: Sequence[tuple[str, str, str]]) -> None:
        """Each row is what to type, what it means, and a note."""
        key_width = max(len(key) for key, _, _ in rows)
        lengths = (len(plain(text)) for _, text, _ in rows)
        width = max((length for length in lengths if length <= _WIDEST_COLUMN), default=0)
        for key, text, note in rows:
            line = f"  {self._styled(key.ljust(key_width), 'key')}  {plain(text).ljust(width)}"
            self._print(f"{line}  {self._styled(note, 'dim')}".rstrip())

    def hints(self, *hints: tuple[str, str]) -> None:
        """One line of what to type, each with what it does."""
        self._print("  " + "   ".join(f"{self._styled(key, 'key')} {text}".strip() for key, text in hints))

    def ask(self, prompt: str, draft: str = "") -> str:
        """A reply, which starts as `draft` for the author to edit. Raises `EOFError` on Ctrl-D."""
        self._console.status("")
        try:
            with _prefilled(plain(draft)):
                return input(plain(prompt)).strip()
        except (EOFError, KeyboardInterrupt):
            self._print("")
            raise

    def confirm(self, question: str, *, default: bool = True) -> bool:
        """Enter gives the `default`."""
        prompt = f"{question} {'[Y/n]' if default else '[y/N]'} "
        while (reply := self.ask(prompt).lower()) not in ("", "y", "yes", "n", "no"):
            self.say("Type y or n.", "dim")
        return reply.startswith("y") if reply else default

    def _print(self, line: str) -> None:
        self._console.status("")
        print(line, flush=True)

    def _styled(self, text: str, style: Style) -> str:
        text = plain(text)
        return (
            f"\x1b[{_CODES[style]}m{text}\x1b[0m"
            if self._console.colour and text and style in _CODES
            else text
        )


@contextmanager
def _prefilled(text: str) -> Iterator[None]:
    if not readline:
        yield
        return
    readline.set_startup_hook(lambda: readline.insert_text(text))
    try:
        yield
    finally:
        readline.set_startup_hook(None)
