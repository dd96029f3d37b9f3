import sys
from argparse import Namespace
from dataclasses import replace

from specc.cli.console import Console, Exit
from specc.cli.phrases import describe_usage
from specc.cli.refine.dialogue import Dialogue
from specc.cli.refine.flags import check_flags, record_answer
from specc.cli.refine.listing import show_questions
from specc.cli.refine.proposals import may_be_weak, proposals_for
from specc.cli.refine.weak_units import closing_advice
from specc.findings import Finding, SpeccError, errors_in
from specc.gate.gate import Gate
from specc.project.settings import Settings
from specc.review.questions.conditions import ModuleProposals
from specc.review.questions.results import ModuleQuestions
from specc.review.questions.run import DEFAULT_QUESTIONS, QuestionOptions, find_questions
from specc.synth.model_client import ModelClient


def run(args: Namespace, settings: Settings, console: Console) -> Exit:
    check_flags(args)
    if args.call is not None:
        return record_answer(args, settings, console)
    with ModelClient(settings, console.log) as client:
        if args.conditions and not client.models:
            message = "`--conditions` needs a model, and the model is `none`"
            raise SpeccError(Finding("settings", "no-model", message, help="name one with `--model`"))
        limit = args.questions or DEFAULT_QUESTIONS
        options = QuestionOptions(args.against, args.opinions, client, limit)
        modules = find_questions(settings, args.names, options, console.progress)
        if args.format is None and sys.stdin.isatty() and sys.stdout.isatty():
            with Gate(settings) as gate:
                worst = Dialogue(gate, console, client, args.conditions, limit).run(modules)
        else:
            # A script does not expect to wait for a local model, or to download one.
            is_wanted = args.conditions
            if is_wanted is None:
                is_wanted = any(not model.small for model in client.models)
            exits = (
                _print(each, client if is_wanted else None, limit, settings, console) for each in modules
            )
            worst = max(exits, default=Exit.OK)
        if client.budget.spent.requests:
            console.log(describe_usage(client.budget.spent))
    return worst


def _print(
    module: ModuleQuestions, client: ModelClient | None, limit: int, settings: Settings, console: Console
) -> Exit:
    """With a `client`, its model proposes conditions too."""
    proposals = ModuleProposals(module.name)
    if client and not errors_in(module.findings) and may_be_weak(settings, module.name):
        proposals, findings = proposals_for(settings, module.name, client, console)
        asked = {question.call for question in module.questions}
        questions = [*module.questions, *(each for each in proposals.questions if each.call not in asked)]
        module = replace(module, questions=questions[:limit], findings=[*module.findings, *findings])
    advice = []
    if not (module.questions or proposals.conditions or errors_in(module.findings)):
        advice = closing_advice(settings, module.name, model_was_asked=client is not None)
    show_questions(module, proposals.conditions, advice, settings, console)
    return Exit.of(module.findings, bool(module.questions))
