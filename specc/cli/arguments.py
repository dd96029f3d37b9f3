"""Every command and flag."""

import argparse
from collections.abc import Iterable
from typing import Any, NoReturn

from specc.project.settings import FOLDERS, OPTIONS

FORMATS = ("text", "json", "github", "markdown")

_GATE = ("stdlib", "inputs", "paths", "seed", "python", "sandbox_confine", "sandbox_fork")
_MODEL = ("model", "api_base", "attempts", "strategy", "bank", "repairs", "max_cost", "max_tokens")
_JUDGING = (*_GATE, "min_strength")
_NAME = "a spec's name or path, or a package"


def parser() -> argparse.ArgumentParser:
    """The parser, whose `command` names a module of `specc.cli.commands`."""
    top = argparse.ArgumentParser(prog="specc", description="Compile YAML specs into checked Python.")
    top.add_argument("--version", action=_Version, nargs=0, help="show specc's version")
    commands = top.add_subparsers(dest="command", required=True, metavar="COMMAND")

    def command(name: str, job: str, *settings: Iterable[str]) -> argparse.ArgumentParser:
        added = commands.add_parser(name, help=job, description=f"{job[0].upper()}{job[1:]}.")
        added.add_argument("--format", choices=FORMATS, default="text", help="how to print the results")
        added.add_argument("--hide-holdout", action="store_true", help="quote no holdout example in findings")
        group = added.add_argument_group("settings")
        for option in (OPTIONS[each] for names in settings for each in names):
            action = "append" if option.name == "model" else "store"
            group.add_argument(option.flag, action=action, metavar=option.metavar, help=option.help)
        return added

    def switch(to: argparse._ActionsContainer, flag: str, help: str) -> None:
        to.add_argument(flag, action="store_true", help=help)

    def names(to: argparse.ArgumentParser) -> None:
        to.add_argument("names", nargs="*", metavar="NAME", help=f"{_NAME}; by default, every spec")

    init = command("init", "make this folder a project, with a first spec")
    switch(init, "--agents", "also write a skill and a section of AGENTS.md for coding agents")

    asking = ("model", "api_base", "max_cost", "max_tokens")
    draft = command("draft", "propose a spec from a sentence or from existing code", asking, ["specs"], _GATE)
    draft.add_argument("request", metavar="SENTENCE|FILE", help="what is wanted, in quotes, or a `.py` file")
    naming = draft.add_mutually_exclusive_group()
    naming.add_argument("--name", help="the spec's name; by default, the file's or the first function's")
    naming.add_argument("--package", metavar="NAME", help="split the sentence into the modules of a package")

    names(command("lint", "report every error in the specs", FOLDERS, _GATE))

    build = command(
        "build", "bring the built code up to date", _MODEL, ["learn_rules", "jobs"], FOLDERS, _JUDGING
    )
    names(build)
    again = build.add_mutually_exclusive_group()
    help = "check the built code again with no model, and rewrite its tests, docs and evidence"
    again.add_argument("--refresh", action="store_true", help=help)
    switch(again, "--force", "rewrite the named modules, even if their code is edited or supplied")
    switch(build, "--keep", "keep code that still passes, even if its description has changed")
    switch(build, "--dry-run", "show what would be built and why, with its prompts")
    build.add_argument(
        "--shard", type=_shard, metavar="I/N", help="split the modules into N groups and build group I"
    )

    check = command("check", "list stale, edited, missing and orphaned output", FOLDERS, _JUDGING)
    names(check)
    switch(check, "--full", "also run the gate again")
    help = "split the modules into N groups, as `build` does, and check group I"
    check.add_argument("--shard", type=_shard, metavar="I/N", help=help)

    verify = command("verify", "run the gate on Python files, writing nothing", FOLDERS, _JUDGING)
    verify.add_argument("spec", metavar="SPEC", help="a spec's name, or the path of any spec file")
    verify.add_argument("files", nargs="+", metavar="FILE", help="a module to check")
    verify.add_argument("--only", metavar="CHECK,...", help="run only these checks")

    trying = command(
        "try", "run one call under the contract, and show how each clause comes out", FOLDERS, _GATE
    )
    trying.add_argument("name", metavar="NAME", help="a spec's name, or the path of any spec file")
    trying.add_argument(
        "call", metavar="CALL", help="the call, after any imports and statements that it needs"
    )
    trying.add_argument(
        "file", nargs="?", metavar="FILE", help="the code to run; by default, the built module"
    )
    trying.add_argument("--file", dest="file_flag", metavar="FILE", help="the same as the argument FILE")

    adopt = command(
        "adopt",
        "check code from a person or an agent, and keep it if accepted",
        ["learn_rules"],
        FOLDERS,
        _JUDGING,
    )
    adopt.add_argument("name", metavar="NAME", help="a spec's name or path")
    adopt.add_argument("file", nargs="?", metavar="FILE", help="by default, the built module as it is now")

    audit = command("audit", "look for wrong code that the spec would still accept", _MODEL, FOLDERS, _GATE)
    names(audit)
    audit.add_argument("--against", metavar="FILE", help="compare with another implementation")
    audit.add_argument("--opinions", type=_positive, metavar="N", help="compare with N fresh model samples")

    refine = command("refine", "ask about the calls that a spec leaves open", _MODEL, FOLDERS, _GATE)
    names(refine)
    _refine_flags(refine)

    diff = command("diff", "show what changed in meaning and behaviour since a git ref", FOLDERS, _GATE)
    help = "the git ref, by default HEAD; `REF...` means the merge base of REF and HEAD"
    diff.add_argument("ref", nargs="?", default="HEAD", metavar="REF", help=help)
    switch(diff, "--fail-on-breaking", "exit with 1 if a change is breaking or could not be compared")
    switch(diff, "--fail-on-weaker", "exit with 1 if a spec asks less of its code than before")

    report = command("report", "write one HTML page of specs, code and evidence", FOLDERS)
    names(report)
    report.add_argument("--output", "-o", metavar="FILE", help="where to write it; `-` is standard output")

    vendor = command("vendor", "copy an up-to-date package to DEST/NAME", FOLDERS)
    vendor.add_argument("name", metavar="NAME", help=_NAME)
    vendor.add_argument("dest", metavar="DEST", help="the folder to copy it into")
    switch(vendor, "--package", "make it an installable project, with its tests and docs")
    switch(vendor, "--contracts", "add wrappers that check the conditions at run time")

    completion = command("completion", "print a script that completes specc's commands in a shell")
    completion.add_argument("shell", choices=("bash", "zsh", "fish"), help="the shell")
    return top


