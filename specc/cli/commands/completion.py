"""`specc completion`: shell completion scripts, generated from the argument parser."""

import argparse
import shlex
from collections.abc import Iterator, Mapping

from specc.cli.arguments import parser
from specc.cli.console import Console, Exit
from specc.project.settings import Settings

Commands = Mapping[str, argparse.ArgumentParser]

_BASH = """\
_specc() {{
    local word=${{COMP_WORDS[COMP_CWORD]}} before=${{COMP_WORDS[COMP_CWORD-1]}} words=
    # bash reads `--format=json` as three words.
    if [ "$word" = = ]; then
        word=
    elif [ "$before" = = ]; then
        before=${{COMP_WORDS[COMP_CWORD-2]}}
    fi
    if [ "$COMP_CWORD" = 1 ]; then
        words={first}
    else
        case "${{COMP_WORDS[1]}}|$before|$word" in
{cases}
        esac
    fi
    # shellcheck disable=SC2207
    COMPREPLY=($(compgen -W "$words" -- "$word"))
}}
complete -o default -F _specc specc
"""
_ZSH = """\
(( $+functions[compdef] )) || {{ autoload -U compinit && compinit }}
_specc() {{
    local before=$words[CURRENT-1]
    [[ $PREFIX = --*=* ]] && before=${{PREFIX%%=*}} && compset -P 1 '*='
    if (( CURRENT == 2 )); then
        compadd -- {first}
    else
        case "$words[2]|$before|$PREFIX" in
{cases}
            *) _files ;;
        esac
    fi
}}
compdef _specc specc
"""


def run(args: argparse.Namespace, settings: Settings, console: Console) -> Exit:
    top = parser()
    commands = next(each.choices for each in top._actions if isinstance(each.choices, dict))
    first = " ".join([*commands, *_flags(top)])
    if args.shell == "fish":
        script = "".join(_fish(commands, _flags(top)))
    elif args.shell == "zsh":
        cases = (f"            {when}) compadd -- {words} ;;" for when, words in _cases(commands))
        script = _ZSH.format(first=first, cases="\n".join(cases))
    else:
        cases = (f"            {when}) words='{words}' ;;" for when, words in _cases(commands))
        script = _BASH.format(first=shlex.quote(first), cases="\n".join(cases))
    print(script, end="")
    return Exit.OK


def _flags(command: argparse.ArgumentParser) -> list[str]:
    return [flag for action in command._actions for flag in action.option_strings if flag.startswith("--")]


def _cases(commands: Commands) -> Iterator[tuple[str, str]]:
    """Patterns for `COMMAND|WORD BEFORE|WORD`, each with its words.

    Anything else is completed as a path, which a spec's name may be.
    """
    for name, command in commands.items():
        yield f"'{name}|'*'|-'*", " ".join(_flags(command))
        for action in (each for each in command._actions if each.choices):
            after = action.option_strings[0] if action.option_strings else name
            yield f"'{name}|{after}|'*", " ".join(action.choices or ())


def _fish(commands: Commands, flags: list[str]) -> Iterator[str]:
    yield from (f"complete -c specc -n __fish_use_subcommand -l {flag[2:]}\n" for flag in flags)
    for name, command in commands.items():
        job = shlex.quote(command.description or "")
        yield f"complete -c specc -f -n __fish_use_subcommand -a {name} -d {job}\n"
        for action in command._actions:
            words = [f"-l {flag[2:]}" for flag in action.option_strings if flag.startswith("--")]
            if action.choices:
                words.append(f"{'-x' if words else '-f'} -a '{' '.join(action.choices)}'")
            elif words and action.nargs != 0:
                words.append("-r")
            if words:
                when = f"-n 'contains -- {name} (commandline -opc)[2]'"
                yield f"complete -c specc {when} {' '.join(words)} -d {shlex.quote(action.help or '')}\n"
