from argparse import Namespace
from dataclasses import asdict

from specc.cli.console import Console, Exit
from specc.findings import Finding, SpeccError
from specc.jobs.trying import TriedCall, TriedClause
from specc.project.settings import Settings
from specc.review.trying import try_call

_TITLES = {
    "holds": "the contract holds",
    "broken": "the contract is broken",
    "outside-preconditions": "the call is outside the preconditions",
}


def run(args: Namespace, settings: Settings, console: Console) -> Exit:
    if args.file and args.file_flag:
        message = "the file is given twice"
        raise SpeccError(Finding("settings", "two-files", message, help="use either FILE or `--file`"))
    tried = try_call(settings, args.name, args.call, args.file or args.file_flag, console.progress)
    call = tried.call
    clauses = call.clauses if call else ()
    data = {
        "name": tried.name,
        "file": tried.path,
        "verdict": tried.verdict,
        "unit": call and call.unit,
        "call": call and call.text,
        "result": call and call.result,
        "raised": call and call.raised,
        "clauses": [asdict(clause) for clause in clauses],
    }
    lines = [_describe_call(call), *map(_describe_clause, clauses)] if call else []
    console.emit(tried.findings, title=f"{tried.path}: {_TITLES[tried.verdict]}", lines=lines, data=data)
    return Exit.OK if tried.verdict == "holds" else Exit.FINDINGS


def _describe_call(call: TriedCall) -> str:
    if call.raised is not None:
        return f"{call.text} raised {call.raised}"
    return f"{call.text} gave no result" if call.result is None else f"{call.text} returned {call.result}"


def _describe_clause(clause: TriedClause) -> str:
    detail = f" ({clause.detail})" if clause.detail else ""
    return f"{clause.outcome.replace('-', ' ')}: {clause.kind} {clause.text}{detail}"
