from argparse import Namespace
from collections.abc import Iterator, Mapping
from contextlib import nullcontext
from dataclasses import asdict

from specc.cli.console import Console, Exit
from specc.cli.phrases import describe_usage
from specc.printable import counted
from specc.project.settings import Settings
from specc.review.audit.results import Audit, Gap, VariantStatus
from specc.review.audit.run import VariantSources, audit
from specc.synth.model_client import ModelClient

_STATUS_WORDS: Mapping[VariantStatus, str] = {
    "caught": "ruled out by the spec",
    "gap": "shown above",
    "covered": "like one that is shown",
    "same": "with no known difference",
    "rounding": "different only by rounding",
    "slow": "stopped as far too slow",
    "undecided": "undecided",
}


def run(args: Namespace, settings: Settings, console: Console) -> Exit:
    worst = Exit.OK
    with ModelClient(settings, console.log) if args.opinions else nullcontext() as client:
        sources = VariantSources(args.against, args.opinions or 0, client)
        for result in audit(settings, args.names, sources, console.progress):
            data = {
                "name": result.name,
                "status": result.status,
                "programs": {status: result.statuses.get(status, 0) for status in _STATUS_WORDS}
                | {"untried": result.untried},
                "gaps": [_gap_data(gap) for gap in result.gaps],
            }
            console.emit(result.findings, title=_title(result), lines=list(_lines(result)), data=data)
            worst = max(worst, Exit.of(result.findings))
        if client:
            spent = client.budget.spent
            console.emit([], title=describe_usage(spent), data={"summary": asdict(spent)})
    return worst


def _title(result: Audit) -> str:
    if result.status == "incomplete":
        state = "the audit is incomplete" if any(result.statuses.values()) else "not audited"
        return f"{result.name}: {state}"
    return f"{result.name}: {counted(len(result.gaps), 'gap') if result.gaps else 'no gap found'}"


def _lines(result: Audit) -> Iterator[str]:
    counts = [
        f"{result.statuses[status]:,} {words}"
        for status, words in _STATUS_WORDS.items()
        if result.statuses.get(status)
    ]
    if counts:
        yield f"{counted(sum(result.statuses.values()), 'other program')}: {', '.join(counts)}"
    elif not result.findings:
        yield "it has no code that could be changed, so no other program was tried"
    if result.untried:
        yield f"{counted(result.untried, 'more mutant')} not tried"


def _gap_data(gap: Gap) -> dict[str, object]:
    return {
        "unit": gap.unit,
        "kind": gap.variant.kind,
        "change": gap.variant.description,
        "line": gap.variant.line,
        "call": gap.difference.call,
        "built": gap.difference.old,
        "other": gap.difference.new,
        "example": gap.entry,
        "covers": gap.covers,
        "code": gap.variant.source,
    }
