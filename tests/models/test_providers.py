"""What particular providers answer, in the shapes that they document."""

import json

import pytest

from specc.models import ModelBudget, OverBudget, PromptFiltered, PromptTooLong
from specc.models.hosted import HostedModel, RetryPolicy
from tests.loopback import Fail, Loopback, Raw, Say
from tests.models.support import refusal, request

GEMINI_REPLY = {
    "candidates": [{"content": {"role": "model", "parts": [{"text": "code"}]}}],
    "usageMetadata": {},
}


@pytest.fixture(autouse=True)
def keys(monkeypatch):
    for provider in ("AZURE", "GEMINI", "OPENAI", "OPENROUTER"):
        monkeypatch.setenv(f"{provider}_API_KEY", "made-up")
    monkeypatch.setenv("AZURE_API_VERSION", "2025-01-01-preview")


def model(server, name="openai/x", progress=lambda news: None):
    return HostedModel(name, server.url, progress, RetryPolicy(reply=30, waits=(0, 0)))


def as_json(body, status=200):
    return Raw(json.dumps(body), status, "application/json")


def caps(server):
    return [seen.body["max_tokens"] for seen in server.history]


def refusing(*names):
    def respond(seen):
        for name in names:
            if name in seen.body:
                return Fail(400, f"Unsupported parameter: '{name}' is not supported with this model.")
        return "code"

    return respond


@pytest.mark.parametrize("name", ["openai/alias", "azure/deployment"])
def test_refused_parameters_are_dropped_or_renamed_and_remembered(name):
    with Loopback(respond=refusing("temperature", "seed", "max_tokens")) as server:
        hosted = model(server, name)
        assert [hosted.ask(request(max_tokens=500)).text for _ in range(2)] == ["code", "code"]
    assert len(server.history) == 5
    assert server.history[-1].body.keys() == {"model", "messages", "max_completion_tokens"}


def test_a_budget_is_not_kept_by_dropping_the_cap():
    with Loopback(respond=refusing("max_tokens", "max_completion_tokens")) as server:
        assert "a budget cannot be kept" in refusal(model(server).ask, request(max_tokens=500)).message


@pytest.mark.parametrize(("name", "is_sent"), [("gemini-2.5-flash", True), ("gemini-3.5-flash", False)])
def test_gemini_3_gets_no_low_temperature(name, is_sent):
    with Loopback(as_json(GEMINI_REPLY)) as server:
        assert model(server, f"gemini/{name}").ask(request(temperature=0.4)).text == "code"
    assert (server.history[0].body["generationConfig"].get("temperature") == 0.4) == is_sent


def reasoning_for(tokens):
    def respond(seen):
        cap = seen.body["max_tokens"]
        return Say("code", tokens_out=tokens) if cap >= tokens else Say(None, cut_off=True, tokens_out=cap)

    return respond


def test_the_cap_rises_for_a_model_that_reasons(tmp_path):
    budget, news = ModelBudget(tmp_path, max_tokens=100_000), []
    with Loopback(respond=reasoning_for(10_000)) as server:
        hosted = model(server, progress=news.append)
        assert [budget.ask(hosted, request(text), "m").text for text in "ab"] == ["code", "code"]
    assert caps(server) == [4096, 16_384, 16_384]
    assert "all reasoning" in news[0] and budget.spent.tokens_out == 24_096


def test_a_budget_that_reasoning_uses_up_says_so(tmp_path):
    budget = ModelBudget(tmp_path, max_tokens=9000)
    with Loopback(respond=reasoning_for(10_000)) as server, pytest.raises(OverBudget, match="on reasoning"):
        budget.ask(model(server), request(), "m")
    assert len(server.history) == 2 and sum(caps(server)) <= 9000
    assert not list(tmp_path.rglob("*.pending.json"))


def gemini_quota(quota_id):
    details = [
        {"@type": "type.googleapis.com/google.rpc.QuotaFailure", "violations": [{"quotaId": quota_id}]},
        {"@type": "type.googleapis.com/google.rpc.RetryInfo", "retryDelay": "26s"},
    ]
    return as_json(
        {"error": {"code": 429, "message": "You exceeded your current quota", "details": details}}, 429
    )


