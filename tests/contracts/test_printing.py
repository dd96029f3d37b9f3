"""Values come back unchanged from their written forms."""

import datetime
import functools
from zoneinfo import ZoneInfo

from hypothesis import example, given

from specc.contracts.values.compare import same
from specc.contracts.values.plans import Recipe, Step, Stream
from specc.contracts.values.printing import ValuePrinter
from tests.contracts.plans import CASES, SEEDED, VALUES
from tests.contracts.support import function_spec, open_session, parsed


@functools.cache
def session():
    return open_session(parsed(function_spec("def f() -> None")), "def f(): pass")


@SEEDED
@given(VALUES)
@example(b"<f at 0x1f>")
@example(bytearray(b"_specc_1.mod"))
@example(complex("inf-1j"))
@example(datetime.UTC)
@example(datetime.datetime(2024, 1, 1, tzinfo=ZoneInfo("Europe/Paris")))
@example(-(10**3500))
def test_a_printed_value_can_be_pasted_with_no_imports(value):
    text = ValuePrinter(lambda kind: None, {}).value(value)
    assert same(eval(text, {}), value, strict=True), text


@SEEDED
@given(CASES)
def test_a_stored_input_is_read_back_and_stored_the_same(case):
    text = session().stored(case)
    again = session().stored_case(text)
    assert same(again, case, strict=True), text
    assert session().stored(again) == text


def test_the_stored_form_is_the_one_that_releases_wrote():
    case = {
        "self": Recipe("Bag", (Step("__init__", {}), Step("add", {"items": Stream((1,), True)}))),
        "at": datetime.time(1, tzinfo=datetime.UTC),
    }
    assert session().stored(case) == (
        "{'self': Recipe('Bag', (Step('__init__', {}), Step('add', {'items': Stream((1,), True)}))), "
        "'at': __import__('datetime').time(1, 0, tzinfo=__import__('datetime').timezone.utc)}"
    )
