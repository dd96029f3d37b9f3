"""What `specc refine` says last about a weak spec.

Questions end once each kind of call has an example, but the other calls of that kind are still open.
"""

from specc.project import evidence_files
from specc.project.settings import Settings
from specc.project.specs import read_specs
from specc.project.status import read_status
from specc.project.strength import measured_in
from specc.spec.model import Spec

ADD_POSTCONDITION = (
    "unless any such result will do, add a postcondition that refuses it: an example settles only one call"
)
SEE_GUIDE = "specc's guide to strong specs, docs/guides/strong-specs.md, shows how to write one"


def closing_advice(settings: Settings, name: str, *, model_was_asked: bool) -> list[str]:
    """The lines to show, from the evidence. There are none if no unit was weak at the last build."""
    evidence = evidence_files.read_evidence(settings, name)
    units = measured_in(evidence) if evidence else {}
    weak = {unit: each for unit, each in units.items() if each.strength and each.strength.is_weak}
    if not weak:
        return []
    if read_status(settings, [name]).states[name].problems:
        # The wrong result in the evidence may have been ruled out since.
        return [
            "the spec was weak at the last build, and an example settles only one call",
            f"run `specc build {name}` to see whether a postcondition is still missing",
        ]
    spec = read_specs(settings, [name])[name]
    lines, advice = [], []
    for unit, measured in weak.items():
        call = measured.wrong_result.removeprefix("`").partition("` could ")[0]
        if _is_unspecified(spec, call):
            lines.append(f"{unit}: weak spec, but you said that any answer to `{call}` will do")
        else:
            lines.append(f"{unit}: weak spec, since {measured.wrong_result}")
            advice = [ADD_POSTCONDITION, SEE_GUIDE]
    if advice and not model_was_asked:
        advice.append(f"with a hosted model, `specc refine {name} --conditions` proposes postconditions")
    return [*lines, *advice]


def _is_unspecified(spec: Spec, call: str) -> bool:
    try:
        return spec.is_unspecified(call)
    except SyntaxError:  # The call was cut out of a sentence, so it may not be whole.
        return False
