"""`specc draft`, from a request to spec files."""

import ast
import keyword
import os
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from specc.build.code_files import read_code, shown_path, with_absolute_imports, with_code_path
from specc.build.linting import lint_loaded
from specc.draft import filtering, spec_files
from specc.draft.checker import DraftChecker
from specc.draft.model import DraftSpec
from specc.draft.proposing import Proposer, code_context, stub_context
from specc.draft.read_units import read_units
from specc.draft.yaml_text import remarks_on, spec_text
from specc.findings import Finding, SpeccError, errors_in, syntax_finding
from specc.gate.gate import Gate
from specc.gate.results import Candidate
from specc.models import OverBudget
from specc.models.message_text import encodable
from specc.progress import Progress
from specc.project.evidence import digest
from specc.project.settings import Settings
from specc.pycode.parsing import parse_valid
from specc.spec.load import load_specs
from specc.synth.model_client import ModelClient

_PLACEHOLDER = "def run(value: str) -> str: ..."
_WITHOUT_MODEL = "specc drafted this, with no model's help."
_SKELETON = "this is only a skeleton, since no example or condition could be used: complete it by hand"


@dataclass(frozen=True)
class DraftResult:
    """One drafted spec. It is a skeleton if lint finds a fault in it."""

    name: str
    path: str
    text: str
    findings: list[Finding]
    skeleton: bool
    verdict: str | None
    """The gate's verdict on the code that the spec was drafted from, if there is any."""
    left_out: list[str]
    """The units that are only comments."""


def draft_specs(
    settings: Settings, request: str, name: str | None, package: str | None, progress: Progress
) -> list[DraftResult]:
    """`request` is a sentence or the path of a Python file. Nothing is written before all is drafted."""
    request = encodable(request.strip())
    file = Path(request) if _is_file(request) else None
    if file and name is None:
        name = re.sub(r"\W", "_", file.stem)
    _check_request(request, file, package)
    if name is not None or package is not None:
        spec_files.require_free(settings, f"{package}.core" if name is None else name)
    topic = f"draft-{digest(request)[:12]}"
    with Gate(settings) as gate, ModelClient(settings, progress.log) as client:
        if not (file or client.models):
            message = "a draft from a sentence needs a model, and the model is `none`"
            raise SpeccError(Finding("model", "no-model", message, help="name one with `--model`"))
        gate.warm([], symbolic=bool(file))
        drafter = _Drafter(gate, Proposer(client, topic, settings.seed, progress), progress)
        try:
            if file and name:
                results = [drafter.from_code(file, name)]
            elif package:
                results = list(drafter.package(request, package))
            else:
                results = [drafter.module(request, name)]
        except OverBudget as error:
            help = "raise the limit and draft again; replies that were paid for are not asked for twice"
            raise SpeccError(Finding("draft", "over-budget", str(error), help=help)) from None
        for each in results:
            spec_files.create(settings, each.path, each.text)
        client.budget.settle(topic)
    return results


def _is_file(request: str) -> bool:
    """A sentence may end in a file's name, and a file's name may hold a space."""
    return request.endswith(".py") and (len(request.split()) == 1 or os.path.isfile(request))


def _check_request(request: str, file: Path | None, package: str | None) -> None:
    help = 'give a sentence, as in `specc draft "Reverse the words of a text"`, or one `.py` file'
    if not request or (not file and len(request.split()) == 1 and os.path.exists(request)):
        raise SpeccError(Finding("draft", "bad-request", f"cannot draft from {request!r}", help=help))
    if file and package:
        message = "one file gives one spec, so `--package` does not apply"
        raise SpeccError(Finding("draft", "bad-request", message, help=f"use `--name {package}.NAME`"))


