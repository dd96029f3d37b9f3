"""`specc adopt`."""

from argparse import Namespace

from specc.build.adopting import adopt
from specc.cli.built import exit_code, show
from specc.cli.console import Console, Exit
from specc.project.settings import Settings


def run(args: Namespace, settings: Settings, console: Console) -> Exit:
    built = adopt(settings, args.name, args.file, console.voice)
    show(built, console)
    return exit_code([built])
