"""`specc init`: the files that a project starts with."""

import json
import os
import re
from importlib.resources import files
from pathlib import Path

from specc.findings import Finding
from specc.project import disk, gitfiles, layout
from specc.project.environment import OLDEST_MINOR
from specc.project.evidence import digest
from specc.project.existing_package import find_package, is_distribution, layout_lines
from specc.project.install_source import install_source
from specc.project.settings import PYPROJECT, Settings, load_settings, read_pyproject, settings_at
from specc.spec.files import find_specs

SKILL_PATHS = (".agents/skills/specc/SKILL.md", ".claude/skills/specc/SKILL.md")
_AGENTS = "AGENTS.md"
_SOURCE_VARIABLE = "INSTALL_SPECC_FROM"
_SCHEMA = "specc.schema.json"
_NOXFILE = "noxfile.py"
_SESSION_PREFIX = "specc_"  # for sessions that join those of an existing noxfile


def init(folder: Path, *, for_agents: bool = False) -> tuple[list[str], list[Finding]]:
    """Make `folder` a project. Returns the paths written, relative to it, and notes on what is left to do.

    No file is replaced. Git's files and pyproject.toml gain the lines that they lack.
    """
    project = _Scaffold(settings_at(folder, {}, os.environ))
    project.choose_layout()
    project.add_specs()
    project.add_root()
    project.add_automation()
    project.add_git_settings()
    if for_agents:
        project.add_agent_instructions()
    return project.written, project.notes


