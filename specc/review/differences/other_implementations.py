"""Other implementations of a spec, from files and from models, for `audit` and `refine`."""

from collections.abc import Mapping

from specc.findings import Finding, SpeccError, syntax_finding
from specc.gate.results import Candidate
from specc.project.evidence_files import read_evidence
from specc.project.settings import Settings
from specc.spec.model import Spec
from specc.spec.unit_code import split
from specc.synth.loop import module_of
from specc.synth.model_client import ModelClient
from specc.synth.task import SUPPLIED, Task, UnitCode


def implemented_specs(command: str, path: str, text: str, specs: Mapping[str, Spec]) -> list[str]:
    """The specs of which a file defines at least one unit. Raises `SpeccError` if there is none."""
    try:
        names = [name for name, spec in specs.items() if split(spec, text)]
    except SyntaxError as error:
        raise SpeccError(syntax_finding(command, error, path)) from None
    if not names:
        units = [unit.name for spec in specs.values() for unit in spec.units]
        help = f"define one of {', '.join(units[:10])}"
        message = f"{path} defines no function or class of the spec"
        raise SpeccError(Finding(command, "missing-unit", message, path=path, help=help))
    return names


def module_with(settings: Settings, built: Candidate, codes: Mapping[str, str]) -> str:
    """The built module, with other code for some units. Raises `SyntaxError`."""
    present = {name: UnitCode(code, SUPPLIED) for name, code in split(built.spec, built.source).items()}
    units = present | {name: UnitCode(code, SUPPLIED) for name, code in codes.items()}
    return module_of(Task(built.spec, built.used, present), built.spec, units, settings.target_python)


def require_model(client: ModelClient | None) -> None:
    if not (client and client.models):
        message = "`--opinions` needs a model, and the model is `none`"
        raise SpeccError(Finding("settings", "no-model", message, help="name one with `--model`"))


def opinion_tasks(settings: Settings, built: Candidate, count: int) -> list[Task]:
    """Tasks to write the module anew, which hold none of its built code."""
    evidence = read_evidence(settings, built.spec.name)
    authors = {name: unit.origin for name, unit in evidence.units.items()} if evidence else {}
    return [
        Task(built.spec, built.used, counterexamples=built.counterexamples, sample=number, authors=authors)
        for number in range(1, count + 1)
    ]
