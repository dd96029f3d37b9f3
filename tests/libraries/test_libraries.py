"""Specs written from the documentation of real libraries: thin wrappers pass, and planted bugs fail."""

from pathlib import Path

import pytest

from specc.gate.gate import Gate
from specc.gate.results import Candidate
from specc.project.settings import Settings
from tests.contracts.support import parsed, pasted

pytestmark = pytest.mark.slow

HERE = Path(__file__).parent
BUGS = {
    "bisection": {
        "bisect_left": ("(a, x, lo, hi)", "(a, x, lo, hi or None)"),
        "bisect_right": ("bisect.bisect_right", "bisect.bisect_left"),
        "insort": ("bisect.insort(a, x)", "a.insert(bisect.bisect(a, int(x)), x)"),
    },
    "heaps": {
        "heappush": (
            "heapq.heappush(heap, item)",
            "heap.insert(0 if heap and item < heap[0] else len(heap), item)",
        ),
        "heappop": ("heapq.heappop(heap)", "heap.pop(0)"),
        "nsmallest": ("(n, iterable, key)", "(n, sorted(iterable), key)"),
        "merge": ("reverse=reverse", "reverse=False"),
    },
    "wrapping": {
        "wrap": ("wrap(text, width)", "wrap(text, width, break_long_words=False)"),
        "shorten": ("return textwrap.shorten", "return text if len(text) < width else textwrap.shorten"),
        "indent": ("prefix, predicate)", "prefix, predicate or (lambda line: line != '\\n'))"),
    },
    "rationals": {
        "Ratio": ("math.floor(", "math.trunc("),
        "limit_denominator": ("(max_denominator)", "(max(max_denominator - 1, 1))"),
        "rounded": ("round(value)", "math.floor(value + Fraction(1, 2))"),
    },
    "averages": {
        "median": ("median(data)", "median(set(data))"),
        "multimode": ("statistics.multimode(data)", "sorted(statistics.multimode(data))"),
        "variance": ("variance(data)", "variance([abs(x) for x in data])"),
    },
    "iterating": {
        "Peekable": ("prepend(*items)", "prepend(*reversed(items))"),
        "chunked": ("n, strict)", "n)"),
        "unique_everseen": (
            "(iterable, key)",
            "(more_itertools.unique_justseen(iterable), key or str.strip)",
        ),
        "partition": (
            "more_itertools.partition(pred, iterable)",
            "(x for x in iterable if not pred(x)), filter(pred, iterable)",
        ),
        "one": ("one(iterable)", "one(set(iterable))"),
    },
    "tables": {
        "cumsum": ("np.cumsum(a)", "np.cumsum(a, out=a)"),
        "drop_duplicates": ('("brand")', '("brand", keep="last")'),
        "fillna": ("series.fillna(value)", "series.replace(0.0, value).fillna(value)"),
    },
}


@pytest.fixture(scope="module")
def gate(tmp_path_factory):
    with Gate(Settings(tmp_path_factory.mktemp("project"), inputs=300, paths=5)) as gate:
        yield gate


def library(name):
    spec = parsed((HERE / "specs" / f"{name}.yaml").read_text("utf-8"), name)
    return spec, (HERE / "wrappers" / f"{name}.py").read_text("utf-8")


@pytest.mark.parametrize("name", BUGS)
def test_thin_wrappers_are_accepted(project, name):
    ran = project.run("verify", f"{HERE}/specs/{name}.yaml", f"{HERE}/wrappers/{name}.py", "--format", "json")
    assert ran.json[0].get("verdict") == "accepted", ran.findings
    assert {unit.name for unit in library(name)[0].units} == BUGS[name].keys()


@pytest.mark.parametrize(("name", "unit"), [(name, unit) for name in BUGS for unit in BUGS[name]])
def test_the_search_finds_a_planted_bug_with_a_call_that_runs(gate, name, unit):
    spec, code = library(name)
    right, wrong = BUGS[name][unit]
    assert code.count(right) == 1
    report = gate.judge(Candidate(spec, code.replace(right, wrong), focus=[unit]), ["properties"])
    assert report.verdict == "rejected", report.findings
    finding = report.errors[0]
    assert finding.unit == unit
    if finding.rule == "missing-exception":
        with pytest.raises(ValueError):
            pasted(code, finding.call)
    else:
        pasted(code, finding.call)
