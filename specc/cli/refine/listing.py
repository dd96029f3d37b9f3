"""Prints questions for a script, a coding agent or a pull request."""

import re
import shlex
from collections.abc import Sequence

from specc.cli.console import Console
from specc.findings import Finding, errors_in
from specc.printable import counted
from specc.project.settings import Settings
from specc.project.specs import read_specs
from specc.review.questions.results import BUILT, Answer, ModuleQuestions, Question
from specc.spec.model import Spec

_SPECIAL_IN_DOUBLE_QUOTES = re.compile(r'["$`\\!]')


def show_questions(module: ModuleQuestions, settings: Settings, console: Console) -> None:
    """JSON has a key for the questions. The other formats show each as a note at its unit."""
    findings, lines = list(module.findings), []
    if module.questions and console.format != "json":
        spec = read_specs(settings, [module.name])[module.name]
        findings += [_note(spec, question) for question in module.questions]
        lines = [
            "to answer on a terminal, run `specc refine`; to answer one by flags:",
            f"`specc refine {module.name} --call {shell_word(module.questions[0].call)} --returns VALUE`",
            "or, in place of `--returns`: `--raises EXCEPTION`, `--invalid` or `--any`",
        ]
    data = {"name": module.name, "findings": [], "questions": list(map(_data, module.questions))}
    console.emit(findings, title=title_of(module), lines=lines, data=data)


def title_of(module: ModuleQuestions) -> str:
    if module.questions:
        return f"{module.name}: {counted(len(module.questions), 'question')}"
    return f"{module.name}: {'not refined' if errors_in(module.findings) else 'no questions'}"


def describe_sources(sources: Sequence[str]) -> str:
    return ", ".join("the built code" if source == BUILT else source for source in sources)


def shell_word(text: str) -> str:
    """Quoted for a POSIX shell. Python is full of single quotes, so double quotes are used if safe."""
    return shlex.quote(text) if _SPECIAL_IN_DOUBLE_QUOTES.search(text) else f'"{text}"'


def _data(question: Question) -> dict[str, object]:
    answers = [{"text": answer.text, "from": list(answer.sources)} for answer in question.answers]
    return {"unit": question.unit, "call": question.call, "answers": answers}


def _note(spec: Spec, question: Question) -> Finding:
    at = dict(spec.owners()).get(question.member, spec.unit(question.unit)).signature
    lines = [f"what should this call of `{question.member}` give?", *map(_answer_line, question.answers)]
    return Finding(
        "refine",
        "question",
        "\n".join(lines),
        call=question.call,
        path=spec.path,
        line=at.line,
        unit=question.unit,
        severity="note",
    )


def _answer_line(answer: Answer) -> str:
    return f"{describe_sources(answer.sources)}: {answer.text}"
