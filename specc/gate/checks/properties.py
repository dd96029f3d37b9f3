"""The `properties` check: the contracts and laws on generated inputs, after the stored counterexamples."""

from collections.abc import Sequence

from specc.gate.replies import result_of
from specc.gate.results import Result
from specc.gate.run import GateRun
from specc.jobs.checks import PROPERTIES, PropertiesRequest


def check_properties(run: GateRun, input_sources: Sequence[str] | None = None) -> list[Result]:
    """The gate searches with every source of inputs. `bench.ablation` names some, to measure each one."""

    def check(target: str) -> Result:
        past = run.candidate.counterexamples.get(target, ())
        request = PropertiesRequest(target, past, input_sources, run.keeps_corpus)
        return result_of(run.spec, "properties", target, run.jobs.run(PROPERTIES, request))

    return run.in_parallel(check, run.targets)
