"""The faults of a spec that show only when its Python runs. No candidate and no model take part."""

import ast
from collections.abc import Mapping
from dataclasses import replace

from specc.findings import Finding
from specc.gate.gate import Gate
from specc.gate.results import Candidate, Result
from specc.gate.run import Answer, GateRun
from specc.pycode.imports import FUTURE_ANNOTATIONS, relative
from specc.spec.faults import in_order
from specc.spec.graph import needed_by
from specc.spec.model import Class, Spec
from specc.spec.names import exports


def spec_faults(gate: Gate, spec: Spec, specs: Mapping[str, Spec]) -> list[Finding]:
    """In the order of the file. `specs` holds at least all that `spec` uses, directly or not.

    What depends on the real code of a unit is left to the gate. If the job itself fails, that is a warning.
    """
    used = [specs[name] for name in needed_by(specs, spec)]
    stand_ins = {each.name: (_marked(each), _stand_in(each, specs)) for each in used}
    trial = gate.trial(Candidate(_marked(spec), _stand_in(spec, specs), stand_ins))

    def check(_: str) -> Result:
        answer = trial.run("specc.jobs.child.lint.job:faults")
        if "failure" in answer:
            message = f"the spec's Python could not be tried: {answer['failure']}"
            findings = [Finding("spec", "not-tried", message, path=spec.path, severity="warning")]
        else:
            findings = [_finding(trial, fault) for fault in answer["faults"]]
        return Result("spec", "failed" if findings else "passed", findings=tuple(findings))

    return in_order(trial.each(check, [""])[0].findings)


def _finding(trial: GateRun, fault: Answer) -> Finding:
    """A fault in `types` or `helpers` says on which of their lines it is."""
    finding = trial.finding("spec", fault)
    return replace(finding, line=finding.line and finding.line + fault.get("line", 1) - 1)


def _stand_in(spec: Spec, specs: Mapping[str, Spec]) -> str:
    """A module with the spec's names, in which every unit calls `__unknown__`."""
    lines = [str(FUTURE_ANNOTATIONS)]
    for use in spec.uses:
        lines += [f"from {relative(use.text, spec.name)} import {name}" for name in exports(specs[use.text])]
    lines += _statements(spec, "types", spec.types.text)
    for cls in spec.classes:
        lines += [_mark(spec, cls.name), *_class(cls)]
    lines += [f"def {function.name}(*args, **kwargs): __unknown__()" for function in spec.functions]
    return "\n".join([*lines, _mark(spec, "types")])


def _class(cls: Class) -> list[str]:
    return [
        f"{cls.signature.text}:",
        "    pass",
        *(f"    {name}: ({code.text}\n)" for name, code in cls.attributes),
        *(
            f"{cls.name}.{name} = lambda *args, **kwargs: __unknown__()"
            for name in ("__init__", *(method.name for method in cls.methods))
        ),
    ]


def _marked(spec: Spec) -> Spec:
    future = [str(FUTURE_ANNOTATIONS)] if "__future__" in spec.helpers.text else []
    text = "\n".join([*future, *_statements(spec, "helpers", spec.helpers.text), _mark(spec, "types")])
    return replace(spec, helpers=replace(spec.helpers, text=text))


def _statements(spec: Spec, clause: str, source: str) -> list[str]:
    """Each statement after a call of `__at__`, which tells the job where it is."""
    return [
        f"{_mark(spec, clause, node.lineno)}\n{ast.unparse(node)}"
        for node in ast.parse(source).body
        if not (isinstance(node, ast.ImportFrom) and node.module == "__future__")
    ]


def _mark(spec: Spec, clause: str, line: int = 1) -> str:
    return f"__at__({spec.name!r}, {clause!r}, {line})"