class _Scaffold:
    def __init__(self, settings: Settings) -> None:
        self.written: list[str] = []
        self.notes: list[Finding] = []
        self._settings = settings
        self._root = settings.root
        self._first_spec = "demo/clamp.yaml"

    def choose_layout(self) -> None:
        """Put built modules inside the project's package, unless the project has a layout of its own."""
        settings = self._settings
        has_specs = any(find_specs(self._root, settings.specs))
        has_table = "specc" in read_pyproject(self._root).get("tool", {})
        has_folders = (settings.out, settings.artifacts) != (Settings.out, Settings.artifacts)
        package = None if has_specs or has_table or has_folders else find_package(self._root)
        if package is None:
            return
        self._append(PYPROJECT, layout_lines(self._root, package))
        self._settings = settings_at(self._root, {}, os.environ)
        self._first_spec = f"{package.name}/{self._first_spec}"
        module = layout.module_path(self._settings, f"{package.name}.NAME")
        spec = f"{settings.specs}/{package.name}/NAME.yaml"
        message = f"built modules go inside your package: {spec} becomes {module}"
        self._note("layout", message, PYPROJECT, "to keep them elsewhere, change `out` under [tool.specc]")

    def add_specs(self) -> None:
        specs = Path(self._settings.specs)
        if not any(find_specs(self._root, self._settings.specs)):
            schema = "../" * self._first_spec.count("/") + _SCHEMA
            self._create((specs / self._first_spec).as_posix(), _render("clamp.yaml", SCHEMA=schema))
        path = (specs / _SCHEMA).as_posix()
        text = files("specc.spec").joinpath("schema.json").read_text("utf-8")
        if not self._create(path, text) and disk.digest_of(self._root, path) != digest(text):
            help = "delete it and run `specc init` again"
            self._note("kept", f"{path} was kept, but is not this specc's schema", path, help)

    def add_root(self) -> None:
        """Mark this folder as a project's root if it would otherwise belong to a project above it."""
        if load_settings(self._root, {}, {}).root != self._root:
            self._create(PYPROJECT, "[tool.specc]\n")

    def add_automation(self) -> None:
        source = install_source() or ""
        before = len(self.written)
        self._add_noxfile(source)
        self._add_workflow(source)
        where = " and ".join(self.written[before:])
        help = f"put specc's git URL in {where}, or set {_SOURCE_VARIABLE} for nox and as a secret on GitHub"
        if where and not source:
            self._note("unknown-source", "it is not known where this specc was installed from", None, help)
        elif where and re.match(r"(\w+\+)?file:", source):
            message = f"specc is installed from {source}, which only this machine has"
            self._note("local-source", message, None, help)

    def add_git_settings(self) -> None:
        names = find_specs(self._root, self._settings.specs)[0]
        ignored = gitfiles.ignore_lines(self._settings)
        if is_distribution(self._root):
            ignored += gitfiles.setuptools_lines(self._settings, names)
        self._append_missing(".gitignore", ignored)
        self._append_missing(".gitattributes", gitfiles.attribute_lines(self._settings, names))
        path_functions = (layout.module_path, layout.test_path, layout.docs_path, layout.evidence_path)
        outputs = (path_of(self._settings, name) for name in sorted(names) for path_of in path_functions)
        if hidden := gitfiles.ignored(self._root, outputs):
            message = f"git still ignores {hidden[0]}, which has to be committed"
            help = "remove the pattern that `git check-ignore -v` shows for that path"
            self._note("ignored-output", message, ".gitignore", help)

    def add_agent_instructions(self) -> None:
        specs = self._settings.specs
        skill = _render("SKILL.md", SPECS=specs, MODULE=layout.module_path(self._settings, "shop.tax"))
        for path in SKILL_PATHS:
            self._create(path, skill)
        if not self._mentions(_AGENTS, SKILL_PATHS[0]):
            self._append(_AGENTS, _render(_AGENTS, SPECS=specs, SKILL=SKILL_PATHS[0]).splitlines())

    def _add_noxfile(self, source: str) -> None:
        values = {"SOURCE": _quoted(source), "TESTS": _quoted(layout.tests_folder(self._settings))}
        text = _render(_NOXFILE, PREFIX="", **values)
        if not self._create(_NOXFILE, text) and not self._mentions(_NOXFILE, _SOURCE_VARIABLE):
            sessions = _render(_NOXFILE, PREFIX=_SESSION_PREFIX, **values).partition("\n\n")[2]
            help = f"paste this into it:\n\n{sessions}"
            self._note("kept", f"{_NOXFILE} was kept, and does not have specc's sessions", _NOXFILE, help)

    def _add_workflow(self, source: str) -> None:
        """GitHub reads workflows only at the top of a repository, so each project there has its own name."""
        inside = self._root.relative_to(gitfiles.repository_root(self._root))
        name = re.sub(r"[^\w-]", "-", "-".join(("specc", *inside.parts)))
        path = f"{'../' * len(inside.parts)}.github/workflows/{name}.yml"
        minor = max(OLDEST_MINOR, int(self._settings.target_python.partition(".")[2]))
        values = {"NAME": name, "FOLDER": inside.as_posix(), "PYTHON": f"3.{minor}", "SOURCE": source}
        # GitHub evaluates `${{` even between quotes.
        texts = {key: _quoted(value.replace("${{", "${{ '${{' }}")) for key, value in values.items()}
        folder = f"working-directory: {texts['FOLDER']}"
        if not self._create(path, _render("workflow.yml", **texts)) and not self._mentions(path, folder):
            help = "to get specc's workflow too, rename that file and run `specc init` again"
            self._note("kept", f"{path} was kept, and may not check this project", path, help)

    def _create(self, path: str, text: str) -> bool:
        if os.path.lexists(self._root / path):
            return False
        disk.write_atomic(self._root / path, text)
        self.written.append(path)
        return True

    def _mentions(self, path: str, text: str) -> bool:
        return text.encode() in (disk.read(self._root, path) or b"")

    def _append_missing(self, path: str, lines: list[str]) -> None:
        present = {line.rstrip() for line in (disk.read(self._root, path) or b"").splitlines()}
        if missing := [line for line in lines if line.encode() not in present]:
            self._append(path, ["# specc", *missing])

    def _append(self, path: str, lines: list[str]) -> None:
        old = disk.read(self._root, path) or b""
        newline = b"\r\n" if b"\r\n" in old else b"\n"
        separator = newline if old else b""
        with disk.explained("write", path), open(self._root / path, "ab") as file:
            file.write(separator + newline.join(map(str.encode, lines)) + newline)
        self.written.append(path)

    def _note(self, rule: str, message: str, path: str | None, help: str) -> None:
        self.notes.append(Finding("init", rule, message, path=path, help=help, severity="note"))


def _render(template: str, **values: str) -> str:
    text = files("specc.project").joinpath(f"templates/{template}.in").read_text("utf-8")
    return re.sub(r"@([A-Z]+)@", lambda match: values[match[1]], text)


def _quoted(text: str) -> str:
    """A string literal that Python and YAML both read as `text`."""
    return json.dumps(text, ensure_ascii=False)
