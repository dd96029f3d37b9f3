"""The faults of a spec that show only when its Python runs. No candidate and no model take part."""

import ast
from collections.abc import Mapping
from dataclasses import replace

from specc.findings import Finding
from specc.gate.gate import Gate
from specc.gate.replies import finding_of
from specc.gate.results import Candidate
from specc.jobs.protocol import JobCrash
from specc.jobs.spec_faults import LINT, UNREAD_METADATA, LintReply, LintRequest
from specc.project.evidence import digest
from specc.pycode.imports import FUTURE_ANNOTATIONS, relative
from specc.pycode.parsing import parse
from specc.spec.graph import needed_by
from specc.spec.model import Class, Spec
from specc.spec.names import exports
from specc.spec.report import in_order


def spec_faults(
    gate: Gate, spec: Spec, specs: Mapping[str, Spec], passed: dict[str, str] | None = None
) -> list[Finding]:
    """The faults, in the order of the file. `specs` must hold all that `spec` uses, directly or not.

    What depends on the real code of a unit is left to the gate. If the job itself fails, that is a warning.
    `passed` is `Cache.linted`: a job that is in it is not run again, and one that finds no fault is added.
    """
    jobs = gate.jobs(stub_candidate(spec, specs))
    key = "" if passed is None else digest(f"{gate.installation} {jobs.module!a}")
    if passed is not None and passed.get(spec.name) == key:
        return []
    reply = gate.workers.submit(jobs.run, LINT, LintRequest()).result()
    if not isinstance(reply, LintReply):
        reason = reply.reason if isinstance(reply, JobCrash) else reply.message
        message = f"the spec's Python could not be tried: {reason}"
        return [Finding("spec", "not-tried", message, path=spec.path, severity="warning")]
    if passed is not None and not reply.faults:
        passed[spec.name] = key
    findings = [finding_of(spec, "spec", fault) for fault in reply.faults]
    findings = [
        replace(each, severity="warning") if each.rule == UNREAD_METADATA else each for each in findings
    ]
    return in_order(
        replace(each, line=each.line + reply.line - 1) if each.line else each for each in findings
    )


def stub_candidate(spec: Spec, specs: Mapping[str, Spec]) -> Candidate:
    """A module of stubs, with stubs of all that it uses. A job loads it with a `StubLoader`."""
    used = [specs[name] for name in needed_by(specs, spec)]
    used_stubs = {each.name: (_marked(each), _stub_module(each, specs)) for each in used}
    return Candidate(_marked(spec), _stub_module(spec, specs), used_stubs)


def _stub_module(spec: Spec, specs: Mapping[str, Spec]) -> str:
    """A module with the spec's names, in which every unit calls `__unknown__`."""
    lines = [str(FUTURE_ANNOTATIONS)]
    for use in spec.uses:
        lines += [f"from {relative(use.text, spec.name)} import {name}" for name in exports(specs[use.text])]
    lines += _marked_statements(spec, "types", spec.types.text)
    for cls in spec.classes:
        lines += [_mark(spec, cls.name), *_stub_class(cls)]
    lines += [f"def {function.name}(*args, **kwargs): __unknown__()" for function in spec.functions]
    return "\n".join([*lines, _mark(spec, "types")])


def _stub_class(cls: Class) -> list[str]:
    return [
        f"{cls.signature.text}:",
        "    pass",
        *(f"    {name}: ({code.text}\n)" for name, code in cls.attributes),
        *(
            f"{cls.name}.{name} = lambda *args, **kwargs: __unknown__()"
            for name in ("__init__", *(method.name for method in cls.methods))
        ),
        f"{cls.name}.__abstractmethods__ = frozenset()",  # The real class defines what its bases leave open.
    ]


def _marked(spec: Spec) -> Spec:
    """The spec with a call of `__at__` before each statement of its helpers."""
    future = [str(FUTURE_ANNOTATIONS)] if "__future__" in spec.helpers.text else []
    text = "\n".join([*future, *_marked_statements(spec, "helpers", spec.helpers.text), _mark(spec, "types")])
    return replace(spec, helpers=replace(spec.helpers, text=text))


def _marked_statements(spec: Spec, clause: str, source: str) -> list[str]:
    """Each statement after a call of `__at__`, which tells the job where it is."""
    return [
        f"{_mark(spec, clause, node.lineno)}\n{ast.unparse(node)}"
        for node in parse(source).body
        if not (isinstance(node, ast.ImportFrom) and node.module == "__future__")
    ]


def _mark(spec: Spec, clause: str, line: int = 1) -> str:
    return f"__at__({spec.name!r}, {clause!r}, {line})"
