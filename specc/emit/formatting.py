"""Layout by ruff, the same in every project and folder."""

import subprocess
import sysconfig

from ruff import find_ruff_bin  # type: ignore[import-untyped]

from specc.findings import Finding, SpeccError

# Python 3.11 fills this table on first use with no lock, and a second thread then finds ruff by half of it.
sysconfig.get_config_vars()


def formatted(source: str, python: str = "3.11") -> str:
    """`source` as `ruff format` writes it for that version of Python. Raises `SyntaxError`."""
    return _ruff(["format"], source, python)


def ordered(source: str, python: str = "3.11") -> str:
    """`source` with its imports merged and sorted, and its `__all__` sorted."""
    return _ruff(["check", "--select=I001,RUF022", "--fix-only", "--config=src=[]"], source, python)


def _ruff(command: list[str], source: str, python: str) -> str:
    options = ["--isolated", "--no-cache", "--quiet", f"--target-version=py{python.replace('.', '')}"]
    # An empty environment, because RUFF_OUTPUT_FILE and its like would redirect the result.
    done = subprocess.run(
        [find_ruff_bin(), *command, *options, "-"], input=source.encode(), capture_output=True, env={}
    )
    if done.returncode < 0 or b"--target-version" in done.stderr:  # not the code's fault
        cause = f"it does not know Python {python}" if done.returncode > 0 else "it was killed"
        help = "upgrade ruff, or lower `requires-python`" if done.returncode > 0 else None
        raise SpeccError(Finding("build", "cannot-format", f"cannot run ruff: {cause}", help=help))
    if done.returncode:
        raise SyntaxError(f"ruff cannot format the code: {done.stderr.decode(errors='replace').strip()}")
    return done.stdout.decode()
