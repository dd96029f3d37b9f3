import shlex
from argparse import Namespace

from specc.cli.console import Console, Exit
from specc.draft.pipeline import DraftResult, draft_specs
from specc.project.settings import Settings


def run(args: Namespace, settings: Settings, console: Console) -> Exit:
    drafts = draft_specs(settings, args.request, args.name, args.package, console.progress)
    for each in drafts:
        status = "skeleton" if each.skeleton else "drafted"
        data = {"name": each.name, "path": each.path, "status": status, "verdict": each.verdict}
        title = f"{each.name}: {'a skeleton is' if each.skeleton else 'drafted'} in {each.path}"
        console.emit(each.findings, title=title, lines=[_next(each, args.request)], data=data, code=each.text)
    unfinished = any(each.skeleton or each.verdict not in (None, "accepted") for each in drafts)
    return Exit.FINDINGS if unfinished else Exit.OK


def _next(drafted: DraftResult, file: str) -> str:
    if drafted.skeleton:
        return f"complete it, and run `specc lint {drafted.name}`"
    if drafted.verdict is None:
        return f"review it, and run `specc build {drafted.name}`"
    step = "review it" if drafted.verdict == "accepted" else "fix the code or the spec"
    if drafted.left_out:
        step += f", complete {', '.join(drafted.left_out)}"
    adopt = shlex.join(["specc", "adopt", drafted.name, file])
    return f"the code is {drafted.verdict} under it: {step}, and run `{adopt}`"
