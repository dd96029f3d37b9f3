"""Writes each part of a test file, and then runs the whole file."""

from specc.contracts.exceptions import Violation
from specc.jobs.child.handler import Context, handles
from specc.jobs.child.test_writer.drawn_inputs import DrawnInputTest
from specc.jobs.child.test_writer.examples import example_tests
from specc.jobs.child.test_writer.source_file import SourceFile
from specc.jobs.child.test_writer.stored_inputs import StoredInputTests
from specc.jobs.child.test_writer.trial import Trial, ending_of
from specc.jobs.generated_tests import WRITE_TESTS, WriteTestsReply, WriteTestsRequest
from specc.search.targets import targets_of


@handles(WRITE_TESTS)
def write_tests(request: WriteTestsRequest, context: Context) -> WriteTestsReply:
    session = context.open_session()
    file = SourceFile(session, request.folders)
    trial = Trial(context.module, file)
    examples = example_tests(session, file, trial)
    laws = {law.name: f"law_{number}" for number, law in enumerate(session.spec.laws, 1)}
    parts = []
    for name, target in targets_of(session).items():
        stored = StoredInputTests(target, laws.get(name, name), file, trial)
        parts += examples.get(name, [])
        parts += stored.write(request.corpus.get(name, ()), request.counterexamples.get(name, ()))
        parts += DrawnInputTest(stored, context.module.inputs).write()

    names = trial.load(parts)
    tests = [test for name, test in names.items() if name in file.tests]
    if not tests or any(ending_of(test) != "passed" for test in tests):
        raise Violation("generated-tests", "the tests do not pass as one file")
    return WriteTestsReply(file.text(parts))
