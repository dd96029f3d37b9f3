import sys
from argparse import Namespace

from specc.cli.console import Console, Exit
from specc.cli.phrases import describe_usage
from specc.cli.refine.dialogue import Dialogue
from specc.cli.refine.flags import check_flags, record_answer
from specc.cli.refine.listing import show_questions
from specc.gate.gate import Gate
from specc.project.settings import Settings
from specc.review.questions.run import DEFAULT_QUESTIONS, QuestionOptions, find_questions
from specc.synth.model_client import ModelClient


def run(args: Namespace, settings: Settings, console: Console) -> Exit:
    check_flags(args)
    if args.call is not None:
        return record_answer(args, settings, console)
    worst = Exit.OK
    with ModelClient(settings, console.log) as client:
        options = QuestionOptions(args.against, args.opinions, client, args.questions or DEFAULT_QUESTIONS)
        modules = find_questions(settings, args.names, options, console.progress)
        if args.format is None and sys.stdin.isatty() and sys.stdout.isatty():
            with Gate(settings) as gate:
                worst = Dialogue(gate, console).run(modules)
        else:
            for module in modules:
                show_questions(module, settings, console)
                worst = max(worst, Exit.of(module.findings, bool(module.questions)))
        if client.budget.spent.requests:
            console.log(describe_usage(client.budget.spent))
    return worst
