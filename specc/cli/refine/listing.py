"""Prints questions for a script, a coding agent or a pull request."""

import re
import shlex
from collections.abc import Sequence
from dataclasses import asdict, replace

from specc.cli.console import Console
from specc.cli.refine.proposals import addition_of, describe_gain, describe_kind
from specc.draft.choosing import ChosenCondition
from specc.findings import Finding, errors_in
from specc.printable import counted
from specc.project.settings import Settings
from specc.project.specs import read_specs
from specc.review.questions.results import BUILT, ModuleQuestions, Question
from specc.spec.additions import Addition
from specc.spec.model import Spec

_SPECIAL_IN_DOUBLE_QUOTES = re.compile(r'["$`]|!(?!=)|\\[\\\n]|\\\Z')


def show_questions(
    module: ModuleQuestions,
    conditions: Sequence[ChosenCondition],
    advice: Sequence[str],
    settings: Settings,
    console: Console,
) -> None:
    """JSON has keys for questions and conditions. The other formats show each as a note at its unit."""
    findings, lines = list(module.findings), list(advice)
    if (module.questions or conditions) and console.format != "json":
        spec = read_specs(settings, [module.name])[module.name]
        findings += [_question_note(spec, question) for question in module.questions]
        findings += [_condition_note(spec, condition) for condition in conditions]
    if module.questions:
        lines = [
            f"answer on a terminal with `specc refine {module.name}`, or one at a time with flags:",
            f"`specc refine {module.name} --call {shell_word(module.questions[0].call)} --returns VALUE`",
            "in place of `--returns`, you can give `--raises EXCEPTION`, `--invalid` or `--any`",
        ]
    data: dict[str, object] = {"name": module.name, "findings": []}
    data["questions"] = list(map(_question_data, module.questions))
    if conditions:
        data["conditions"] = list(map(_condition_data, conditions))
    if advice:
        data["advice"] = list(advice)
    console.emit(findings, title=title_of(module), lines=lines, data=data)


def title_of(module: ModuleQuestions) -> str:
    if module.questions:
        return f"{module.name}: {counted(len(module.questions), 'question')}"
    return f"{module.name}: {'not refined' if errors_in(module.findings) else 'no questions'}"


def addition_data(addition: Addition) -> dict[str, str]:
    return {"owner": addition.owner, "key": addition.key, "yaml": addition.yaml}


def describe_sources(sources: Sequence[str]) -> str:
    return ", ".join("the built code" if source == BUILT else source for source in sources)


def shell_word(text: str) -> str:
    """Quoted for a POSIX shell. Python is full of single quotes, so double quotes are used if safe."""
    return shlex.quote(text) if _SPECIAL_IN_DOUBLE_QUOTES.search(text) else f'"{text}"'


def _question_data(question: Question) -> dict[str, object]:
    answers = [{"text": answer.text, "from": list(answer.sources)} for answer in question.answers]
    data: dict[str, object] = {"unit": question.unit, "call": question.call, "answers": answers}
    if question.note:
        data["note"] = question.note
    return data


def _condition_data(condition: ChosenCondition) -> dict[str, object]:
    addition = addition_of(condition)
    strength = {"before": asdict(condition.before), "after": asdict(condition.after)}
    return {"unit": condition.unit, **addition_data(addition), "strength": strength}


def _question_note(spec: Spec, question: Question) -> Finding:
    answers = [f"{describe_sources(answer.sources)}: {answer.text}" for answer in question.answers]
    message = "\n".join(filter(None, ["what should this call give?", *answers, question.note]))
    return replace(_note(spec, question.unit, question.member, "question", message), call=question.call)


def _condition_note(spec: Spec, condition: ChosenCondition) -> Finding:
    message = f"the model proposes {describe_kind(condition)}, which {describe_gain(condition)}"
    note = _note(spec, condition.unit, condition.proposal.owner, "proposed-condition", message)
    return replace(note, help=f"if it is what you mean, add it:\n{addition_of(condition).yaml}")


def _note(spec: Spec, unit: str, member: str, rule: str, message: str) -> Finding:
    line = dict(spec.owners()).get(member, spec.unit(unit)).signature.line
    return Finding("refine", rule, message, path=spec.path, line=line, unit=unit, severity="note")