def test_geminis_quota_for_a_minute_is_waited_for():
    news = []
    with Loopback(gemini_quota("GenerateRequestsPerMinutePerProjectPerModel-FreeTier")) as server:
        hosted = model(server, "gemini/x", lambda line: (news.append(line), hosted.close()))
        refusal(hosted.ask, request())
    assert news[0].endswith("trying again in 26 s")


def test_geminis_quota_for_a_day_is_not():
    with Loopback(gemini_quota("GenerateRequestsPerDayPerProjectPerModel-FreeTier")) as server:
        finding = refusal(model(server, "gemini/x").ask, request())
    assert finding.rule == "model-quota" and "tomorrow" in finding.help


def test_geminis_400_for_a_bad_key_names_the_key():
    error = {
        "code": 400,
        "message": "API key not valid. Please pass a valid API key.",
        "status": "INVALID_ARGUMENT",
    }
    with Loopback(as_json({"error": error}, 400)) as server:
        finding = refusal(model(server, "gemini/x").ask, request())
    assert finding.rule == "model-key" and "GEMINI_API_KEY" in finding.help


def completion(choice):
    message = {"role": "assistant", "content": "code"}
    usage = {"prompt_tokens": 3, "completion_tokens": 2, "total_tokens": 5, "cost": 0.25}
    return as_json({"choices": [{"index": 0, "message": message, **choice}], "usage": usage})


@pytest.mark.parametrize("name", ["openrouter/maker/x", "openai/x"])
def test_openrouters_cost_is_used_and_its_errors_are_read(name):
    failed = completion({"finish_reason": "error", "error": {"code": 502, "message": "the provider is down"}})
    no_credit = as_json({"error": {"code": 402, "message": "Insufficient credits"}})
    news = []
    with Loopback(failed, completion({"finish_reason": "stop"}), no_credit) as server:
        hosted = model(server, name, news.append)
        assert hosted.ask(request()).cost == 0.25
        finding = refusal(hosted.ask, request())
    assert "HTTP 502: the provider is down" in news[0]
    assert (finding.rule, len(server.history)) == ("model-quota", 3)


@pytest.mark.parametrize(
    "step",
    [
        Fail(400, "The response was filtered", "content_filter"),
        Fail(400, "Invalid prompt: your prompt was flagged", "invalid_prompt"),
        Fail(403, "x requires moderation. Your input was flagged"),
    ],
)
def test_a_content_filter_is_named(step):
    with Loopback(step) as server, pytest.raises(PromptFiltered):
        model(server).ask(request())


def test_a_request_that_is_too_large_for_the_rate_limit_is_not_retried():
    step = Fail(429, "Request too large for x on tokens per min (TPM): Limit 30000, Requested 45000.")
    with Loopback(step) as server, pytest.raises(PromptTooLong):
        model(server).ask(request())


@pytest.mark.parametrize(("room", "sent"), [(1500, [4000, 2000, 1000]), (100, [4000, 2000, 1000, 500])])
def test_the_cap_is_lowered_for_a_server_with_a_small_context(room, sent):
    def respond(seen):
        if (cap := seen.body["max_tokens"]) <= room:
            return "code"
        return Fail(
            400,
            f"'max_tokens' or 'max_completion_tokens' is too large: {cap}. Context length: 9999",
        )

    with Loopback(respond=respond) as server:
        if room > sent[-1]:
            assert model(server).ask(request(max_tokens=4000)).text == "code"
        else:
            assert refusal(model(server).ask, request(max_tokens=4000)).rule == "prompt-too-long"
    assert caps(server) == sent


@pytest.mark.parametrize(("day", "is_cited"), [("2020-02-03", True), ("2999-01-01", False)])
def test_a_404_cites_the_day_on_which_the_model_was_retired(monkeypatch, day, is_cited):
    monkeypatch.setattr(HostedModel, "_look_up", lambda self: ("openai", {"deprecation_date": day}))
    with Loopback(Fail(404)) as server:
        assert (day in refusal(model(server).ask, request()).help) == is_cited
