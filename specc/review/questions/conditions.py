"""Asks a model for conditions that a weak spec lacks. One that the built code breaks becomes a question."""

import ast
import re
from collections.abc import Sequence
from dataclasses import dataclass

from specc.build.code_files import load_candidate
from specc.draft.choosing import Choice, ChosenCondition, choose_conditions
from specc.draft.model import CONDITION_KINDS, DraftUnit
from specc.draft.proposals import Proposal, proposal_of
from specc.draft.proposing import Proposer
from specc.emit.contract_text import helper_stubs, law_text
from specc.emit.markdown import block
from specc.gate.gate import Gate
from specc.gate.results import Candidate, Result
from specc.jobs.observe import ANSWER, AnswerReply, AnswerRequest
from specc.progress import Progress
from specc.project.settings import Settings
from specc.project.specs import read_specs
from specc.pycode.source import identifiers
from specc.review.questions.results import BUILT, Answer, Question
from specc.spec.model import Class, Spec, Unit
from specc.spec.partial import units_named
from specc.synth.model_client import ModelClient
from specc.synth.prompt import contract_text

ROUNDS = 2
"""How often the model is told of a wrong result that still passes."""


@dataclass(frozen=True)
class ModuleProposals:
    """The conditions for the author to approve, and the questions that others raised."""

    name: str
    conditions: Sequence[ChosenCondition] = ()
    questions: Sequence[Question] = ()


def propose_conditions(
    settings: Settings, name: str, client: ModelClient, progress: Progress
) -> ModuleProposals:
    """For each unit of a built module that meets its spec, if that is weak. The model sees no code.

    It changes nothing. Raises `OverBudget`, or `SpeccError` when a model cannot be reached.
    """
    if not client.models:
        return ModuleProposals(name)
    built = load_candidate(settings, read_specs(settings, [name]), name)
    topic = f"conditions-{name}"
    proposer = Proposer(client, topic, settings.seed, progress)
    conditions: list[ChosenCondition] = []
    questions: dict[str, Question] = {}
    with Gate(settings) as gate:
        for unit in built.spec.units:
            progress.status(f"{name}: looking for conditions on {unit.name}")
            choice = _choice(gate, built, unit, proposer)
            conditions += choice.chosen
            for proposal, result in choice.broken.items():
                question = _question(gate, built, unit.name, proposal, result)
                if question and not built.spec.is_unspecified(question.call):
                    questions.setdefault(question.call, question)
    client.budget.settle(topic)
    distinct = {each.proposal: each for each in conditions}  # A law may have been chosen for two units.
    return ModuleProposals(name, list(distinct.values()), list(questions.values()))


def _choice(gate: Gate, built: Candidate, unit: Unit, proposer: Proposer) -> Choice:
    draft_unit = _as_draft(unit)

    def ask(wrong_result: str) -> list[Proposal]:
        found = proposer.conditions(draft_unit, lambda small: _context(built.spec, unit, small), wrong_result)
        return [proposal_of(draft_unit, *each) for each in found if each[1].key in CONDITION_KINDS]

    return choose_conditions(gate, built, unit.name, (), ask, ROUNDS)


def _as_draft(unit: Unit) -> DraftUnit:
    if isinstance(unit, Class):
        return DraftUnit(unit.node, methods=[_as_draft(method) for method in unit.methods])
    return DraftUnit(unit.node, mutates=list(unit.mutates))


def _context(spec: Spec, unit: Unit, small: bool) -> str:
    """The spec without its holdout. A small model is not shown the other units."""
    contract = contract_text(unit)
    others = [] if small else [each.signature.text for each in spec.units if each is not unit]
    laws = [
        law_text(law)
        for law in spec.invariants
        if law.holds and unit.name in units_named(spec, law.holds.text)
    ]
    helpers = helper_stubs(spec, identifiers(contract))
    parts = [spec.types.text, *helpers, *others, contract, *laws]
    return "\n".join([spec.description, block("\n\n".join(filter(None, parts)), "")]).strip()


def _question(gate: Gate, built: Candidate, unit: str, proposal: Proposal, result: Result) -> Question | None:
    """None if the built code's answer cannot be shown."""
    call = result.findings[0].call or ""
    if not proposal.owner:
        note = f"the model proposed a law that the built code breaks here: {proposal}"
        *setup, claim = call.split("\n")
        denial = ast.unparse(ast.parse(f"not ({claim})"))
        answers = [
            Answer("False", [BUILT], "\n".join([*setup, denial])),
            Answer("True", ["a proposed law"], call),
        ]
        return Question(unit, unit, call, answers, "condition", note)
    request = AnswerRequest(unit, result.counterexample or "", re.findall(r"\bself\.(\w+)", proposal.text))
    reply = gate.jobs(built).run(ANSWER, request)
    if not isinstance(reply, AnswerReply):
        return None
    note = f"the model proposed a condition that the built code breaks here: {proposal}"
    return Question(
        unit, reply.member, reply.call, [Answer(reply.text, [BUILT], reply.example)], "condition", note
    )
