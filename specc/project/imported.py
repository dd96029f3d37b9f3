"""The project's own code that a module needs, found by following its imports. Nothing is run."""

import ast
import functools
import sys
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from importlib.machinery import PathFinder
from importlib.util import decode_source
from typing import NamedTuple

from specc.findings import Finding, raise_errors
from specc.project import layout
from specc.project.environment import how_to_install, interpreter_of
from specc.project.modules import SOURCE_ROOTS, ProjectModules, with_packages
from specc.project.settings import Settings
from specc.pycode.imports import absolute, imports_of
from specc.pycode.nodes import last_name
from specc.pycode.parsing import parse
from specc.pycode.scopes import defined_names
from specc.pycode.source import identifiers
from specc.spec.model import Spec
from specc.spec.name_checks import missing_dependencies
from specc.spec.names import exports
from specc.spec.reader import read_spec

_IMPORT_FUNCTIONS = ("import_module", "__import__")
_ANY_MODULE = "*"
"""Stands for a module whose name is computed when the code runs."""
_STUB = """
class {name}(Exception):
    def __new__(cls, *args, **kwargs):
        raise ImportError({message!r})
"""
"""It can stand for a function, a class or an exception until it is called."""


@dataclass(frozen=True)
class SourceFile:
    """One module of the project. A namespace package has an empty `path`."""

    path: str
    text: str
    is_package: bool


@dataclass(frozen=True)
class ImportedCode:
    """What a module and its spec import, directly or through the project's own modules."""

    files: dict[str, SourceFile] = field(default_factory=dict)
    """The project's modules, by name."""
    packages: set[str] = field(default_factory=set)
    """The dotted names that come from neither the project nor the standard library."""
    certain: set[str] = field(default_factory=set)
    """Those of `packages` that the spec or the project's modules always import."""
    digests: dict[str, str] = field(default_factory=dict)
    """For evidence: the digest of each of `files`, but for the module itself and the specs that it uses."""
    roots: set[str] = field(default_factory=set)
    """The folders from which `files` are imported."""
    built: set[str] = field(default_factory=set)
    """The specs whose modules are among `files`."""


class _Wanted(NamedTuple):
    name: str
    is_certain: bool
    is_from_spec: bool = False


def imported_code(modules: ProjectModules, program: Mapping[str, tuple[Spec, str]]) -> ImportedCode:
    """`program` has the spec and the code of a module and of all that it uses, by name.

    If the project's code imports one of those modules, it gets that code, and not the file on the disk.
    """
    given = {layout.module_path(modules.settings, name): code for name, (_, code) in program.items()}
    on_disk, specs = modules, modules.specs
    modules = modules.once_built.with_files(given)
    pending = [each for spec, code in program.values() for each in _wanted_by(spec, code)]
    found = ImportedCode()
    seen = set()
    while pending:
        wanted = pending.pop()
        if wanted in seen:
            continue
        seen.add(wanted)
        if not _is_own(modules, wanted):
            if wanted.name.partition(".")[0] not in sys.stdlib_module_names:
                found.packages.add(wanted.name)
                if wanted.is_certain:
                    found.certain.add(wanted.name)
            continue
        for name in with_packages(wanted.name):
            if file := source_file(modules, name):
                found.files[name] = file
                for each in _wanted_by_file(modules, name, file):
                    pending.append(_Wanted(each.name, each.is_certain and wanted.is_certain))
            elif _may_become_module(name, found.files):
                found.digests[name] = ""
    for name, file in found.files.items():
        if file.path not in given:
            found.digests[name] = on_disk.digest(name)
        if file.path:
            found.roots.add(modules.root_of(file.path))
        if file.path in specs:
            found.built.add(specs[file.path][0])
            found.files[name] = _with_stubs(modules, file, *specs[file.path])
    return found


def missing_modules(modules: ProjectModules, spec: Spec) -> list[Finding]:
    """An error for each package that a spec imports and that is neither in the project nor installed."""
    own = imported_code(modules, {spec.name: (spec, "")}).files

    def advice(name: str) -> str | None:
        if name in own or name == "hypothesis" or interpreter_of(modules.settings).can_import(name):
            return None
        return how_to_install(modules.settings, name)

    return missing_dependencies(spec, advice)


def doubled_classes(modules: ProjectModules, spec: Spec, specs: Mapping[str, Spec]) -> Iterator[Finding]:
    """A warning for each used spec with classes whose module the project's own code imports too."""
    built = imported_code(modules, {spec.name: (spec, "")}).built
    for use in spec.uses:
        other = specs[use.text]
        has_classes = other.classes or any(
            isinstance(each, ast.ClassDef) for each in parse(other.types.text).body
        )
        if use.text in built and has_classes:
            message = (
                f"{use.text} is in `uses`, and the project's own code imports it too, so the checks see two "
                "copies of its classes"
            )
            help = "if its objects pass between the two, import it under `types` and take it out of `uses`"
            yield Finding(
                "spec",
                "doubled-classes",
                message,
                path=spec.path,
                line=use.line,
                help=help,
                severity="warning",
            )


