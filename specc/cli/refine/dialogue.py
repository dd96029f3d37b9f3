"""`specc refine` on a terminal: each module's questions, and then the offer to build it."""

from argparse import Namespace
from collections.abc import Iterable, Sequence

from specc.cli.commands import build
from specc.cli.console import Console, Exit
from specc.cli.refine.listing import title_of
from specc.cli.refine.question import Quit, ask_question
from specc.cli.refine.terminal import Terminal
from specc.gate.gate import Gate
from specc.printable import counted
from specc.review.answers.recorder import Recorder
from specc.review.answers.spec_file import Recorded
from specc.review.questions.results import ModuleQuestions, Question


class Dialogue:
    """Each answer is written as soon as it is given, so stopping at any point loses none."""

    def __init__(self, gate: Gate, console: Console) -> None:
        self._gate = gate
        self._console = console
        self._terminal = Terminal(console)
        self._unbuilt: list[Recorded] = []
        """The answers on the present module since it was last built."""
        self._worst = Exit.OK

    def run(self, modules: Iterable[ModuleQuestions]) -> Exit:
        """Skipping a question is no failure. An error in a module, or a build that fails, is."""
        try:
            for module in modules:
                self._refine(module)
        except (Quit, EOFError):
            pass
        finally:
            self._remind()
        return self._worst

    def _refine(self, module: ModuleQuestions) -> None:
        self._console.emit(module.findings, title=title_of(module))
        self._worst = max(self._worst, Exit.of(module.findings))
        recorder = Recorder(self._gate, module.name, self._console.progress)
        try:
            self._ask(module.questions, recorder)
        except Quit:
            self._offer_build()
            raise
        self._offer_build()

    def _ask(self, questions: Sequence[Question], recorder: Recorder) -> None:
        for number, question in enumerate(questions, 1):
            self._gate.warm([], symbolic=False)  # It loads while the author reads.
            heading = f"Question {number} of {len(questions)}"
            added = (addition.key for recorded in self._unbuilt for addition in recorded.added)
            if not {"raises", "preconditions"}.isdisjoint(added) and recorder.is_settled(question.call):
                self._terminal.say(f"\n{heading} is settled by a condition that you added.", "dim")
            elif recorded := ask_question(question, heading, recorder, self._terminal):
                self._show(recorded)

    def _show(self, recorded: Recorded) -> None:
        already_wrong = self._is_wrong()
        self._unbuilt.append(recorded)
        self._terminal.say()
        self._terminal.say(
            f"Added to {recorded.path}:" if recorded.added else "The spec says that already.", "good"
        )
        for addition in recorded.added:
            self._terminal.say(addition.yaml, indent=4)
        if recorded.broken and not already_wrong:
            self._terminal.say(f"The built code is now wrong: {recorded.broken[0].message}", "bad")

    def _offer_build(self) -> None:
        if not any(recorded.needs_build for recorded in self._unbuilt):
            self._unbuilt.clear()
            return
        name = self._unbuilt[0].name
        self._terminal.say()
        if self._is_wrong():
            self._terminal.say(f"The built code of {name} is wrong. A build will write it again.", "bad")
        else:
            self._terminal.say(f"The spec of {name} has changed. A build keeps the code if it still passes.")
        if not self._terminal.confirm("Build it now?"):
            self._remind()
            return
        self._terminal.say()
        args = Namespace(names=[name], force=False, keep=False, dry_run=False, shard=None)
        self._worst = max(self._worst, build.run(args, self._gate.settings, self._console))
        self._unbuilt.clear()

    def _remind(self) -> None:
        if saved := [recorded for recorded in self._unbuilt if recorded.added]:
            text = f"Kept {counted(len(saved), 'answer')} in {saved[0].path}."
            if any(recorded.needs_build for recorded in saved):
                text += f" Next, run `specc build {saved[0].name}`."
            self._terminal.say(text)
        self._unbuilt.clear()

    def _is_wrong(self) -> bool:
        return any(recorded.broken for recorded in self._unbuilt)
