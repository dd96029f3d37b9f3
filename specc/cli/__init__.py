"""The command line: arguments in, rendered findings out.

Each command is a module of `specc.cli.commands`, which is imported only when it runs.
"""

import gc
import os
import sys
import warnings
from collections.abc import Sequence
from importlib import import_module
from pathlib import Path

from specc.cli.arguments import parser
from specc.cli.console import Console, Exit
from specc.findings import SpeccError
from specc.project.settings import Settings, load_settings

_WITHOUT_PROJECT = ("init", "completion")
_OBJECTS_PER_COLLECTION = 50_000  # Imports make many objects and little garbage.


def program() -> int:
    """The `specc` program. It owns its process, so it can spare a short run most garbage collection."""
    gc.set_threshold(_OBJECTS_PER_COLLECTION)
    code = main()
    gc.freeze()
    return code


def main(argv: Sequence[str] | None = None) -> int:
    """Run one command, and return its exit code."""
    args = parser().parse_args(argv)
    try:
        # Python warns of a `"\d"` in a spec or a reply each time that it is parsed.
        with (
            Console(args.format or "text", args.hide_holdout) as console,
            warnings.catch_warnings(action="ignore"),
        ):
            try:
                here = Path.cwd()
                standalone = args.command in _WITHOUT_PROJECT
                settings = Settings(here) if standalone else load_settings(here, vars(args), os.environ)
                console.root = settings.root
                command = import_module(f"specc.cli.commands.{args.command}")
                return int(command.run(args, settings, console))
            except SpeccError as error:
                console.emit(error.findings)
                return Exit.FAILED
            except KeyboardInterrupt:
                console.log("interrupted")
                return Exit.INTERRUPTED
    except KeyboardInterrupt:  # a second one
        return Exit.INTERRUPTED
    except OSError as error:  # a closed pipe, a full disk under the results, a deleted working folder
        _abandon_output("" if isinstance(error, BrokenPipeError) else f"error: {error}\n")
        return Exit.FAILED


def _abandon_output(message: str) -> None:
    """Python would try again at exit to flush what could not be written, and change the exit code."""
    for stream, text in ((sys.stdout, ""), (sys.stderr, message)):
        try:
            print(text, end="", file=stream, flush=True)
        except OSError:
            os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