def require_modules(settings: Settings, specs: Iterable[Spec]) -> None:
    """Raise `SpeccError` if any of the specs has `missing_modules`."""
    modules = ProjectModules(settings)
    raise_errors([finding for spec in specs for finding in missing_modules(modules, spec)])


def _is_own(modules: ProjectModules, wanted: _Wanted) -> bool:
    """Whether importing a dotted name starts in the project.

    A folder that merely has the name of an installed package, and holds no such module, does not count. Nor
    does the output of a spec that is named after the library which it imports.
    """
    locations = [modules.locate(each) for each in with_packages(wanted.name)]
    paths = [location.path for location in locations if location and location.path]
    if paths and (modules.root_of(paths[0]) in SOURCE_ROOTS or not wanted.is_from_spec):
        return True
    if not paths and locations[-1] is None:
        return False
    installed = PathFinder.find_spec(wanted.name.partition(".")[0], interpreter_of(modules.settings).path)
    return installed is None or installed.origin is None


def source_file(modules: ProjectModules, name: str) -> SourceFile | None:
    """The project's module of that name. Text that cannot be decoded fails when it is imported."""
    location = modules.locate(name)
    if location is None:
        return None
    data = modules.read(location.path) if location.path else b""
    if data is None:
        return None
    try:
        text = decode_source(data)
    except (SyntaxError, LookupError, UnicodeError) as error:
        text = f"raise SyntaxError({f'{location.path} is not Python text: {error}'!r})"
    return SourceFile(location.path or "", text, is_package=bool(location.folders))


def importer_name(name: str, file: SourceFile) -> str:
    """The name against which a file's relative imports are resolved."""
    return f"{name}.__init__" if file.is_package else name


def _may_become_module(name: str, files: Mapping[str, SourceFile]) -> bool:
    """Whether a name that is imported from a package is not defined there, as with optional settings."""
    package, _, last = name.rpartition(".")
    return package in files and files[package].is_package and last not in identifiers(files[package].text)


def _with_stubs(modules: ProjectModules, file: SourceFile, name: str, spec_path: str) -> SourceFile:
    """A built module, with a stub for each name that it lacks so far.

    A package's `__init__.py` often imports them all, and none could be built if that had to work first.
    """
    spec = _parsed_spec(modules.read(spec_path) or b"", name, spec_path)
    try:
        missing = [each for each in exports(spec) if each not in defined_names(file.text)] if spec else []
    except SyntaxError:  # It is reported when the text is checked or imported.
        return file
    stubs = (_STUB.format(name=each, message=f"{name}.{each} has not been built") for each in missing)
    return replace(file, text=file.text + "".join(stubs))


@functools.lru_cache(maxsize=256)
def _parsed_spec(data: bytes, name: str, path: str) -> Spec | None:
    return read_spec(data, name, path).spec


def _wanted_by(spec: Spec, code: str) -> Iterator[_Wanted]:
    """Relative imports are left out: in a spec's code they name other specs."""
    yield from (_Wanted(each.text, True, is_from_spec=True) for each in spec.dependencies)
    for text in (code, *(clause.text for clause in spec.clauses().values())):
        for each in _imports_in(text):
            if not each.name.startswith((".", _ANY_MODULE)):
                yield _Wanted(each.name, each.is_certain and text is not code, is_from_spec=True)


def _wanted_by_file(modules: ProjectModules, name: str, file: SourceFile) -> Iterator[_Wanted]:
    for each in _imports_in(file.text):
        if each.name == _ANY_MODULE:
            yield from (_Wanted(other, False) for other in modules.names_below(name.partition(".")[0]))
        elif target := absolute(each.name, importer_name(name, file)):
            yield _Wanted(target, each.is_certain)


@functools.lru_cache(maxsize=4096)
def _imports_in(text: str) -> tuple[_Wanted, ...]:
    """For `from a import b` this gives `a.b`, since `b` may be a module."""
    try:
        body = parse(text).body if "import" in text else []
    except SyntaxError:  # It is reported when the text is checked or imported.
        return ()
    found = []
    for statement in body:
        match statement:
            case ast.If(ast.Compare(ast.Name("__name__"), [ast.Eq()], [ast.Constant("__main__")])):
                statement = ast.If(statement.test, [], statement.orelse)
        for node in ast.walk(statement):
            for each in imports_of(node):
                name = each.origin if each.module else each.name
                found.append(_Wanted(name.removesuffix("*").removesuffix(".") or ".", node is statement))
            if isinstance(node, ast.Call) and last_name(node) in _IMPORT_FUNCTIONS:
                found.append(_Wanted(_name_given_to(node), False))
    return tuple(found)


def _name_given_to(call: ast.Call) -> str:
    match call.args:
        case [ast.Constant(value=str(name)), *_] if name and not name.startswith("."):
            return name
    return _ANY_MODULE
