"""The postconditions and laws that a model proposes: getting them, and showing them."""

from specc.cli.console import Console
from specc.draft.choosing import ChosenCondition
from specc.findings import Finding, SpeccError
from specc.models import OverBudget
from specc.project import evidence_files
from specc.project.settings import Settings
from specc.review.questions.conditions import ModuleProposals, propose_conditions
from specc.spec.additions import Addition
from specc.spec.model import Code, Law
from specc.synth.model_client import ModelClient


def may_be_weak(settings: Settings, name: str) -> bool:
    """False if the last build found every unit strong, so that there is nothing to ask a model for."""
    evidence = evidence_files.read_evidence(settings, name)
    return not evidence or any(not unit.strength or unit.strength.is_weak for unit in evidence.units.values())


def proposals_for(
    settings: Settings, name: str, client: ModelClient, console: Console
) -> tuple[ModuleProposals, list[Finding]]:
    """The findings say why there are none, if the model could not be asked."""
    try:
        return propose_conditions(settings, name, client, console.progress), []
    except OverBudget as error:
        help = "raise the limit, or pass `--no-conditions`"
        return ModuleProposals(name), [Finding("refine", "over-budget", str(error), help=help)]
    except SpeccError as error:
        return ModuleProposals(name), list(error.findings)


def addition_of(condition: ChosenCondition) -> Addition:
    proposal = condition.proposal
    if proposal.owner:
        return Addition(proposal.owner, proposal.key, Code(proposal.text))
    law = Law(Code(proposal.for_all), tuple(map(Code, proposal.given)), Code(proposal.text))
    return Addition("", "invariants", law)


def describe_kind(condition: ChosenCondition) -> str:
    """`a postcondition of clamp`."""
    proposal = condition.proposal
    if not proposal.owner:
        return "a law"
    return f"{'an invariant' if proposal.key == 'invariants' else 'a postcondition'} of {proposal.owner}"


def describe_gain(condition: ChosenCondition) -> str:
    change = f"from {condition.before.percent}% to {condition.after.percent}%"
    return f"raises the strength of {condition.unit} {change}"
