"""`specc refine` on a terminal: each module's questions, its proposed conditions, and offers to build it."""

from collections.abc import Iterable, Sequence

from specc.build.results import BuildOptions
from specc.cli.commands import build
from specc.cli.console import Console, Exit
from specc.cli.refine.listing import title_of
from specc.cli.refine.proposals import addition_of, describe_gain, describe_kind, may_be_weak, proposals_for
from specc.cli.refine.question import Quit, ask_question, explain
from specc.cli.refine.terminal import Terminal
from specc.cli.refine.weak_units import closing_advice
from specc.draft.choosing import ChosenCondition
from specc.findings import Finding, SpeccError, errors_in
from specc.gate.gate import Gate
from specc.printable import counted
from specc.review.answers.recorder import Recorder
from specc.review.answers.spec_file import Recorded
from specc.review.questions.results import ModuleQuestions, Question
from specc.synth.model_client import ModelClient


class Dialogue:
    """Each answer is written as soon as it is given, so stopping at any point loses none.

    `propose` says whether the model is asked for conditions. With None, the author decides for each module.
    """

    def __init__(
        self, gate: Gate, console: Console, client: ModelClient, propose: bool | None, limit: int
    ) -> None:
        self._gate = gate
        self._console = console
        self._client = client
        self._propose = propose if client.models else False
        self._limit = limit
        self._terminal = Terminal(console)
        self._unbuilt: list[Recorded] = []
        """The answers on the present module since it was last built."""
        self._worst = Exit.OK

    def run(self, modules: Iterable[ModuleQuestions]) -> Exit:
        """Skipping a question is no failure. An error in a module, or a build that fails, is."""
        try:
            for module in modules:
                self._refine(module)
                self._remind()
        except (Quit, EOFError):
            pass
        finally:
            self._remind()
        return self._worst

    def _refine(self, module: ModuleQuestions) -> None:
        self._report(module.findings, title_of(module))
        recorder = Recorder(self._gate, module.name, self._console.progress)
        try:
            self._ask(module.questions, recorder)
            # Proposals are tried on the built code, so wrong code is written again first.
            if self._is_wrong():
                self._offer_build()
                if self._is_wrong():
                    return
            if errors_in(module.findings):
                self._offer_build()
                return
            was_asked = self._offer_conditions(module, recorder)
            self._offer_build()
            if not self._is_wrong():
                self._advise(module.name, model_was_asked=was_asked)
        except Quit:
            self._offer_build()
            raise

    def _ask(self, questions: Sequence[Question], recorder: Recorder) -> None:
        for number, question in enumerate(questions, 1):
            self._gate.warm([], symbolic=False)  # It loads while the author reads.
            heading = f"Question {number} of {len(questions)}"
            added = (addition.key for recorded in self._unbuilt for addition in recorded.added)
            if not {"raises", "preconditions"}.isdisjoint(added) and recorder.is_settled(question.call):
                self._terminal.say(f"\n{heading} is settled by a condition that you added.", "dim")
            elif recorded := ask_question(question, heading, recorder, self._terminal):
                self._show(recorded)

    def _offer_conditions(self, module: ModuleQuestions, recorder: Recorder) -> bool:
        """Returns whether the model was asked."""
        settings = self._gate.settings
        if self._propose is False or not may_be_weak(settings, module.name):
            return False
        self._terminal.say()
        if self._propose is None:
            self._terminal.say("An example settles one input, and a condition settles them all.")
            if not self._terminal.confirm("Ask the model to propose conditions?"):
                return False
        proposals, findings = proposals_for(settings, module.name, self._client, self._console)
        self._report(findings)
        asked = {question.call for question in module.questions}
        questions = [question for question in proposals.questions if question.call not in asked]
        if not (questions or proposals.conditions or findings):
            self._terminal.say("No proposal both holds and makes the spec stronger.")
        self._ask(questions[: self._limit], recorder)
        for number, condition in enumerate(proposals.conditions, 1):
            self._approve(condition, f"Proposal {number} of {len(proposals.conditions)}", recorder)
        return True

    def _advise(self, name: str, *, model_was_asked: bool) -> None:
        if advice := closing_advice(self._gate.settings, name, model_was_asked=model_was_asked):
            self._terminal.say(f"\nWhat is left open in {name}:", "bold")
            self._terminal.say("\n".join(advice), indent=2)

    def _approve(self, condition: ChosenCondition, heading: str, recorder: Recorder) -> None:
        self._terminal.say(f"\n{heading}: {describe_kind(condition)}\n", "bold")
        self._terminal.say(f"{condition.proposal}\n", "bold", indent=4)
        self._terminal.say(f"It {describe_gain(condition)}.", indent=2)
        self._terminal.say(f"Without it, {condition.refuses}\n", "dim", indent=2)
        if self._terminal.confirm("Is it true of every valid call?", default=False):
            try:
                self._show(recorder.add(addition_of(condition)))
            except SpeccError as error:
                explain(error, self._terminal)

    def _show(self, recorded: Recorded) -> None:
        was_wrong = self._is_wrong()
        self._unbuilt.append(recorded)
        outcome = f"Added to {recorded.path}:" if recorded.added else "The spec says that already."
        self._terminal.say(f"\n{outcome}", "good")
        for addition in recorded.added:
            self._terminal.say(addition.yaml, indent=4)
        if recorded.broken and not was_wrong:
            self._terminal.say(f"The built code is now wrong: {recorded.broken[0].message}", "bad")

    def _offer_build(self) -> None:
        if not any(recorded.needs_build for recorded in self._unbuilt):
            return
        name = self._unbuilt[0].name
        force = any(recorded.breaks_supplied_code for recorded in self._unbuilt)
        if force:
            self._terminal.say(f"\nThe code of {name} no longer meets its spec, and you supplied it.", "bad")
            question = "Have the model write the whole module again?"
            is_wanted = bool(self._client.models) and self._terminal.confirm(question, default=False)
        elif self._is_wrong():
            self._terminal.say(f"\nThe built code of {name} no longer meets its spec.", "bad")
            is_wanted = self._terminal.confirm("Build it now?")
        else:
            self._terminal.say(
                f"\nThe spec of {name} has changed. A build keeps the code if it still passes."
            )
            is_wanted = self._terminal.confirm("Build it now?")
        if not is_wanted:
            return
        self._terminal.say()
        exit = build.build_and_show(BuildOptions([name], force), self._gate.settings, self._console)
        self._worst = max(self._worst, exit)
        if exit == Exit.OK:
            self._unbuilt.clear()

    def _remind(self) -> None:
        if saved := [recorded for recorded in self._unbuilt if recorded.added]:
            text = f"Kept {counted(len(saved), 'answer')} in {saved[0].path}."
            if any(recorded.needs_build for recorded in saved):
                worst = max(saved, key=lambda recorded: recorded.breaks_supplied_code)
                text += f" Next, {worst.next_step}."
            self._terminal.say(text)
        self._unbuilt.clear()

    def _report(self, findings: Sequence[Finding], title: str = "") -> None:
        self._console.emit(findings, title=title)
        self._worst = max(self._worst, Exit.of(findings))

    def _is_wrong(self) -> bool:
        return any(recorded.broken for recorded in self._unbuilt)
