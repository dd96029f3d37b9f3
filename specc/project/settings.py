"""The settings. Flags override `SPECC_*` variables, which override `[tool.specc]` and the defaults."""

import re
import tomllib
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from specc.findings import Finding, SpeccError
from specc.project import setting_values as values

PYPROJECT = "pyproject.toml"
FOLDERS = ("specs", "out", "artifacts")
_PREFIX = "SPECC_"
_VARIABLE_SIMILARITY = 0.8  # stricter than other suggestions, since other scripts may use the prefix too
_DEFAULT_MINOR = 11
_OLDEST_MINOR = 7  # the oldest Python 3 that ruff and ty can target

T = TypeVar("T")


def _option(default: T, read: Callable[[object], T], metavar: str, help: str) -> T:
    return field(default=default, metadata={"type": read, "metavar": metavar, "help": help})


@dataclass(frozen=True)
class Settings:
    """Where the project is, and how to build it. Folders are relative to `root`, with forward slashes."""

    root: Path
    specs: str = _option("specs", values.folder, "DIR", "the folder of specs")
    out: str = _option("build", values.folder, "DIR", "the folder for built packages")
    artifacts: str = _option("build", values.folder, "DIR", "the folder for tests, docs and evidence")
    model: tuple[str, ...] = _option(
        ("local",), values.models, "MODEL", "the model that writes code; several are tried in order"
    )
    api_base: str | None = _option(None, values.url, "URL", "the address of the model's server")
    attempts: int = _option(4, values.positive, "N", "attempts per model for each function or class")
    strategy: str = _option("spec", values.strategy, "NAME", f"how to prompt: {', '.join(values.STRATEGIES)}")
    bank: bool = _option(False, values.boolean, "BOOL", "show the model similar solved functions")
    repairs: bool = _option(True, values.boolean, "BOOL", "try small edits before asking the model again")
    learn_rules: bool = _option(False, values.boolean, "BOOL", "add rules to specc.rules from corrected code")
    max_cost: float | None = _option(None, values.dollars, "USD", "the most that one run may spend")
    max_tokens: int | None = _option(None, values.non_negative, "N", "the most tokens that one run may use")
    jobs: int = _option(4, values.positive, "N", "how many modules to build at once")
    stdlib: tuple[str, ...] | None = _option(
        None, values.standard_modules, "MODULES", "the only standard modules that code may import"
    )
    inputs: int = _option(2000, values.positive, "N", "generated inputs for each function or class")
    paths: int = _option(40, values.positive, "N", "symbolic paths for each function or class")
    seed: int = _option(0, values.non_negative, "N", "the seed for generated inputs")
    min_strength: float = _option(
        0.0, values.share, "SHARE", "fail if a spec refuses a smaller share of wrong results, from 0 to 1"
    )
    python: str | None = _option(None, values.path, "PATH", "the environment or interpreter that runs code")
    sandbox_confine: bool = _option(True, values.boolean, "BOOL", "have the kernel confine candidate code")
    sandbox_fork: bool = _option(True, values.boolean, "BOOL", "start sandboxes by forking a warm process")
    target_python: str = f"3.{_DEFAULT_MINOR}"
    """The lowest version that the project's `requires-python` allows."""


class Option(NamedTuple):
    """One setting. A flag needs no `type` of its own: `load_settings` reads its text and reports errors."""

    name: str
    type: Callable[[object], object]
    metavar: str
    help: str

    @property
    def key(self) -> str:
        return self.name.replace("_", "-")

    @property
    def flag(self) -> str:
        return f"--{self.key}"

    @property
    def variable(self) -> str:
        return _PREFIX + self.name.upper()


OPTIONS = {f.name: Option(f.name, **f.metadata) for f in fields(Settings) if f.metadata}


def load_settings(cwd: Path, flags: Mapping[str, object], environ: Mapping[str, str]) -> Settings:
    """The settings of the project that holds `cwd`. Flags that are None, or are not options, are ignored."""
    return _resolve(*_find_project(cwd.resolve()), flags, environ)


def settings_at(root: Path, flags: Mapping[str, object], environ: Mapping[str, str]) -> Settings:
    """Like `load_settings`, for a project that starts at `root` whatever lies above it."""
    return _resolve(root.resolve(), read_pyproject(root), flags, environ)


def read_pyproject(root: Path) -> dict[str, Any]:
    """The project's pyproject.toml, which is empty if there is no such file."""
    return _read_toml(root / PYPROJECT) if (root / PYPROJECT).is_file() else {}


def nearest(word: str, choices: Iterable[str], cutoff: float = 0.6) -> str | None:
    """The choice that `word` is most likely a misspelling of."""
    from difflib import get_close_matches

    return next(iter(get_close_matches(word, list(choices), 1, cutoff)), None)


