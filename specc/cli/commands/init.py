from argparse import Namespace

from specc.cli.console import Console, Exit
from specc.project.scaffold import SKILL_PATHS, init
from specc.project.settings import Settings


def run(args: Namespace, settings: Settings, console: Console) -> Exit:
    written, notes = init(settings.root, for_agents=args.agents)
    if not written:
        title = "This is already a project."
    elif any(path.endswith(".yaml") for path in written):
        title = "Wrote these files. Next, run `specc build`."
    else:
        title = "Wrote these files."
    console.emit(notes, title=title, lines=written, data={"written": written})
    if not (settings.root / SKILL_PATHS[0]).exists():
        console.log(
            "If a coding agent works here, `specc init --agents` writes a skill that teaches it specc."
        )
    return Exit.OK
