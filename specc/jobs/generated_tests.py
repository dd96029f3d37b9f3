"""The job that writes the tests of an accepted module."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from specc.jobs.protocol import Job


@dataclass(frozen=True)
class WriteTestsRequest:
    """`corpus` and `counterexamples` hold stored inputs by target."""

    corpus: Mapping[str, Sequence[str]]
    counterexamples: Mapping[str, Sequence[str]]
    folders: Sequence[str]
    """The paths from the tests to the built packages, and to the project's own modules."""


@dataclass(frozen=True)
class WriteTestsReply:
    """The test file without its header. Every test in it has passed."""

    source: str


WRITE_TESTS = Job("specc.jobs.child.test_writer.job:write_tests", WriteTestsRequest, WriteTestsReply)
