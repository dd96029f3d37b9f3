"""The project's file of rewrite rules, which people read, edit and commit."""

from collections.abc import Callable, Iterable, Mapping

from specc.findings import Finding, SpeccError
from specc.project import disk
from specc.project.settings import Settings
from specc.synth.repair.learning import lesson
from specc.synth.repair.rules import Rule
from specc.synth.task import SUPPLIED, UnitCode

PATH = "specc.rules"
_HEADER = """\
# Edits that specc tries on failed code before it asks a model again. Commit this file, and edit it freely.
# A capital letter stands for any expression, and `...` for the start of a function.
"""


def read(settings: Settings) -> list[Rule]:
    """Sorted, so that the order in which they were learned or merged is nothing. Raises `SpeccError`."""
    rules, faults = set(), []
    for number, line in enumerate(_text(settings).split("\n"), 1):
        try:
            if line.strip() and not line.lstrip().startswith("#"):
                rules.add(Rule.read(line))
        except ValueError as error:
            help = "correct the line, or delete it"
            faults.append(Finding("settings", "bad-rule", str(error), path=PATH, line=number, help=help))
    if faults:
        raise SpeccError(*faults)
    return sorted(rules)


def add(settings: Settings, rules: Iterable[Rule], tell: Callable[[str], None]) -> None:
    """Append those that are new. One that has been commented out stays so."""
    lines = sorted({rule.text for rule in rules})
    try:
        text = _text(settings) if lines else ""
        known = {" ".join(line.strip("# \t").split()) for line in text.split("\n")}
        if new := [line for line in lines if " ".join(line.split()) not in known]:
            start = text.removesuffix("\n") if text.strip() else _HEADER
            disk.write_atomic(settings.root / PATH, "\n".join([start, *new, ""]))
            for line in new:
                tell(f"{PATH} has a new rule: {line}")
    except SpeccError as error:  # The code is accepted and written by now.
        tell(f"a new rule was not kept: {error}")


def learn(
    settings: Settings,
    before: Mapping[str, UnitCode],
    adopted: Mapping[str, UnitCode],
    tell: Callable[[str], None],
) -> None:
    """Keep what a person has changed in a model's code."""
    mended = (name for name, draft in adopted.items() if draft.origin == SUPPLIED and name in before)
    rules = (
        lesson(before[name].code, adopted[name].code) for name in mended if before[name].origin != SUPPLIED
    )
    add(settings, filter(None, rules) if settings.repairs else (), tell)


def _text(settings: Settings) -> str:
    with disk.explained("read", PATH):
        return (disk.read(settings.root, PATH) or b"").decode("utf-8-sig").replace("\r\n", "\n")
