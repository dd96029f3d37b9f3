"""`specc refine --call`: records one answer that is given by flags."""

from argparse import Namespace
from dataclasses import replace

from specc.cli.console import Console, Exit
from specc.cli.refine.listing import addition_data, shell_word
from specc.findings import Finding, SpeccError
from specc.gate.gate import Gate
from specc.project.settings import Settings
from specc.project.specs import read_specs, select
from specc.review.answers.calls import parse_given, refuse
from specc.review.answers.recorder import NeedsCondition, Recorder
from specc.review.answers.spec_file import Recorded
from specc.spec.partial import units_named

_ANSWERS = ("returns", "raises", "invalid", "any")
_FOR_QUESTIONS = ("opinions", "against", "questions", "conditions")


def check_flags(args: Namespace) -> None:
    """Raises `SpeccError` for flags that make no sense together."""

    def given(name: str) -> bool:
        value = getattr(args, name)
        return value is not None and value is not False and value != []

    answer = next(filter(given, _ANSWERS), None)
    problem = None
    if answer and not given("call"):
        problem = f"`--{answer}` needs `--call`"
    elif given("call") and not answer:
        problem = "`--call` needs an answer: `--returns`, `--raises`, `--invalid` or `--any`"
    elif given("when") and answer != "raises":
        problem = "`--when` goes with `--raises`"
    elif given("requires") and answer != "invalid":
        problem = "`--requires` goes with `--invalid`"
    elif answer and (other := next(filter(given, _FOR_QUESTIONS), None)):
        problem = f"`--{other}` is for finding questions, and cannot go with `--call`"
    if problem:
        raise SpeccError(Finding("settings", "bad-flags", problem, help="see `specc refine --help`"))


def record_answer(args: Namespace, settings: Settings, console: Console) -> Exit:
    """It succeeds even if the built code is now wrong, since the answer was recorded."""
    with Gate(settings) as gate:
        gate.warm([], symbolic=False)
        recorder = Recorder(gate, _spec_of_call(settings, args), console.progress)
        try:
            if args.returns is not None:
                recorded = recorder.returns(args.call, args.returns)
            elif args.raises is not None:
                recorded = recorder.raises(args.call, args.raises, args.when)
            elif args.invalid:
                recorded = recorder.invalid(args.call, args.requires)
            else:
                recorded = recorder.unspecified(args.call)
        except NeedsCondition as needed:
            flag, what = ("--requires", "a precondition") if args.invalid else ("--when", "a condition")
            choices = " or ".join(f"{flag} {shell_word(each)}" for each in needed.proposals)
            message = f"this answer needs {what} on `{needed.owner}`"
            refuse("needs-condition", message, f"add {choices or f'{flag} CONDITION'}")
    _show(recorded, console)
    return Exit.OK


def _spec_of_call(settings: Settings, args: Namespace) -> str:
    """The selected spec. If there are several, the one whose units the call names."""
    specs, selected = read_specs(settings, args.names), select(settings, args.names).specs
    if len(selected) == 1:
        return selected[0]
    call, _ = parse_given(args.call, "the call")
    matches = [name for name in selected if units_named(specs[name], call)]
    if not matches:
        refuse("no-unit", "the call names no function or class of these specs", "check its spelling")
    if len(matches) > 1:
        refuse("not-one-spec", "the call fits several specs", f"name one of {', '.join(matches)}")
    return matches[0]


def _show(recorded: Recorded, console: Console) -> None:
    build = recorded.next_step
    findings = [
        replace(each, message=f"the built code is now wrong: {each.message}", severity="warning", help=build)
        for each in recorded.broken
    ]
    lines = [f"added to {each.owner} in {recorded.path}:\n{each.yaml}" for each in recorded.added]
    if recorded.needs_build and not findings:
        lines.append(f"{build} to bring the output up to date")
    data = {
        "name": recorded.name,
        "path": recorded.path,
        "added": list(map(addition_data, recorded.added)),
    }
    outcome = "the answer is recorded" if recorded.added else "the spec says that already"
    console.emit(findings, title=f"{recorded.name}: {outcome}", lines=lines, data=data)
