"""`specc draft`, from a request to spec files."""

import ast
import keyword
import os
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from specc.build.linting import faults_of
from specc.build.subjects import in_file, read_code, shown_path
from specc.draft import places, sifting
from specc.draft.checker import Examiner
from specc.draft.read_units import outline
from specc.draft.proposing import Interview, code_context, stub_context
from specc.draft.model import Sketch
from specc.draft.yaml_text import remarks_on, spec_text
from specc.findings import Finding, SpeccError, errors_in, syntax_finding
from specc.gate.gate import Gate
from specc.gate.results import Candidate
from specc.models import OverBudget
from specc.models.text import encodable
from specc.progress import Progress
from specc.project.evidence import digest
from specc.project.settings import Settings
from specc.spec.load import load_specs
from specc.spec.syntax import parse
from specc.synth.model_client import ModelClient

_PLACEHOLDER = "def run(value: str) -> str: ..."
_SKELETON = "this is only a skeleton, since no example or condition could be used: complete it by hand"


@dataclass(frozen=True)
class DraftedSpec:
    """One spec. It is a skeleton when lint finds a fault in it."""

    name: str
    path: str
    text: str
    findings: list[Finding]
    skeleton: bool
    verdict: str | None
    """Of the whole gate, on the code that it was drafted from."""
    left_out: list[str]
    """The units that are only comments."""


def draft(
    settings: Settings, request: str, name: str | None, package: str | None, voice: Progress
) -> list[DraftedSpec]:
    """`request` is a sentence or the path of a Python file. Nothing is written before all is drafted."""
    request = encodable(request.strip())
    file = Path(request) if _is_file(request) else None
    if file and name is None:
        name = re.sub(r"\W", "_", file.stem)
    _check_request(request, file, package)
    if name is not None or package is not None:
        places.require_free(settings, f"{package}.core" if name is None else name)
    topic = f"draft-{digest(request)[:12]}"
    with Gate(settings) as gate, ModelClient(settings, voice.tell) as client:
        if not (file or client.models):
            message = "a draft from a sentence needs a model, and the model is `none`"
            raise SpeccError(Finding("model", "no-model", message, help="name one with `--model`"))
        gate.warm([], symbolic=bool(file))
        desk = _Desk(gate, Interview(client, topic, settings.seed, voice), voice)
        try:
            if file and name:
                drafts = [desk.from_code(file, name)]
            else:
                drafts = list(desk.package(request, package)) if package else [desk.module(request, name)]
        except OverBudget as error:
            help = "raise the limit and draft again; replies that were paid for are not asked for twice"
            raise SpeccError(Finding("draft", "over-budget", str(error), help=help)) from None
        for each in drafts:
            places.create(settings, each.path, each.text)
        client.ledger.settle(topic)
    return drafts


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


class _Desk:
    def __init__(self, gate: Gate, interview: Interview, voice: Progress) -> None:
        self._gate = gate
        self._settings = gate.settings
        self._interview = interview
        self._voice = voice

    def package(self, request: str, package: str) -> Iterator[DraftedSpec]:
        modules = self._interview.modules(request)
        if not modules:
            yield self.module(request, f"{package}.core", "the model named no modules, so there is only one")
        for word, sentence in modules.items():
            name = (
                f"{package}.{word if word.isidentifier() and not keyword.iskeyword(word) else f'my_{word}'}"
            )
            places.require_free(self._settings, name)
            yield self.module(encodable(sentence), name)

    def module(self, request: str, name: str | None, *remarks: str) -> DraftedSpec:
        sketch = self._interview.stubs(request)
        if sketch:
            name = name or self._name_after(sketch.units[0].name)
            examiner = Examiner(self._gate, sketch, None)
            sifting.admit_signatures(examiner)
            self._fill(examiner)
        else:
            sketch = outline(ast.parse(_PLACEHOLDER).body, request, guessed=True)
            sketch.units[0].description = request
            sketch.remarks.append(
                "the model gave no signature that could be read, so `run` stands in for one"
            )
            name = name or self._name_after("_".join(re.findall("[a-z]+", request.lower())[:3]) or "draft")
        sketch.remarks += remarks
        checked = "Its examples and conditions are guesses, which only lint has seen."
        return self._finished(sketch, name, checked)

    def from_code(self, file: Path, name: str) -> DraftedSpec:
        source, shown = read_code(file), shown_path(self._settings, file)
        try:
            tree = parse(source, awaits=False)
        except SyntaxError as error:
            raise SpeccError(syntax_finding("draft", error, shown)) from None
        sketch = outline(tree.body, ast.get_docstring(tree) or "", guessed=False)
        if not sketch.units:
            raise SpeccError(Finding("draft", "no-units", f"{shown} defines no public function or class"))
        examiner = Examiner(self._gate, sketch, source)
        sifting.admit_signatures(examiner)
        self._fill(examiner)
        checked = f"It was checked against {file.name}, so it says what that code does, bugs included."
        return self._finished(sketch, name, checked, (shown, source))

    def _fill(self, examiner: Examiner) -> None:
        sketch, source = examiner.sketch, examiner.source
        interview = self._interview
        for ask, sift in (
            (interview.examples, sifting.sift_examples),
            (interview.conditions, sifting.sift_conditions),
        ):
            for unit in sketch.units:
                context = stub_context(sketch, unit) if source is None else code_context(source, unit)
                unit.proposed += ask(unit, context)
                self._voice.doing(f"checking the draft of {unit.name}")
                sift(examiner, unit)
        sifting.prune(examiner)

    def _name_after(self, unit: str) -> str:
        name = re.sub("(?<=[a-z0-9])(?=[A-Z])", "_", unit).lower()
        found = places.obstacle(self._settings, name)
        name = f"my_{name}" if found and found.rule != "spec-exists" else name
        places.require_free(self._settings, name)
        return name

    def _finished(
        self, sketch: Sketch, name: str, checked: str, code: tuple[str, str] | None = None
    ) -> DraftedSpec:
        """The last word is that of lint and the gate, on the very text that is written."""
        if not sketch.units:
            sketch.units, sketch.left_out = sketch.left_out, []
        path = places.path_of(self._settings, name)
        authors = " and ".join(self._interview.authors)
        who = (
            f"A model ({authors}) wrote this draft."
            if authors
            else "specc drafted this, with no model's help."
        )
        heading = [who, "Review every line before you build on it.", checked]
        text = spec_text(sketch, heading)
        specs, faults = load_specs({name: (path, text.encode())})
        faults += faults_of(self._gate, specs, specs)
        skeleton = bool(errors_in(faults))
        remarks = [
            *sketch.remarks,
            *(r for unit in (*sketch.units, *sketch.left_out) for r in remarks_on(unit)),
        ]
        findings = [Finding("draft", "remark", each, path=path, severity="note") for each in remarks]
        if skeleton:
            text = spec_text(sketch, [who, f"{_SKELETON.capitalize()}."])
            faults = [replace(each, line=None, column=None) for each in faults]
            faults.append(Finding("draft", "skeleton", _SKELETON, path=path))
        verdict = None
        if code and not skeleton:
            report = in_file(self._gate.judge(Candidate(specs[name], code[1])), code[0])
            verdict, faults = report.verdict, [*faults, *report.findings]
        return DraftedSpec(
            name, path, text, [*findings, *faults], skeleton, verdict, [unit.name for unit in sketch.left_out]
        )
