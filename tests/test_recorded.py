"""Runs the commands of each folder in `tests/recorded`, and compares all that they produce with the record.

| In a folder    | What it is                                                                           |
|----------------|--------------------------------------------------------------------------------------|
| `project/`     | The files that the project starts with.                                              |
| `commands.txt` | One `specc`, `git` or `cp` command on each line.                                     |
| `replies/`     | What `--model scripted` answers, in the order of the file names.                     |
| `expected/`    | `output.txt`, the `prompts/`, and in `files/` each file that was written or changed. |

After an intended change, run `pytest tests/test_recorded.py --refresh-recorded` and read the diff.
"""

import difflib
import json
import os
import re
import shlex
import shutil
import subprocess
from pathlib import Path

import pytest

from tests.scripted import ScriptedModel

FOLDERS = sorted(path.parent for path in (Path(__file__).parent / "recorded").glob("*/commands.txt"))

# These are specc's working files, git's, and copies of specc's own source.
NOT_RECORDED = re.compile(r"^\.specc/|^\.git/|__pycache__/|/_support_\w+\.py$|/_contracts\.py$")

# What depends on the machine, on the versions of the tools, or on which inputs Hypothesis happens to draw.
MASKS = [
    # The inputs and the strategies in the generated tests.
    (r'(?s)(search found\."""\n).*?(?=\n\n\n|\n\Z)', r"\1    INPUTS"),
    (r"(?s)(@(?:given|initialize|rule))\(.*?\)(?=\n *def )", r"\1(STRATEGIES)"),
    # A listed file's digest changes with anything masked in it.
    (r'(\.(?:py|typed|md|toml)": )"[0-9a-f]{64}"', r'\1"DIGEST"'),
    (r'(HEAD \(|"commit": ")[0-9a-f]+', r"\1COMMIT"),
    (r'\b(crosshair-tool|hypothesis|python|ruff|specc|ty)( |": ")\d+\.\d+\.\w+', r"\1\2VERSION"),
    (r"\[stderr\] sandbox: .*\n", ""),  # This warning is printed only where the kernel cannot confine code.
    (r'(sandbox: |"sandbox": ")[^"<\n]+', r"\1LEVEL"),
    (r"tokens in(.*), [^,\n]+ in all", r"tokens in\1, TIME in all"),
    # The counts of the two checks that search: in text, in JSON, in a module's page and in the report.
    (r"\b\d+(?:,\d{3})* (input|path|time)s?\b", r"N \1s"),
    (r", \d[\d,]* dropped as invalid|; \d[\d,]* more (?:dropped as invalid|too expensive)", ""),
    (r"\d[\d,]* reached the postconditions", "N reached the postconditions"),
    (r'("name": "(?:properties|symbolic)", "result": "\w+", "count": )\d+', r'\1"N"'),
    (r'("(?:dropped|expensive|reached)": )\d+', r'\1"N"'),
    (r"(\| (?:properties|symbolic) \| .* \| )\d[\d,]* \|", r"\1N |"),
]


@pytest.mark.parametrize("folder", FOLDERS, ids=lambda folder: folder.name)
def test_the_output_is_as_recorded(folder, project, request):
    produced = produce(folder, project)
    if request.config.getoption("--refresh-recorded"):
        replace_files(folder / "expected", produced)
    changes = differences(read_files(folder / "expected"), produced)
    if changes:
        pytest.fail(f"{changes}\nIf this is intended, run again with --refresh-recorded.", pytrace=False)


def produce(folder, project):
    """Run the folder's commands, and return what `expected/` should hold, by path."""
    shutil.copytree(folder / "project", project.root, dirs_exist_ok=True)
    before = read_files(project.root)
    model = ScriptedModel(*read_files(folder / "replies").values())
    lines = (folder / "commands.txt").read_text("utf-8").splitlines()
    transcript = [run(line, project, model) for line in lines if not line.startswith("#")]
    assert not model.queue, "some replies were never asked for"

    produced = {"output.txt": "\n".join(transcript)}
    for number, prompt in enumerate(model.prompts, start=1):
        produced[f"prompts/{number}.txt"] = f"{prompt}\n"
    for path, text in read_files(project.root).items():
        if text != before.get(path):
            produced[f"files/{path}"] = text
    return {path: masked(path, text, project.root) for path, text in produced.items()}


def run(line, project, model):
    """Run one command, and return its part of `output.txt`."""
    program, *arguments = shlex.split(line)
    if program == "cp":
        source, target = arguments
        shutil.copyfile(project.root / source, project.root / target)
        return f"$ {line}\n"
    if program == "git":
        author = ["-c", "user.name=test", "-c", "user.email=test@example.invalid"]
        no_settings = {"PATH": os.environ["PATH"], "GIT_CONFIG_NOSYSTEM": "1"}
        command = ["git", *author, *arguments]
        subprocess.run(command, cwd=project.root, env=no_settings, check=True, capture_output=True)
        return f"$ {line}\n"
    assert program == "specc", f"unknown command: {line}"
    ran = project.run(*arguments, model=model if "scripted" in arguments else None)
    progress = "".join(f"[stderr] {each}\n" for each in ran.err.splitlines())
    return f"$ {line}\n{progress}{ran.out}[exit code {ran.code}]\n"


def masked(path, text, root):
    if "/evidence/" in path:
        text = without_search_counts(text)
    text = text.replace(root.as_uri(), "file://ROOT")
    for pattern, replacement in MASKS:
        text = re.sub(pattern, replacement, text)
    return text


def without_search_counts(text):
    evidence = json.loads(text)
    assert text == as_json(evidence), "the layout of the evidence has changed"
    for check in evidence["checks"]:
        if check["name"] in ("properties", "symbolic"):
            check["count"] = "N"
            check.pop("dropped", None)
            check.pop("expensive", None)
            for clause in check.get("clauses", {}):
                check["clauses"][clause] = "N"
    return as_json(evidence)


def as_json(value):
    return json.dumps(value, indent=2, sort_keys=True) + "\n"


def read_files(folder):
    paths = sorted(path.relative_to(folder).as_posix() for path in folder.rglob("*") if path.is_file())
    return {path: (folder / path).read_text("utf-8") for path in paths if not NOT_RECORDED.search(path)}


def replace_files(folder, files):
    shutil.rmtree(folder, ignore_errors=True)
    for path, text in files.items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_text(text, "utf-8")


def differences(expected, produced):
    lines = [f"no longer produced: {path}" for path in sorted(expected.keys() - produced.keys())]
    lines += [f"not in the record: {path}" for path in sorted(produced.keys() - expected.keys())]
    for path in sorted(expected.keys() & produced.keys()):
        old, new = expected[path].split("\n"), produced[path].split("\n")
        lines += difflib.unified_diff(old, new, f"expected/{path}", f"produced/{path}", lineterm="")
    return "\n".join(lines)