class _Drafter:
    def __init__(self, gate: Gate, proposer: Proposer, progress: Progress) -> None:
        self._gate = gate
        self._settings = gate.settings
        self._proposer = proposer
        self._progress = progress

    def package(self, request: str, package: str) -> Iterator[DraftResult]:
        modules = self._proposer.modules(request)
        if not modules:
            yield self.module(request, f"{package}.core", "the model named no modules, so there is only one")
        for word, sentence in modules.items():
            is_usable = word.isidentifier() and not keyword.iskeyword(word)
            name = f"{package}.{word}" if is_usable else f"{package}.my_{word}"
            spec_files.require_free(self._settings, name)
            yield self.module(encodable(sentence), name)

    def module(self, request: str, name: str | None, *remarks: str) -> DraftResult:
        draft = self._proposer.stubs(request)
        if draft:
            name = name or self._name_after(draft.units[0].name)
            self._fill(draft, None)
        else:
            draft = read_units(parse_valid(_PLACEHOLDER).body, request, guessed=True)
            draft.units[0].description = request
            draft.remarks.append("the model gave no signature that could be read, so `run` stands in for one")
            name = name or self._name_after("_".join(re.findall("[a-z]+", request.lower())[:3]) or "draft")
        draft.remarks += remarks
        checked = "Its examples and conditions are guesses, which only lint has seen."
        return self._finished(draft, name, checked)

    def from_code(self, file: Path, name: str) -> DraftResult:
        source = with_absolute_imports(self._settings, file, read_code(file), of_specs=True)
        shown = shown_path(self._settings, file)
        try:
            tree = parse_valid(source)
        except SyntaxError as error:
            raise SpeccError(syntax_finding("draft", error, shown)) from None
        draft = read_units(tree.body, ast.get_docstring(tree) or "", guessed=False)
        if not draft.units:
            raise SpeccError(Finding("draft", "no-units", f"{shown} defines no public function or class"))
        self._fill(draft, source)
        checked = f"It was checked against {file.name}, so it says what that code does, bugs included."
        return self._finished(draft, name, checked, (shown, source))

    def _fill(self, draft: DraftSpec, source: str | None) -> None:
        """Propose and filter examples for every unit, and then conditions."""
        checker = DraftChecker(self._gate, draft, source)
        filtering.filter_signatures(checker)
        contexts = {
            unit: stub_context(draft, unit) if source is None else code_context(source, unit)
            for unit in draft.units
        }
        for unit, context in contexts.items():
            unit.proposed += self._proposer.examples(unit, context)
            self._progress.status(f"checking the draft of {unit.name}")
            filtering.filter_examples(checker, unit)
        for unit, context in contexts.items():
            for member, clause in self._proposer.conditions(unit, context):
                member.proposed.append(clause)
            self._progress.status(f"checking the draft of {unit.name}")
            filtering.filter_conditions(checker, unit, partial(self._proposer.conditions, unit, context))
        filtering.prune(checker)

    def _name_after(self, unit: str) -> str:
        name = re.sub("(?<=[a-z0-9])(?=[A-Z])", "_", unit).lower()
        found = spec_files.name_conflict(self._settings, name)
        name = f"my_{name}" if found and found.rule != "spec-exists" else name
        spec_files.require_free(self._settings, name)
        return name

    def _finished(
        self, draft: DraftSpec, name: str, checked: str, code: tuple[str, str] | None = None
    ) -> DraftResult:
        """Write the YAML, and run lint and the gate on exactly that text."""
        if not draft.units:
            draft.units = draft.left_out
            draft.left_out = []
        path = spec_files.path_of(self._settings, name)
        authors = " and ".join(self._proposer.authors)
        who = f"A model ({authors}) wrote this draft." if authors else _WITHOUT_MODEL
        text = spec_text(draft, [who, "Review every line before you build on it.", checked])
        specs, faults = load_specs({name: (path, text.encode())})
        faults += lint_loaded(self._gate, specs, list(specs), self._progress)
        skeleton = bool(errors_in(faults))
        remarks = list(draft.remarks)
        for unit in (*draft.units, *draft.left_out):
            remarks += remarks_on(unit)
        findings = [Finding("draft", "remark", each, path=path, severity="note") for each in remarks]
        if skeleton:
            text = spec_text(draft, [who, f"{_SKELETON.capitalize()}."])
            faults = [replace(each, line=None, column=None) for each in faults]
            faults.append(Finding("draft", "skeleton", _SKELETON, path=path))
        verdict = None
        if code and not skeleton:
            report = with_code_path(self._gate.judge(Candidate(specs[name], code[1])), code[0])
            verdict = report.verdict
            faults += report.findings
        left_out = [unit.name for unit in draft.left_out]
        return DraftResult(name, path, text, [*findings, *faults], skeleton, verdict, left_out)
