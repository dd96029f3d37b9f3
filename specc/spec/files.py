"""Finding the spec files of a project, and refusing those whose names cannot be modules.

An up-to-date `specc check` runs this, so it imports nothing heavy.
"""

import keyword
import os
import re
import sys
import unicodedata
from collections.abc import Iterator
from pathlib import Path

from specc.findings import Finding
from specc.spec.report import in_order

_SUFFIXES = (".yaml", ".yml")
_RESERVED = ("tests", "docs", "evidence")
_REMOVED = """aifc asynchat asyncore audioop cgi cgitb chunk crypt distutils imghdr imp lib2to3 mailcap msilib
    nis nntplib ossaudiodev pipes smtpd sndhdr spwd sunau telnetlib uu xdrlib"""
_STANDARD = sys.stdlib_module_names.union(_REMOVED.split())
"""With the modules that 3.12 and 3.13 dropped, so that a name is good on every Python or on none."""

Parts = tuple[str, ...]


def find_specs(root: Path, specs: str) -> tuple[dict[str, str], list[Finding]]:
    """Each spec's name with its path in the project, sorted, and a finding for each file that is refused."""
    prefix = "" if specs == "." else f"{specs}/"
    findings: list[Finding] = []

    def refuse(parts: Parts, rule: str, message: str, help: str) -> None:
        path = (prefix + "/".join(parts)).removesuffix("/")
        findings.append(Finding("spec", rule, message, path=path, line=1, column=1, help=help))

    unreadable: list[tuple[Parts, OSError]] = []
    files = sorted(_walk(os.path.join(root, specs), unreadable))
    for parts, error in unreadable:
        refuse(parts, "cannot-read", f"cannot list this folder: {error.strerror}", "make it readable")

    modules = {file: (*file[:-1], file[-1].rpartition(".")[0]) for file in files}
    packages = {file[:depth] for file in files for depth in range(1, len(file))}
    taken = {_folded(name) for name in (*modules.values(), *packages)}
    spellings: dict[str, Parts] = {}
    paths: dict[str, str] = {}
    for file, module in modules.items():
        suffix = file[-1][len(module[-1]) :]
        if fault := _name_fault(module) or _clash(module, packages, paths, spellings):
            rule, message, depth = fault
            better = "/".join(_free_name(module, depth, taken))
            refuse(file, rule, message, f"rename it to {prefix}{better}{suffix.lower()}")
        elif suffix not in _SUFFIXES:
            help = f"rename it to {prefix}{'/'.join(module)}{suffix.lower()}"
            refuse(file, "bad-file-name", f"`{suffix}` must be in lower case", help)
        else:
            paths[".".join(module)] = prefix + "/".join(file)
    return dict(sorted(paths.items())), in_order(findings)


def _walk(top: str, unreadable: list[tuple[Parts, OSError]]) -> Iterator[Parts]:
    """The YAML files below `top` that are not hidden. A link is followed unless it leads back."""
    folders: list[tuple[Parts, tuple[str, ...]]] = [((), (os.path.realpath(top),))]
    while folders and os.path.isdir(top):
        parts, above = folders.pop()
        try:
            with os.scandir(above[-1]) as listing:
                entries = [entry for entry in listing if not entry.name.startswith(".")]
        except OSError as error:
            unreadable.append((parts, error))
            continue
        for entry in entries:
            if os.path.isdir(entry) if entry.is_symlink() else entry.is_dir():
                real = os.path.realpath(entry)
                if not any(os.path.join(each, "").startswith(os.path.join(real, "")) for each in above):
                    folders.append(((*parts, entry.name), (*above, real)))
            elif entry.name.lower().endswith(_SUFFIXES):
                yield (*parts, entry.name)


def _name_fault(module: Parts) -> tuple[str, str, int] | None:
    """A rule, a message and the index of the part at fault."""
    for depth, part in enumerate(module):
        if fault := _part_fault(part, depth):
            return *fault, depth
    return None


def _part_fault(part: str, depth: int) -> tuple[str, str] | None:
    if not (part.isidentifier() and unicodedata.is_normalized("NFKC", part)):
        return "bad-file-name", f"Python cannot import a module named {part!r}"
    if keyword.iskeyword(part) or part.startswith("__"):
        return "bad-file-name", f"Python keeps the name `{part}` for itself"
    if depth == 0 and part in _STANDARD:
        return "shadows-stdlib", f"`{part}` would clash with the standard module of that name"
    if depth == 0 and part.lower() in _RESERVED:
        return "reserved-name", f"`{part.lower()}` is a folder that specc writes beside the modules"
    return None


def _clash(
    module: Parts, packages: set[Parts], paths: dict[str, str], spellings: dict[str, Parts]
) -> tuple[str, str, int] | None:
    name, last = ".".join(module), len(module) - 1
    if module in packages:
        return "name-clash", f"`{name}` is both a module and a package", last
    if name in paths:
        return "name-clash", f"`{name}` already has a spec, {paths[name]}", last
    for depth in range(len(module)):
        own = module[: depth + 1]
        if (other := spellings.setdefault(_folded(own), own)) != own:
            message = (
                f"`{'.'.join(own)}` and `{'.'.join(other)}` differ only by case, which some systems ignore"
            )
            return "name-clash", message, depth
    return None


def _free_name(module: Parts, at_fault: int, taken: set[str]) -> Parts:
    """A name close to `module` that would work."""
    better: Parts = ()
    for depth, part in enumerate(module):
        if _part_fault(part, depth):
            letters = "".join(
                c if f"_{c}".isidentifier() else "_" for c in unicodedata.normalize("NFKC", part)
            )
            part = re.sub("_+", "_", letters).strip("_") or "module"
        while _part_fault(part, depth) or (depth == at_fault and _folded((*better, part)) in taken):
            part = f"my_{part}"
        better = (*better, part)
    return better


def _folded(parts: Parts) -> str:
    return "/".join(parts).casefold()
