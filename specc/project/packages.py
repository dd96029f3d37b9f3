"""The installed distributions that a module was checked with, and whether they are still the same.

An up-to-date `specc check` runs this, so the slow imports wait until a version seems to differ.
"""

import functools
import os
import re
import sys
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress

from specc.findings import Finding, SpeccError
from specc.project.settings import Settings

_Folders = tuple[str, ...]


def versions_for(settings: Settings, modules: Iterable[str]) -> dict[str, str]:
    """The version of each distribution that provides one of these dotted names."""
    tops = {name.partition(".")[0] for name in modules} - {"hypothesis"}  # It is among the `tools`.
    installed = _installed(_import_path(settings)) if tops else {}
    return {name: version for name, (version, provided) in installed.items() if provided & tops}


def version_changes(
    settings: Settings, name: str, spec_path: str, recorded: Mapping[str, str]
) -> Iterator[Finding]:
    """A warning for each distribution whose version differs. One that is not installed here gets none."""
    for package, then in recorded.items():
        folders = _import_path(settings)
        if _normalised(f"{package}-{then}.dist-info") in _metadata_folders(folders):
            continue
        now, _ = _installed(folders).get(package, (then, set()))
        if now != then:
            message = f"{name} was checked with {package} {then}, which has changed to {now}"
            help = f"run `specc build {name}` to check it again and record that"
            yield Finding(
                "status", "dependency-changed", message, path=spec_path, help=help, severity="warning"
            )


def _import_path(settings: Settings) -> _Folders:
    """Empty if the environment is absent, as it may be in a hook. Only running code needs one."""
    if settings.python is None:
        return tuple(sys.path)
    from specc.project.environment import interpreter_of

    try:
        return tuple(interpreter_of(settings).path)
    except SpeccError:
        return ()


@functools.cache
def _installed(folders: _Folders) -> dict[str, tuple[str, set[str]]]:
    """Each distribution's version and top-level modules, by its normalised name."""
    from importlib import metadata

    found: dict[str, tuple[str, set[str]]] = {}
    for each in metadata.distributions(path=list(folders)):
        fields = each.metadata
        if "Name" in fields and "Version" in fields:
            listing = f"{each.read_text('top_level.txt') or ''}\n{each.read_text('RECORD') or ''}"
            provided = set(re.findall(r"(?m)^\w+(?=[/.]|$)", listing))
            found.setdefault(_normalised(fields["Name"]), (fields["Version"], provided))
    return found


@functools.cache
def _metadata_folders(folders: _Folders) -> set[str]:
    """The name of each distribution's first `.dist-info` folder, which is the one that Python finds."""
    found: dict[str, str] = {}
    for folder in folders:
        with suppress(OSError):
            for entry in os.listdir(folder or "."):
                if entry.endswith(".dist-info"):
                    found.setdefault(_normalised(entry.partition("-")[0]), _normalised(entry))
    return set(found.values())


def _normalised(name: str) -> str:
    return re.sub(r"[-_.]+", "-", name).lower()
