"""The project's file of rewrite rules, which people read, edit and commit."""

from collections.abc import Callable, Iterable, Mapping

from specc.findings import Finding, SpeccError
from specc.project import disk
from specc.project.settings import Settings
from specc.synth.repair.learning import learn_rule
from specc.synth.repair.rules import Rule
from specc.synth.task import SUPPLIED, UnitCode

PATH = "specc.rules"
_HEADER = """\
# Edits that specc tries on failed code before it asks a model again. Commit this file, and edit it freely.
# A capital letter stands for any expression, and `...` for the start of a function.
"""


def read(settings: Settings) -> list[Rule]:
    """The rules, sorted so that their order in the file does not matter. Raises `SpeccError`."""
    rules = set()
    faults = []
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
    """Append the rules that are new. A rule that has been commented out is not added again."""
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
    """Add rules for what a person has changed in a model's code."""
    edited = (name for name in adopted if adopted[name].origin == SUPPLIED and name in before)
    pairs = [(before[name].code, adopted[name].code) for name in edited if before[name].origin != SUPPLIED]
    if settings.repairs and settings.learn_rules:
        add(settings, filter(None, (learn_rule(old, new) for old, new in pairs)), tell)


def _text(settings: Settings) -> str:
    with disk.explained("read", PATH):
        return (disk.read(settings.root, PATH) or b"").decode("utf-8-sig").replace("\r\n", "\n")
