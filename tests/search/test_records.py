"""Records of every library are generated, mutated, shrunk, stored and printed in the same way."""

import pytest

from specc.contracts.values.compare import same
from tests.contracts.support import check, check_function

HEAD = """
import attrs, dataclasses, enum, pydantic
from datetime import date, datetime
from decimal import Decimal
from typing import Annotated, Generic, NamedTuple, TypeVar
from pydantic import BaseModel, ConfigDict, Field
T = TypeVar("T")
"""
FIELDS = "\n    seats: int\n    price: int\n"
TICKETS = {
    "model": "class Ticket(BaseModel):" + FIELDS,
    "frozen model": "class Ticket(BaseModel, frozen=True, extra='forbid', strict=True):" + FIELDS,
    "pydantic dataclass": "@pydantic.dataclasses.dataclass\nclass Ticket:" + FIELDS,
    "attrs": "@attrs.frozen(kw_only=True)\nclass Ticket:" + FIELDS,
    "old attrs": "import attr\n@attr.s\nclass Ticket:\n    seats = attr.ib(type=int)\n"
    "    price = attr.ib(validator=attr.validators.instance_of(int))",
    "generic base": "@dataclasses.dataclass\nclass Row(Generic[T]):\n    seats: T\n"
    "@dataclasses.dataclass\nclass Ticket(Row[int]):\n    price: int",
    "slots": "class Ticket:\n    __slots__ = ('seats', 'price')\n"
    "    def __init__(self, seats: int, *, price: int):\n        self.seats, self.price = seats, price",
}


def round_trips(checked):
    """Each input that was tried is read back from its stored form, and pasted, as the same value."""
    session, target = checked.search.target.session, checked.search.target
    for case in checked.search.valid[::5]:
        again = session.stored_case(session.stored(case))
        assert same(session.built(again), session.built(case), strict=True), session.stored(case)
        *imports, call = target.written(case).splitlines()
        assert "__import__" not in call
        names = {**session.run.names, "f": lambda *args: list(args)}
        exec("\n".join(imports), names)
        assert same(eval(call, names), session.built(list(case.values())), strict=True), call


@pytest.mark.parametrize("library", TICKETS)
def test_a_failure_inside_a_record_is_found_and_shrunk(library):
    checked = check_function(
        "def f(tickets: list[Ticket]) -> bool",
        "return not any(each.seats == 417 and each.price > 2 for each in tickets)",
        types=HEAD + TICKETS[library],
        postconditions=["result"],
        budget=600,
    )
    checked.fails("postcondition", "f([Ticket(seats=417, price=3)])")
    assert checked.replay() is False


ORDER = """
class Kind(str, enum.Enum):
    A = "a"
    B = "b"
class Box(BaseModel, Generic[T]):
    item: T
class Order(BaseModel):
    lines: list["Line"] = Field(min_length=1, max_length=3)
    code: str = Field(alias="order-code", pattern=r"^[A-Z]{2}\\d$")
    kind: Kind = Field(validation_alias=pydantic.AliasChoices("type", "sort"))
    at: pydantic.AwareDatetime
    id: pydantic.UUID4
    box: Box[Decimal]
    site: pydantic.HttpUrl | None = None
    secret: pydantic.SecretStr | None = None
    fee: Decimal = 0
    _seen: list[int] = pydantic.PrivateAttr(default_factory=list)
class Line(BaseModel):
    model_config = ConfigDict(use_enum_values=True)
    count: int = Field(ge=1000, le=1005)
    price: Decimal = Field(gt=0, max_digits=5, decimal_places=2)
    kind: Kind
    label: str

    @pydantic.field_validator("label")
    @classmethod
    def tagged(cls, label):
        if "a" in label:
            raise ValueError("no a")
        return "#" + label
"""


def test_nested_models_meet_their_constraints_and_can_be_pasted():
    checked = check_function(
        "def f(order: Order) -> Order",
        "return order.model_copy()",
        types=HEAD + ORDER,
        postconditions=["result == order", "all(1000 <= each.count <= 1005 for each in order.lines)"],
        budget=100,
    )
    round_trips(checked.passes(at_least=100))


