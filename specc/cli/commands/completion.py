"""`specc completion`: scripts that are made from the parser, and so are never out of date."""

import argparse
import shlex
from collections.abc import Iterator, Mapping

from specc.cli.arguments import parser
from specc.cli.console import Console, Exit
from specc.project.settings import Settings

Commands = Mapping[str, argparse.ArgumentParser]

_BASH = """\
_specc() {{
    local word=${{COMP_WORDS[COMP_CWORD]}} words=
    if [ "$COMP_CWORD" = 1 ]; then
        words={commands}
    else
        case "${{COMP_WORDS[1]}} ${{COMP_WORDS[COMP_CWORD-1]}} $word" in
{cases}
        esac
    fi
    COMPREPLY=($(compgen -W "$words" -- "$word"))
}}
complete -o default -F _specc specc
"""
_ZSH = "autoload -U +X compinit bashcompinit\n(( $+functions[compdef] )) || compinit\nbashcompinit\n"


def run(args: argparse.Namespace, settings: Settings, console: Console) -> Exit:
    commands = next(each.choices for each in parser()._actions if isinstance(each.choices, dict))
    bash = _BASH.format(commands=shlex.quote(" ".join(commands)), cases="\n".join(_cases(commands)))
    print({"bash": bash, "zsh": _ZSH + bash, "fish": "".join(_fish(commands))}[args.shell], end="")
    return Exit.FINE


def _cases(commands: Commands) -> Iterator[str]:
    """Anything without a case is completed as a path, which a spec's name may be."""
    for name, command in commands.items():
        for action in (each for each in command._actions if each.choices):
            after = action.option_strings[0] if action.option_strings else name
            yield f"            '{name} {after} '*) words='{' '.join(action.choices or ())}' ;;"
        flags = " ".join(flag for action in command._actions for flag in action.option_strings)
        yield f"            '{name} '*' -'*) words='{flags}' ;;"


def _fish(commands: Commands) -> Iterator[str]:
    for name, command in commands.items():
        job = shlex.quote(command.description or "")
        yield f"complete -c specc -f -n __fish_use_subcommand -a {name} -d {job}\n"
        for action in command._actions:
            words = [f"-l {flag[2:]}" for flag in action.option_strings if flag.startswith("--")]
            if action.choices:
                words.append(f"-x -a '{' '.join(action.choices)}'")
            if words:
                when = f"-n '__fish_seen_subcommand_from {name}'"
                yield f"complete -c specc {when} {' '.join(words)} -d {shlex.quote(action.help or '')}\n"
