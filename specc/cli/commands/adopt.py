from argparse import Namespace

from specc.build.adopting import adopt
from specc.cli.console import Console, Exit
from specc.cli.module_result import exit_code, show
from specc.project.settings import Settings


def run(args: Namespace, settings: Settings, console: Console) -> Exit:
    result = adopt(settings, args.name, args.file, console.progress)
    show(result, console)
    return exit_code([result])