@pytest.mark.parametrize(
    "definition",
    [
        "@attrs.define\nclass Money:\n    _cents: int = attrs.field(converter=lambda units: units * 100)",
        "def cents(text: str) -> int:\n    return len(text)\n"
        "@attrs.define\nclass Money:\n    cents: int = attrs.field(converter=cents)",
        "@attrs.define\nclass Money:\n    cents: int = attrs.field(validator=attrs.validators.ge(10**6))\n"
        "    tags: list[str] = attrs.Factory(list)\n    name: str = attrs.field(init=False, default='x')",
        "@dataclasses.dataclass\nclass Money:\n    units: dataclasses.InitVar[int]\n    cents: int = 0\n"
        "    def __post_init__(self, units):\n        self.cents += 100 * units",
        "class Money:\n    def __init__(self, units: int, /):\n        self.cents = 100 * units",
        "class Money(pydantic.RootModel[list[int]]):\n    pass",
        "class Money(str):\n    pass",
        "@dataclasses.dataclass\nclass Row(Generic[T]):\n    seats: T\nclass Money(Row[str]):\n    pass",
    ],
)
def test_a_constructor_may_change_its_arguments(definition):
    checked = check_function("def f(money: Money) -> None", "pass", types=HEAD + definition, budget=50)
    round_trips(checked.passes(at_least=30))


def test_the_reported_call_has_the_arguments_from_before_the_converter():
    checked = check_function(
        "def f(money: Money) -> bool",
        "return money.cents < 250",
        types=HEAD + "@attrs.define\nclass Money:\n    cents: int = attrs.field(converter=lambda n: n * 100)",
        postconditions=["result"],
        examples=["f(Money(1))"],
    )
    checked.fails("postcondition", "f(Money(cents=3))")


def test_a_field_that_does_not_matter_is_left_out_of_the_call():
    types = HEAD + "class User(BaseModel):\n    age: int\n    name: str = 'x'\n    email: str | None = None"
    checked = check_function(
        "def f(user: User) -> bool", "return user.age < 7", types=types, postconditions=["result"]
    )
    checked.fails("postcondition", "f(User(age=7))")


@pytest.mark.parametrize("library", ["model", "attrs", "slots"])
def test_changing_a_record_is_a_mutation(library):
    body = "object.__setattr__(ticket, 'seats', ticket.seats + 1)"
    check_function("def f(ticket: Ticket) -> None", body, types=HEAD + TICKETS[library]).fails("mutation")


def test_a_model_that_skipped_validation_is_no_valid_result():
    types = HEAD + "class Stock(BaseModel):\n    units: int = Field(ge=0)"
    body = "return stock.model_copy(update={'units': stock.units - 1})"
    failure = check_function("def f(stock: Stock) -> Stock", body, types=types).fails("return-type")
    assert failure.message == "f returned Stock(units=-1), in which -1 breaks the constraint ge=0"


def test_a_generic_model_need_not_repeat_its_argument():
    types = HEAD + "class Box(BaseModel, Generic[T]):\n    item: T"
    for body in ("return Box(item=n)", "return Box[int](item=n)"):
        check_function("def f(n: int) -> Box[int]", body, types=types, budget=10).passes()
    check_function("def f(n: int) -> Box[int]", "return Box(item='')", types=types).fails("return-type")


@pytest.mark.parametrize(
    ("decorator", "bases"),
    [("", "(BaseModel)"), ("@attrs.define\n", ""), ("@attrs.define(kw_only=True)\n", "")],
)
def test_a_class_of_the_spec_may_be_a_model(decorator, bases):
    spec = f"""
        types: |
          import attrs
          from pydantic import BaseModel, PositiveInt
        classes:
          - signature: {f"{decorator}class Stock{bases}"!r}
            attributes: {{units: PositiveInt}}
            methods:
              - signature: "def boxes(self) -> int"
                postconditions: result == self.units // 6
            examples: Stock(units=13).boxes() == 2
    """.replace("'", '"')
    code = f"{decorator}class Stock{bases}:\n    units: PositiveInt\n    def boxes(self):\n        return "
    check(spec, code + "self.units // 6", inputs=60).passes()
    failure = check(spec, code + "min(self.units // 6, 2)").fails("postcondition")
    assert failure.call in (f"my_stock = Stock({each})\nmy_stock.boxes()" for each in ("18", "units=18"))


def test_a_validator_may_take_a_result_past_its_constraint():
    types = HEAD + (
        "class Tag(BaseModel):\n"
        "    text: Annotated[str, Field(max_length=2), pydantic.AfterValidator(lambda text: '#' + text)]"
    )
    check_function("def f() -> Tag", "return Tag(text='ab')", types=types).passes()


def test_a_counterexample_that_the_release_stored_is_still_tried():
    checked = check_function(
        "def f(row: Row) -> None",
        "assert row.day != date(1871, 3, 5)",
        types=HEAD + "@dataclasses.dataclass\nclass Row:\n    day: date",
        past=["{'row': Row(day=__import__('datetime').date(1871, 3, 5))}"],
        sources=(),
    )
    checked.fails("unexpected-exception", "f(Row(day=date(1871, 3, 5)))")
