"""Reading specs together: each file, the links between them, and their names."""

from collections.abc import Mapping

from specc.findings import Finding, errors_in
from specc.spec.graph import closure, link
from specc.spec.model import Spec
from specc.spec.name_checks import report_names
from specc.spec.reader import read_spec
from specc.spec.report import in_order


def load_specs(files: Mapping[str, tuple[str, bytes]]) -> tuple[dict[str, Spec], list[Finding]]:
    """The specs with no error in them or in what they use, and every fault. A file is a path and bytes."""
    readings = {name: read_spec(data, name, path) for name, (path, data) in sorted(files.items())}
    specs = {name: reading.spec for name, reading in readings.items() if reading.spec}
    # A caller cannot learn what a faulty spec uses, and so may not have given those files.
    faulty = {reading.report.path for reading in readings.values() if reading.report.failed}
    links = link(specs, files.keys() - specs.keys())
    findings = [f for f in links if not (f.rule == "unknown-use" and f.path in faulty)]
    for name, spec in specs.items():
        if all(each in specs for each in spec.used):
            unread = readings[name].unread.union(*(readings[each].unread for each in spec.used))
            report_names(spec, specs, readings[name].report, unread)
    findings += (finding for reading in readings.values() for finding in reading.report.findings)

    users: dict[str, list[str]] = {name: [] for name in files}
    for name, spec in specs.items():
        for use in spec.uses:
            users.get(use.text, []).append(name)
    failed = {finding.path for finding in errors_in(findings)}
    unsound = set(closure(users, (name for name, (path, _) in files.items() if path in failed)))
    return {name: spec for name, spec in specs.items() if name not in unsound}, in_order(findings)
