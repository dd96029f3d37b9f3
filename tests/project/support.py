"""Small projects on disk, built without a model or a gate."""

from dataclasses import replace
from pathlib import Path

from specc.findings import SpeccError
from specc.project import layout, store
from specc.project.evidence import CheckRecord, Evidence, UnitRecord, digest, link
from specc.project.settings import Settings
from specc.project.status import read_status

SPEC = """\
description: Numbers.
{uses}
functions:
  - signature: "def {function}(x: int) -> int"
    description: Add to a number.
    examples:
      - {function}(1) == {answer}
"""


def write(root: Path, path: str, text: str) -> Path:
    file = root / path
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_bytes(text.encode())
    return file


def write_spec(settings: Settings, name: str, *uses: str, answer: str = "2") -> Path:
    text = SPEC.format(
        uses=f"uses: [{', '.join(uses)}]" if uses else "", function=f"{name.split('.')[-1]}_of", answer=answer
    )
    return write(settings.root, f"{settings.specs}/{name.replace('.', '/')}.yaml", text)


def output(settings: Settings, name: str, version: str = "1", support: str = "a") -> tuple[Evidence, dict]:
    """A module's evidence and files. `version` changes its own files, and `support` a shared one."""
    module = layout.module_path(settings, name)
    files = {
        **layout.package_files(settings, name),
        module: f"VALUE = {version!r}  # é\n",
        layout.test_path(settings, name): f"# test {version}\n",
        layout.docs_path(settings, name): f"# {name} {version}\n",
        f"{layout.docs_folder(settings)}/README.md": "# Modules\n",
        f"{layout.tests_folder(settings)}/_support_{support}.py": f"# support {support}\n",
    }
    evidence = Evidence(
        name=name,
        spec=f"{settings.specs}/{name.replace('.', '/')}.yaml",
        meaning="",
        uses={},
        module=module,
        files={path: digest(text) for path, text in files.items()},
        verdict="accepted",
        checks=(CheckRecord("static", "passed", 1), CheckRecord("properties", "passed", 9, clauses={"f": 9})),
        units={"f": UnitRecord("supplied", "c", "p", "k", 1, 0, 0, None, 1, ())},
        counterexamples={"f": ("(0,)",)},
        sandbox="kernel",
        tools={"specc": "0.1.0"},
        budget={"inputs": 9},
        unchecked=(),
        warnings=(),
    )
    return evidence, files


def planned(settings: Settings, name: str, version: str = "1", support: str = "a") -> tuple[Evidence, dict]:
    """Like `output`, with the meaning and the links that make the module current."""
    found = read_status(settings, [name])
    built = {used: found.states[used].evidence for used in found.order if used != name}
    uses = {used: link(found.meanings[used], e.files[e.module]) for used, e in built.items()}
    evidence, files = output(settings, name, version, support)
    return replace(evidence, meaning=found.meanings[name], uses=uses), files


def build(settings: Settings, *names: str, version: str = "1") -> None:
    for name in names:
        store.publish(settings, *planned(settings, name, version), overwrite=False)


def problems(settings: Settings, *names: str) -> dict[str, list[str]]:
    """The rules of each module that is not current."""
    states = read_status(settings, names).states.values()
    return {state.name: [problem.rule for problem in state.problems] for state in states if not state.current}


def tree(root: Path) -> dict[str, bytes | None]:
    """Every file and folder outside `.specc`."""
    paths = (path for path in root.rglob("*") if ".specc" not in path.relative_to(root).parts)
    return {p.relative_to(root).as_posix(): p.read_bytes() if p.is_file() else None for p in paths}


def rules(error: SpeccError) -> list[str]:
    return [finding.rule for finding in error.findings]