def _refine_flags(refine: argparse.ArgumentParser) -> None:
    refine.set_defaults(format=None)  # Any `--format` turns the dialogue off.
    help = "compare with N fresh implementations; by default 3 with a hosted or `command:` model, and else 0"
    refine.add_argument("--opinions", type=_count, metavar="N", help=help)
    help = "compare with the implementation in a file; can be repeated"
    refine.add_argument("--against", action="append", default=[], metavar="FILE", help=help)
    help = "ask at most N questions about each module; by default 5"
    refine.add_argument("--questions", type=_positive, metavar="N", help=help)
    help = "ask the model for postconditions and laws; by default with a hosted or `command:` model"
    refine.add_argument("--conditions", action=argparse.BooleanOptionalAction, help=help)

    group = refine.add_argument_group("recording one answer")
    group.add_argument("--call", metavar="PYTHON", help="the call, after any statements that lead up to it")
    answers = group.add_mutually_exclusive_group()
    answers.add_argument("--returns", metavar="VALUE", help="it returns this value, written in Python")
    answers.add_argument("--raises", metavar="EXCEPTION", help="it must raise this exception; see `--when`")
    answers.add_argument("--invalid", action="store_true", help="its input is not valid; see `--requires`")
    answers.add_argument("--any", action="store_true", help="any answer that meets the spec will do")
    group.add_argument("--when", metavar="CONDITION", help="with `--raises`: the condition for raising")
    group.add_argument("--requires", metavar="CONDITION", help="with `--invalid`: the precondition to add")


class _Version(argparse.Action):
    """Reads the version only when it is asked for, since that is slow."""

    def __call__(self, parser: argparse.ArgumentParser, *unused: Any) -> NoReturn:
        from importlib.metadata import version

        print(f"specc {version('specc')}")
        parser.exit()


def _positive(text: str) -> int:
    if not text.isdecimal() or int(text) == 0:
        raise argparse.ArgumentTypeError(f"expected a whole number from 1, not {text!r}")
    return int(text)


def _count(text: str) -> int:
    if not text.isdecimal():
        raise argparse.ArgumentTypeError(f"expected a whole number, not {text!r}")
    return int(text)


def _shard(text: str) -> tuple[int, int]:
    index, _, count = text.partition("/")
    if not (index.isdecimal() and count.isdecimal() and 1 <= int(index) <= int(count)):
        raise argparse.ArgumentTypeError(f"expected I/N with I from 1 to N, such as 2/3, not {text!r}")
    return int(index), int(count)
