from argparse import Namespace
from pathlib import Path

from specc.cli.console import Console, Exit
from specc.printable import counted
from specc.project.settings import Settings
from specc.vendor.copying import vendor


def run(args: Namespace, settings: Settings, console: Console) -> Exit:
    done = vendor(
        settings, args.name, Path(args.dest), console.log, package=args.package, contracts=args.contracts
    )
    copied = f"Vendored {counted(len(done.modules), 'module')} in {done.folder}"
    lines = [*(f"wrote {path}" for path in done.written), *(f"removed {path}" for path in done.removed)]
    data = {key: list(getattr(done, key)) for key in ("modules", "written", "removed")}
    console.emit(
        done.findings,
        title="Nothing was copied" if done.refused else copied,
        lines=lines,
        data={"folder": str(done.folder), **data},
    )
    return Exit.FINDINGS if done.refused else Exit.OK
