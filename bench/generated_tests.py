"""How many wrong programs fail the tests that specc generates for each task's reference.

    python -m bench.generated_tests DATA [--tasks N] [--skip N] [--labels reference,wrong]

The gate searches each reference once, with its default budget. Each program then takes the reference's place,
and a new process calls the tests in order, up to the first that fails. Exit 1 if a reference does not pass.
"""

import argparse
import multiprocessing
import resource
import runpy
import sys
import tempfile
from collections import Counter
from pathlib import Path

import hypothesis

from bench.cases import Case, load
from bench.output import log, print_table
from specc.emit.generated_tests import SHARED_MODULE, shared_source
from specc.gate.gate import Gate
from specc.gate.generated_tests import generated_tests
from specc.gate.results import Candidate
from specc.project.settings import Settings

CPU_SECONDS, MEMORY_BYTES = 10, 2 << 30
FAILED_AT = {"example": 10, "corpus": 11, "contract": 12}
"""The exit code of a program's process, by the kind of test that failed."""
OUTCOMES = {0: "Pass", 10: "Fail an example", 11: "Fail the corpus", 12: "Fail `@given`"}
UNFINISHED = "Do not import or finish"


def tests_of(gate: Gate, case: Case) -> str:
    candidate = Candidate(case.spec(), case.reference)
    return generated_tests(gate, candidate, gate.judge(candidate, only=["properties"]))


def run_tests(path: Path) -> None:
    """Runs in a process of its own."""
    resource.setrlimit(resource.RLIMIT_CPU, (CPU_SECONDS, CPU_SECONDS))
    resource.setrlimit(resource.RLIMIT_AS, (MEMORY_BYTES, MEMORY_BYTES))
    sys.dont_write_bytecode = True
    hypothesis.configuration.set_hypothesis_home_dir(path.parent / ".hypothesis")
    hypothesis.settings.register_profile("unshrunk", phases=[hypothesis.Phase.generate])
    hypothesis.settings.load_profile("unshrunk")
    for name, test in runpy.run_path(str(path)).items():
        if name.startswith("test_"):
            try:
                test()
            except Exception:
                sys.exit(FAILED_AT[name.rstrip("_0123456789").rpartition("_")[2]])


def outcome_of(code: str, path: Path) -> str:
    (path.parent.parent / "task.py").write_text(code, "utf-8")
    process = multiprocessing.get_context("fork").Process(target=run_tests, args=[path])
    process.start()
    process.join()
    return OUTCOMES.get(process.exitcode, UNFINISHED)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path, help="a gzipped file of cases, as `bench.cases` reads")
    parser.add_argument("--skip", type=int, default=0, help="leave out the first so many tasks")
    parser.add_argument("--tasks", type=int, help="take only so many")
    parser.add_argument("--labels", default="reference,wrong")
    args = parser.parse_args()
    cases, labels = load(args.data)[args.skip :][: args.tasks], args.labels.split(",")

    counts = {label: Counter[str]() for label in labels}
    with tempfile.TemporaryDirectory() as folder:
        with Gate(Settings(Path(folder)), keeps_corpus=True) as gate:
            files = [tests_of(gate, case) for case in cases]
        path = Path(folder, "build/tests/test_task.py")
        path.parent.mkdir(parents=True)
        path.with_name(f"{SHARED_MODULE}.py").write_text(shared_source(), "utf-8")
        for case, text in zip(cases, files, strict=True):
            path.write_text(text, "utf-8")
            for label, program in case.labelled(labels):
                outcome = outcome_of(program.code, path)
                counts[label][outcome] += 1
                log(case.task, label, program.id, outcome)
    outcomes = [*OUTCOMES.values(), UNFINISHED]
    rows = [
        [f"{found.total()} {label}", *(found[each] for each in outcomes)] for label, found in counts.items()
    ]
    print_table(["Programs", *outcomes], rows)
    longest = max(len(f"{text}{shared_source()}".splitlines()) for text in files)
    print(f"\nThe longest tests have {longest} lines, with the shared file.")
    print(f"{sum('@given' in text for text in files)} of {len(files)} files have a `@given` test.")
    references = counts.get("reference", Counter())
    return int(references[OUTCOMES[0]] < references.total())


if __name__ == "__main__":
    sys.exit(main())
