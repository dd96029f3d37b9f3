from argparse import Namespace

from specc.cli.console import Console, Exit
from specc.project.scaffold import init
from specc.project.settings import Settings


def run(args: Namespace, settings: Settings, console: Console) -> Exit:
    written, notes = init(settings.root)
    title = "Wrote these files. Next, run `specc build`." if written else "This is already a project."
    console.emit(notes, title=title, lines=written, data={"written": written})
    return Exit.OK
