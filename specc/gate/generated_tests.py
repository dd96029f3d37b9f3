"""Has the tests of an accepted module written and run in the sandbox. This changes no verdict."""

import posixpath

from specc.emit.generated_tests import import_test, tests_header
from specc.gate.gate import Gate
from specc.gate.results import Candidate, Report
from specc.jobs.generated_tests import WRITE_TESTS, WriteTestsReply, WriteTestsRequest
from specc.project import layout


def generated_tests(gate: Gate, candidate: Candidate, report: Report) -> str:
    """The text of the test file. `report` must come from a gate that `keeps_corpus`."""
    spec, tests = candidate.spec, layout.tests_folder(gate.settings)
    roots = [gate.settings.out, *sorted(report.imported.roots)]
    folders = [posixpath.relpath(f"/{root}", f"/{tests}") for root in roots]
    corpus = {result.target: result.corpus for result in report.results if result.corpus}
    request = WriteTestsRequest(corpus, candidate.counterexamples, folders)
    reply = gate.workers.submit(gate.jobs(candidate).run, WRITE_TESTS, request).result()
    source = reply.source if isinstance(reply, WriteTestsReply) else import_test(spec.name, folders)
    return f"{tests_header(spec.name, spec.path)}\n{source}"
