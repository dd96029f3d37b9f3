"""Requests and replies survive the trip through JSON, and nothing of another shape is let in."""

import json
from dataclasses import dataclass, replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from specc.jobs.checks import Branch, CheckReply, Coverage, ExamplesRequest, SymbolicReply
from specc.jobs.codec import DecodeError, decode, encode
from specc.jobs.protocol import JobCrash, ProblemReport

COVERAGE = Coverage({"f/raises/0": 2}, [Branch(0, 4, True)], [0])
FULL = CheckReply(
    3,
    2,
    1,
    COVERAGE,
    {"{'x': 0}": "time"},
    corpus=["{'x': 2}"],
    sample=["{'x': 1}"],
    warnings=[ProblemReport("a", "b")],
)
JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False) | st.text(max_size=3),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.text(max_size=3), inner, max_size=2),
    max_leaves=4,
)


@dataclass(frozen=True)
class Shapes:
    pair: tuple[str, int | None]
    many: tuple[float, ...]


@pytest.mark.parametrize(
    "value",
    [
        SymbolicReply(FULL, proved=True),
        replace(FULL, failure=JobCrash("no result")),
        replace(FULL, failure=ProblemReport("exit", "it ends", in_spec=True)),
        ExamplesRequest("holdout"),
        Shapes(("a", None), (1.5, 2)),
    ],
)
def test_a_value_survives_json(value):
    assert decode(type(value), json.loads(json.dumps(encode(value)))) == value


@pytest.mark.parametrize(
    ("kind", "value", "place"),
    [
        (CheckReply, [], "CheckReply does not have"),
        (CheckReply, {"count": 5}, "CheckReply does not have"),
        (CheckReply, encode(FULL) | {"extra": 1}, "CheckReply does not have"),
        (CheckReply, encode(FULL) | {"count": True}, "CheckReply.count"),
        (CheckReply, encode(FULL) | {"count": "5"}, "CheckReply.count"),
        (CheckReply, encode(FULL) | {"failure": {}}, "CheckReply.failure"),
        (CheckReply, encode(FULL) | {"crashing_inputs": {"x": 1}}, "CheckReply.crashing_inputs"),
        (ExamplesRequest, {"section": "other"}, "ExamplesRequest.section"),
        (Shapes, {"pair": ["a"], "many": []}, "Shapes.pair"),
        (Shapes, {"pair": ["a", 1], "many": "12"}, "Shapes.many"),
    ],
)
def test_another_shape_is_refused_at_its_place(kind, value, place):
    with pytest.raises(DecodeError, match=place):
        decode(kind, value)


@settings(max_examples=100, derandomize=True, database=None, deadline=None)
@given(st.sampled_from(sorted(encode(FULL))), JSON)
def test_any_value_in_a_field_is_either_kept_exactly_or_refused(field, value):
    sent = encode(FULL) | {field: value}
    try:
        decoded = decode(CheckReply, sent)
    except DecodeError:
        return
    assert json.dumps(encode(decoded)) == json.dumps(sent)
