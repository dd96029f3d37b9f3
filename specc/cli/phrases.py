"""Phrases that several commands use."""

from dataclasses import asdict
from typing import TYPE_CHECKING

from specc.printable import counted, describe_inputs
from specc.project.evidence import Evidence, UnitRecord
from specc.usage import Usage

if TYPE_CHECKING:
    from specc.gate.results import Report, Result

_COUNTED = {"examples": "example", "holdout": "example", "symbolic": "path"}
_SMALL_SHARE = 0.1  # of the inputs of an average target. A class has a third, and is not worth naming.


def describe_checks(report: "Report") -> str:
    """`static passed, properties passed (2,000 inputs), ...`, without checks that had nothing to do."""
    phrases = []
    for result in report.by_check():
        noun = _COUNTED.get(result.check)
        if result.status != "skipped":
            count = f" ({counted(result.count, noun)})" if noun and result.count else ""
            if result.check == "properties" and result.count:
                count = f" ({_searched(result, report)})"
            phrases.append(f"{result.check} {result.status}{count}")
        elif any(each.target for each in report.results if each.check == result.check):
            phrases.append(f"{result.check} skipped ({result.reason})")
    return ", ".join(phrases)


def _searched(total: "Result", report: "Report") -> str:
    """The inputs of all the targets together. The sum must not hide a target that got few."""
    text = describe_inputs(total.count, total.reached, total.dropped, total.expensive)
    counts = {each.target: each.reached for each in report.results if each.reached is not None}
    mean = sum(counts.values()) / len(counts) if counts else 0
    few = [f"{count:,} for {target}" for target, count in counts.items() if count < _SMALL_SHARE * mean]
    return f"{text}; only {', '.join(few)}" if few else text


def checks_data(report: "Report | None") -> list[dict[str, object]]:
    if report is None:
        return []
    return [
        {"name": each.check, "result": each.status, "count": each.count, "reason": each.reason}
        | {"dropped": each.dropped, "expensive": each.expensive}
        | ({} if each.reached is None else {"reached": each.reached})
        for each in report.by_check()
    ]


def strength_data(report: "Report") -> dict[str, dict[str, object]]:
    """The same keys for each unit as `build` gives."""
    return {
        name: {"strength": asdict(strength) if strength else None, "wrong_result": wrong_result}
        for name, (strength, wrong_result) in report.strength.items()
    }


def describe_usage(spent: Usage) -> str:
    """`2 requests, 900 tokens in, 120 out, $0.0012`."""
    cost = "cost unknown"
    if spent.cost is not None:
        cost = f"${spent.cost:.4f}" if spent.cost else "no cost"
    tokens = f"{spent.tokens_in:,} tokens in, {spent.tokens_out:,} out"
    return f"{counted(spent.requests, 'request')}, {tokens}, {cost}"


def describe_author(unit: str, record: UnitRecord) -> str:
    """`clamp: written by local in 2 attempts`."""
    if record.origin == "supplied":
        return f"{unit}: supplied"
    repair = f", repaired ({record.repair})" if record.repair else ""
    return f"{unit}: written by {record.origin} in {counted(record.attempts, 'attempt')}{repair}"


def unchecked_laws(evidence: Evidence) -> list[str]:
    return [f"not checked, since it is only prose: {law}" for law in evidence.unchecked]
