"""Asks one question on a terminal, until it is answered or skipped."""

import re
import string

from specc.cli.formats import location
from specc.cli.refine.listing import describe_sources
from specc.cli.refine.terminal import Terminal
from specc.findings import SpeccError, errors_in
from specc.review.answers.calls import refuse
from specc.review.answers.recorder import NeedsCondition, Recorder
from specc.review.answers.spec_file import Recorded
from specc.review.questions.results import Answer, Question
from specc.spec.additions import Addition
from specc.spec.model import Code, Example
from specc.spec.syntax import parses

_LETTERS = string.ascii_lowercase[: string.ascii_lowercase.index("i")]
"""Answers have letters, since a number could be a value. They end before `i`, which is a command."""
_RAISES = re.compile(r"(?:r|raises?) +([\w.]+)")
_USUAL_EXCEPTION = "ValueError"


class Quit(Exception):
    """The author wants no more questions."""


def ask_question(question: Question, heading: str, recorder: Recorder, terminal: Terminal) -> Recorded | None:
    """None if the author skips it. An answer that is refused is explained, and the author tries again."""
    answers = dict(zip(_LETTERS, question.answers, strict=False))
    terminal.say()
    terminal.say(f"{heading}: what should this give?", "bold")
    terminal.say()
    terminal.say(question.call, "bold", indent=4)
    terminal.say()
    terminal.choices([(key, each.text, describe_sources(each.sources)) for key, each in answers.items()])
    if question.note:
        terminal.say(f"\n{question.note[0].upper()}{question.note[1:]}", "dim", indent=2)
    terminal.say()
    terminal.hints(
        ("r", "must raise"), ("i", "invalid input"), ("any", "will do"), ("s", "skip"), ("q", "quit")
    )
    while True:
        reply = terminal.ask("Pick one, or type the right value: ")
        if reply.lower() in ("s", "skip"):
            return None
        if reply.lower() in ("q", "quit"):
            raise Quit
        try:
            if recorded := _Reply(question, recorder, terminal).record(reply, answers):
                return recorded
        except SpeccError as error:
            explain(error, terminal)


def explain(error: SpeccError, terminal: Terminal) -> None:
    for finding in errors_in(error.findings):
        where = f" ({location(finding)})" if finding.line else ""
        terminal.say(f"Not recorded: {finding.message}{where}", "bad")
        if finding.call:
            terminal.say(finding.call, indent=4)
        if finding.help:
            terminal.say(f"help: {finding.help}", "dim")


def _show_proposals(heading: str, numbered: dict[str, str], terminal: Terminal) -> None:
    terminal.say()
    terminal.say(heading, "bold")
    terminal.say()
    if not numbered:
        terminal.hints(("b", "back"))
        return
    terminal.choices([(number, text, "") for number, text in numbered.items()])
    terminal.say()
    terminal.hints(("Enter", "take the first"), ("e", "edit it"), ("b", "back"), ("", "or type your own"))


class _Reply:
    """Records what a reply means. A method returns None if the author goes back to the question."""

    def __init__(self, question: Question, recorder: Recorder, terminal: Terminal) -> None:
        self._question = question
        self._recorder = recorder
        self._terminal = terminal

    def record(self, reply: str, answers: dict[str, Answer]) -> Recorded | None:
        word = reply.lower()
        if word in answers:
            return self._pick(answers[word])
        if word == "any":
            return self._recorder.unspecified(self._question.call)
        if word in ("i", "invalid"):
            return self._with_condition(None)
        if word in ("r", "raise", "raises"):
            exception = self._terminal.ask(f"Which exception? [{_USUAL_EXCEPTION}] ")
            return self._with_condition(exception or _USUAL_EXCEPTION)
        if raised := _RAISES.fullmatch(reply):
            return self._with_condition(raised[1])
        if word in ("", "?", "help", *string.ascii_lowercase):
            self._terminal.say(f"Type {', '.join(answers)}, r, i, any, s, q, or a Python value.", "dim")
            return None
        return self._recorder.returns(self._question.call, reply)

    def _pick(self, answer: Answer) -> Recorded | None:
        if raised := _RAISES.match(answer.text):
            return self._with_condition(raised[1])
        if answer.example is None and parses(answer.text):
            return self._recorder.returns(self._question.call, answer.text)
        if answer.example is None:
            refuse("no-example", "specc cannot write that answer as an example", "type the value in Python")
        return self._recorder.add(Addition(self._question.unit, "examples", Example(Code(answer.example))))

    def _with_condition(self, exception: str | None) -> Recorded | None:
        """The call must raise `exception` or, without one, is not valid."""
        try:
            return self._record_with(exception, None)
        except NeedsCondition as needed:
            owner, proposals = needed.owner, needed.proposals
        terminal = self._terminal
        numbered = {str(number): text for number, text in enumerate(proposals, 1)}
        heading = (
            f"When must {owner} raise {exception}?" if exception else f"Which inputs of {owner} are valid?"
        )
        _show_proposals(heading, numbered, terminal)
        draft = ""
        while (reply := terminal.ask("Condition: ", draft)) not in ("b", "back"):
            if reply in ("e", "edit"):
                draft = numbered.get("1", "")
            elif condition := numbered.get(reply or "1", reply):
                try:
                    return self._record_with(exception, condition)
                except SpeccError as error:
                    explain(error, terminal)
                    draft = ""
        return None

    def _record_with(self, exception: str | None, condition: str | None) -> Recorded:
        if exception:
            return self._recorder.raises(self._question.call, exception, condition)
        return self._recorder.invalid(self._question.call, condition)
