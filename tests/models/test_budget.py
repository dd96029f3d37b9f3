import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from specc.models import ModelBudget, OverBudget, Price, Reply
from specc.models.base import failure, most_tokens_in
from specc.usage import Usage
from tests.models.support import refusal, request
from tests.scripted import ScriptedModel

PRICE = Price(0.001, 0.002)


def worst_case(asked):
    tokens = most_tokens_in(asked), asked.max_tokens
    return Reply("x", "scripted", *tokens, PRICE.of(*tokens), truncated=True)


def test_spending_adds_up_and_an_unknown_price_is_not_free(tmp_path):
    budget, priced = ModelBudget(tmp_path), ScriptedModel("abcd", "abcd", price=PRICE)
    budget.ask(priced, request("12345678"), "a")
    assert budget.spent == Usage(requests=1, tokens_in=2, tokens_out=1, cost=0.004)
    budget.ask(ScriptedModel("abcd", price=None), request(), "b")
    budget.ask(priced, request(), "c")
    assert (budget.spent.requests, budget.spent.cost) == (3, None)


@pytest.mark.parametrize("limit", [{"max_tokens": 5000}, {"max_cost": 9.0}])
def test_a_budget_holds_under_threads_and_is_used(tmp_path, limit):
    together = threading.Barrier(4, timeout=60)

    def respond(asked):
        if asked in model.history[:4]:
            together.wait()
        return worst_case(asked)

    budget, model = ModelBudget(tmp_path, **limit), ScriptedModel(respond=respond, price=PRICE)
    with ThreadPoolExecutor(16) as pool:
        asks = [pool.submit(budget.ask, model, request(str(n)), str(n)) for n in range(32)]
    assert {type(ask.exception()) for ask in asks} == {type(None), OverBudget}
    spent = budget.spent
    used = spent.cost if "max_cost" in limit else spent.tokens_in + spent.tokens_out
    assert 0.95 <= used / sum(limit.values()) <= 1


@pytest.mark.parametrize(("option", "flag"), [("max_tokens", "--max-tokens"), ("max_cost", "--max-cost")])
def test_an_empty_budget_asks_nothing(tmp_path, option, flag):
    with pytest.raises(OverBudget, match=flag):
        ModelBudget(tmp_path, **{option: 0}).ask(ScriptedModel(price=PRICE), request(), "m")


def test_a_free_model_fits_a_cost_of_zero(tmp_path):
    assert ModelBudget(tmp_path, max_cost=0).ask(ScriptedModel("code"), request(), "m").text == "code"


def test_a_failed_request_gives_its_room_back(tmp_path):
    budget, model = (
        ModelBudget(tmp_path, max_tokens=1100),
        ScriptedModel(failure("down", "down", None), "code"),
    )
    assert refusal(budget.ask, model, request(), "m").rule == "down"
    budget.ask(model, request(), "m")
    assert (model.history[1].max_tokens, budget.spent.requests) == (1000, 1)


def test_an_interrupted_build_does_not_pay_twice(tmp_path):
    first, model = ModelBudget(tmp_path), ScriptedModel("one\r\n🙂\u2028", "two", "three", price=PRICE)
    paid = [first.ask(model, request(), "money.split") for _ in range(2)]
    second = ModelBudget(tmp_path, max_cost=0)
    assert [second.ask(model, request(), "money.split") for _ in range(2)] == paid
    assert second.spent == Usage(replayed=2)
    with pytest.raises(OverBudget):
        second.ask(model, request(), "money.split")


def test_settled_replies_stay_as_a_log_and_are_not_replayed(tmp_path):
    first, model = ModelBudget(tmp_path), ScriptedModel("a1", "b1", "a2")
    for topic in "ab":
        first.ask(model, request(), topic)
    first.settle("a")
    second = ModelBudget(tmp_path)
    assert [second.ask(model, request(), topic).text for topic in "ab"] == ["a2", "b1"]
    assert len(list(tmp_path.glob("a/*.json"))) == 2


@pytest.mark.parametrize(
    ("name", "asked"), [("other", request()), ("scripted", request("new")), ("scripted", request(seed=1))]
)
def test_only_the_same_request_to_the_same_model_is_replayed(tmp_path, name, asked):
    ModelBudget(tmp_path).ask(ScriptedModel("old"), request(), "m")
    assert ModelBudget(tmp_path).ask(ScriptedModel("new", name=name), asked, "m").text == "new"


@pytest.mark.parametrize(
    "damage", [lambda text: text[:50], lambda text: text.replace("old", "odd"), lambda text: "[]"]
)
def test_a_damaged_entry_is_asked_again(tmp_path, damage):
    model = ScriptedModel("old", "new")
    ModelBudget(tmp_path).ask(model, request(), "m")
    (path,) = tmp_path.rglob("*.json")
    path.write_text(damage(path.read_text()))
    assert ModelBudget(tmp_path).ask(model, request(), "m").text == "new"


def test_a_reply_that_the_budget_cut_is_not_replayed(tmp_path):
    ModelBudget(tmp_path, max_tokens=300).ask(ScriptedModel(respond=worst_case), request(), "m")
    assert ModelBudget(tmp_path).ask(ScriptedModel("whole"), request(), "m").text == "whole"


def test_an_unwritable_log_is_named(tmp_path):
    (tmp_path / "file").touch()
    assert (
        refusal(ModelBudget(tmp_path / "file").ask, ScriptedModel("x"), request(), "m").rule
        == "log-unwritable"
    )