def suggestion(word: str, choices: Collection[str], plural: str) -> str:
    """The help for a word that is none of the choices."""
    match = nearest(word, choices)
    return f"did you mean `{match}`?" if match else f"the {plural} are {', '.join(choices)}"


def project_table(settings: Settings) -> dict[str, Any]:
    """`[project]` in the project's pyproject.toml, or nothing."""
    return _table(read_pyproject(settings.root), "project")


def _find_project(cwd: Path) -> tuple[Path, dict[str, Any]]:
    """The root and its parsed pyproject.toml.

    A pyproject.toml that has no `[tool.specc]` is not the root if a folder below it has its own `specs/`.
    """
    with_specs = None
    for folder in (cwd, *cwd.parents):
        if (folder / PYPROJECT).is_file():
            document = _read_toml(folder / PYPROJECT)
            if (
                not with_specs
                or "specc" in _table(document, "tool")
                or with_specs.is_relative_to(folder / "specs")
            ):
                return folder, document
            break
        if not with_specs and (folder / "specs").is_dir():
            with_specs = folder
    return with_specs or cwd, {}


def _read_toml(path: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(path.read_text("utf-8-sig"))
    except (OSError, ValueError, RecursionError) as error:
        raise SpeccError(Finding("settings", "bad-pyproject", f"cannot read {path}: {error}")) from error


def _table(document: dict[str, Any], *keys: str) -> dict[str, Any]:
    for depth, key in enumerate(keys, 1):
        document = document.get(key, {})
        if not isinstance(document, dict):
            message = f"`{'.'.join(keys[:depth])}` must be a table"
            raise SpeccError(Finding("settings", "bad-pyproject", message, path=PYPROJECT))
    return document


def _resolve(
    root: Path, document: dict[str, Any], flags: Mapping[str, object], environ: Mapping[str, str]
) -> Settings:
    table = _table(document, "tool", "specc")
    errors = [*_key_errors(table), *_misspelt_variables(environ)]
    chosen: dict[str, Any] = {}
    for option in OPTIONS.values():
        for source, path, value in (
            (f"`{option.key}` in [tool.specc]", PYPROJECT, table.get(option.key, table.get(option.name))),
            (option.variable, None, environ.get(option.variable) or None),
            (option.flag, None, flags.get(option.name)),
        ):
            try:
                if value is not None:
                    chosen[option.name] = option.type(value)
            except ValueError as expected:
                # An address may hold a password, and a key is easily pasted in its place.
                shown = "" if option.type is values.url else f", not {value!r}"
                message = f"{source} must be {expected}{shown}"
                errors.append(Finding("settings", "bad-value", message, path=path))
    if errors:
        raise SpeccError(*errors)
    return Settings(root, **chosen, target_python=_lowest_python(_table(document, "project")))


def _key_errors(table: Mapping[str, object]) -> Iterator[Finding]:
    keys = [option.key for option in OPTIONS.values()]
    for key in table:
        dashed = key.replace("_", "-")
        if dashed not in keys:
            help = suggestion(dashed, keys, "settings")
            message = f"[tool.specc] has no setting `{key}`"
            yield Finding("settings", "unknown-setting", message, path=PYPROJECT, help=help)
        elif key != dashed and dashed in table:
            message = f"[tool.specc] sets both `{key}` and `{dashed}`"
            yield Finding("settings", "duplicate-setting", message, path=PYPROJECT, help="keep one of them")


def _misspelt_variables(environ: Mapping[str, str]) -> Iterator[Finding]:
    for variable in sorted(name for name in environ if name.startswith(_PREFIX)):
        name = variable.removeprefix(_PREFIX).lower()
        if name not in OPTIONS and (match := nearest(name, OPTIONS, _VARIABLE_SIMILARITY)):
            help = f"did you mean {OPTIONS[match].variable}?"
            yield Finding("settings", "unknown-setting", f"{variable} is not a setting", help=help)


def _lowest_python(project: Mapping[str, object]) -> str:
    required = project.get("requires-python", "")
    if not isinstance(required, str):
        message = f'`requires-python` must be text such as ">=3.11", not {required!r}'
        raise SpeccError(Finding("settings", "bad-value", message, path=PYPROJECT))
    bounds = re.findall(r"(?:>=?|~=|==)\s*3\.(\d{1,3})", required)
    minor = max(_OLDEST_MINOR, *map(int, bounds)) if bounds else _DEFAULT_MINOR
    while re.search(rf"!=\s*3\.{minor}\.\*", required):
        minor += 1
    return f"3.{minor}"
