"""The questions for one built module, from one job for each unit."""

import itertools
from collections.abc import Sequence
from dataclasses import replace

from specc.findings import Finding
from specc.gate.gate import Gate
from specc.gate.replies import finding_of
from specc.gate.results import Candidate
from specc.jobs.protocol import JobCrash, ProblemReport
from specc.jobs.questions import QUESTIONS, QuestionsReply, QuestionsRequest
from specc.progress import Progress
from specc.review.audit.mutants import mutants_of
from specc.review.differences.bugs import bug_on
from specc.review.differences.compare import affected_targets
from specc.review.differences.other_implementations import module_with
from specc.review.questions.opinions import Opinions
from specc.review.questions.results import Answer, ModuleQuestions, Question
from specc.spec.unit_code import ModuleUnits

MUTANTS_PER_UNIT = 40
"""A sample is enough, because branches and kinds of input lead to most of the same calls."""


def module_questions(
    gate: Gate, built: Candidate, opinions: Opinions, limit: int, progress: Progress
) -> ModuleQuestions:
    """Disagreements come first. Otherwise the units take turns, each with its best question first."""
    spec = built.spec
    mutants, _ = mutants_of(ModuleUnits(spec, built.source), MUTANTS_PER_UNIT)

    def of_unit(number: int, unit: str) -> ModuleQuestions:
        own = [each.source for each in mutants if each.units[0] == unit]
        with progress.task(f"{spec.name}: looking for questions on {unit}, {number} of {len(spec.units)}"):
            return _unit_questions(gate, built, unit, opinions, own, limit)

    found = list(gate.workers.map(of_unit, itertools.count(1), [unit.name for unit in spec.units]))
    turns = itertools.zip_longest(*(each.questions for each in found))
    questions = [question for turn in turns for question in turn if question]
    questions.sort(key=lambda question: question.reason != "disagreement")
    findings = dict.fromkeys(finding for each in found for finding in each.findings)
    return ModuleQuestions(spec.name, questions[:limit], list(findings))


def _unit_questions(
    gate: Gate, built: Candidate, unit: str, opinions: Opinions, mutants: Sequence[str], limit: int
) -> ModuleQuestions:
    """Each opinion replaces this unit alone, so that a difference is asked about where it arises."""
    spec, sources, unusable = built.spec, {}, []
    for name, codes in opinions.items():
        try:
            if unit in codes:
                sources[name] = module_with(gate.settings, built, {unit: codes[unit]})
        except SyntaxError as error:
            unusable.append((name, error.msg))
    unspecified = [code.text for _, owner in spec.owners() for code in owner.unspecified]
    targets = affected_targets(built, [unit])
    request = QuestionsRequest(unit, sources, mutants, targets, built.counterexamples, unspecified, limit)
    reply = gate.jobs(built).run(QUESTIONS, request)
    if isinstance(reply, ProblemReport):
        finding = bug_on(gate, built, targets, reply.counterexample) or _not_accepted(built, reply)
        return ModuleQuestions(spec.name, findings=[finding])
    if isinstance(reply, JobCrash):
        reply = QuestionsReply(obstacle=reply.reason)

    at_unit = Finding("refine", "", "", path=spec.path, line=spec.unit(unit).signature.line, unit=unit)
    findings = [
        replace(at_unit, rule="unusable", message=f"{unit} of {name} is left out: {why}", severity="warning")
        for name, why in (*unusable, *reply.unusable)
    ]
    if reply.obstacle:
        message = f"no question on {unit} could be looked for: {reply.obstacle}"
        findings.append(replace(at_unit, rule="undecided", message=message))
    questions = [
        Question(
            unit,
            found.member,
            found.call,
            [Answer(each.text, each.sources, each.example) for each in found.answers],
            found.reason,
        )
        for found in reply.questions
        if not spec.is_unspecified(found.call)
    ]
    return ModuleQuestions(spec.name, questions, findings)


def _not_accepted(built: Candidate, problem: ProblemReport) -> Finding:
    if not problem.in_spec:
        message = f"the built code does not meet the spec as it is now: {problem.message}"
        problem = replace(
            problem, rule="not-accepted", message=message, help=f"run `specc build {built.spec.name}`"
        )
    return finding_of(built.spec, "refine", problem)
