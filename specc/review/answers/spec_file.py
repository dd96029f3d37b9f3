"""One spec's file, and the checks that additions to it must pass before it is written."""

import errno
import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from specc.build.code_files import load_candidate, with_code_path
from specc.findings import Finding, SpeccError, errors_in, raise_errors
from specc.gate.gate import Gate
from specc.gate.results import Candidate
from specc.gate.spec_lint import spec_faults
from specc.project import disk, evidence_files, layout
from specc.project.imported import require_modules
from specc.project.specs import read_specs
from specc.spec.additions import Addition, add
from specc.spec.load import load_specs
from specc.spec.model import Spec
from specc.spec.unit_code import split
from specc.synth.task import SUPPLIED


@dataclass(frozen=True)
class Recorded:
    """What an answer did to a spec."""

    name: str
    path: str
    added: Sequence[Addition] = ()
    """Empty if the spec said it already."""
    broken: Sequence[Finding] = ()
    """How the built code fails the spec as it is now."""
    breaks_supplied_code: bool = False
    """Whether a person wrote the code that fails. A plain build leaves such code alone."""

    @property
    def next_step(self) -> str:
        name = self.name
        if self.breaks_supplied_code:
            return f"correct the code and run `specc adopt {name}`, or run `specc build --force {name}`"
        return f"run `specc build {name}`"

    @property
    def needs_build(self) -> bool:
        return any(addition.key != "unspecified" for addition in self.added)


class SpecFile:
    """The spec `name` and all that it uses, as they are on the disk when this is made."""

    def __init__(self, gate: Gate, name: str) -> None:
        self._gate = gate
        self._name = name
        settings = gate.settings
        self._files = {
            each.name: (each.path, disk.read(settings.root, each.path) or b"")
            for each in read_specs(settings, [name]).values()
        }
        self._path, self._data = self._files[name]
        self.specs = self._loaded(self._data)
        self.spec = self.specs[name]
        require_modules(settings, self.specs.values())

    def built(self, specs: Mapping[str, Spec] | None = None) -> Candidate | None:
        """The built module, which may be stale. None if some unit has no code."""
        try:
            candidate = load_candidate(self._gate.settings, specs or self.specs, self._name)
            is_whole = len(split(candidate.spec, candidate.source)) == len(candidate.spec.units)
        except (SpeccError, SyntaxError):
            return None
        return candidate if is_whole else None

    def check_names(self, additions: Sequence[Addition]) -> None:
        """Raise `SpeccError` if the spec would not load with the additions. Nothing is run."""
        self._edited(additions)

    def write(self, additions: Sequence[Addition]) -> Recorded:
        """Add all that the spec does not say yet, or raise `SpeccError` and add nothing."""
        new = [addition for addition in additions if not addition.is_in(self.spec)]
        recorded = Recorded(self._name, self._path, new)
        data, specs = self._edited(new)
        if recorded.needs_build:
            self._require_no_new_fault(specs)
        if any(addition.key != "unspecified" for addition in additions):
            broken = self._failures_of_built(specs, additions)
            recorded = replace(recorded, broken=broken, breaks_supplied_code=self._blames_supplied(broken))
        if new:
            self._replace(data)
        return recorded

    def _edited(self, additions: Sequence[Addition]) -> tuple[bytes, Mapping[str, Spec]]:
        data, spec = self._data, self.spec
        try:
            for addition in additions:
                if not addition.is_in(spec):
                    data, spec = add(data, spec, addition)
            return data, self._loaded(data)
        except SpeccError as error:
            raise SpeccError(*map(self._unplaced, errors_in(error.findings))) from None

    def _loaded(self, data: bytes) -> dict[str, Spec]:
        specs, findings = load_specs(self._files | {self._name: (self._path, data)})
        raise_errors(findings)
        return specs

    def _require_no_new_fault(self, specs: Mapping[str, Spec]) -> None:
        faults = errors_in(spec_faults(self._gate, specs[self._name], specs))
        if faults:
            raise_errors(spec_faults(self._gate, self.spec, self.specs))  # It was at fault already.
            raise SpeccError(*map(self._unplaced, faults))

    def _failures_of_built(self, specs: Mapping[str, Spec], additions: Sequence[Addition]) -> list[Finding]:
        """Raises `SpeccError` for a fault of the spec that shows only with real code, as on a method."""
        built = self.built(specs)
        if built is None:
            return []
        checks = ["examples", "holdout"]
        if any(addition.key in ("postconditions", "invariants") for addition in additions):
            checks.append("properties")
        path = layout.module_path(self._gate.settings, self._name)
        results = with_code_path(self._gate.judge(built, checks), path).results
        faults = [each for result in results for each in errors_in(result.findings) if each.check == "spec"]
        if faults:
            raise SpeccError(*map(self._unplaced, faults))
        return [each for result in results if result.status == "failed" for each in result.findings]

    def _blames_supplied(self, failures: Sequence[Finding]) -> bool:
        evidence = evidence_files.read_evidence(self._gate.settings, self._name) if failures else None
        units = evidence.units if evidence else {}
        supplied = {name for name, record in units.items() if record.origin == SUPPLIED}
        return any(each.unit in supplied for each in failures)

    def _replace(self, data: bytes) -> None:
        settings = self._gate.settings
        with disk.explained("write", self._path):
            if disk.read(settings.root, self._path) != self._data:
                raise OSError(errno.EAGAIN, "it has changed while the answer was being checked")
            if not os.access(settings.root / self._path, os.W_OK):
                raise OSError(errno.EACCES, "it is read-only")
            disk.write_atomic(settings.root / self._path, data)

    def _unplaced(self, finding: Finding) -> Finding:
        """A finding about text that was never written has no line to point at."""
        if finding.rule == "cannot-edit":
            return finding
        return replace(finding, path=self._path, line=None, column=None)
