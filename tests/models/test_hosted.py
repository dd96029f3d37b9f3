import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from specc.models import ModelBudget, PromptTooLong
from specc.models.hosted import HostedModel, RetryPolicy
from specc.models.message_text import MAX_REPLY_CHARACTERS
from tests.loopback import Drop, Fail, Loopback, Raw, Say, Stall
from tests.models.support import refusal, request

KEY = "made-up-0123456789-abcdefghij"
QUICK = RetryPolicy(reply=30, waits=(0, 0))
both = pytest.mark.parametrize("name", ["openai/x", "anthropic/x"])


@pytest.fixture(autouse=True)
def keyless(monkeypatch):
    for variable in ("OPENAI_API_KEY", "OPENAI_ADMIN_KEY", "ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN"):
        monkeypatch.delenv(variable, raising=False)


def model(server, name="openai/x", retry_policy=QUICK, progress=lambda news: None):
    return HostedModel(name, server.url, progress, retry_policy)


def key_variable(name):
    return f"{name.split('/')[0].upper()}_API_KEY"


@both
def test_a_server_with_no_key_answers_at_an_unknown_price(name):
    with Loopback(Say("code 🙂", tokens_in=7, tokens_out=3)) as server:
        reply = model(server, name).ask(request("é \ud800", prefill="def", temperature=0.5, max_tokens=99))
    assert (reply.text, reply.model, reply.truncated) == ("code 🙂", name, False)
    assert (reply.tokens_in, reply.tokens_out, reply.cost) == (7, 3, None)
    (seen,) = server.history
    assert (seen.prompt, seen.body["temperature"], seen.body["max_tokens"]) == ("é \\ud800", 0.5, 99)


@both
@pytest.mark.parametrize(
    "step",
    [
        Fail(429),
        Fail(429, retry_after="soon"),
        Fail(429, retry_after="Wed, 21 Oct 2015 07:28:00 GMT"),
        Fail(500),
        Fail(503),
        Fail(529),
        Drop(),
        Raw("<html>Bad gateway</html>", 502),
        Raw("<html>Enter your credentials</html>"),
        Raw("{}", content_type="application/json"),
    ],
    ids=lambda step: type(step).__name__,
)
def test_what_can_pass_is_retried_and_is_one_request(name, step, tmp_path, capfd):
    budget, news = ModelBudget(tmp_path), []
    with Loopback(step, "code") as server:
        assert budget.ask(model(server, name, progress=news.append), request(), "m").text == "code"
    assert (len(server.history), budget.spent.requests, len(news)) == (2, 1, 1)
    assert capfd.readouterr() == ("", "")


@both
def test_a_stall_is_retried(name):
    with Loopback(Stall(), respond=lambda seen: "code") as server:
        assert model(server, name, RetryPolicy(reply=0.5, waits=(0,) * 9)).ask(request()).text == "code"


@both
def test_retry_after_is_obeyed_and_close_ends_the_wait(name):
    news = []
    with Loopback(Fail(429, retry_after="300")) as server:
        hosted = model(server, name, progress=lambda line: (news.append(line), hosted.close()))
        refusal(hosted.ask, request())
    assert news[0].endswith("trying again in 300 s")
    assert len(server.history) == 1


@pytest.mark.parametrize("wait", ["86400", "inf", "Fri, 01 Jan 2100 00:00:00 GMT"])
def test_a_very_long_retry_after_stops_at_once(wait):
    with Loopback(Fail(429, retry_after=wait)) as server:
        assert "asks for a wait" in refusal(model(server).ask, request()).message
    assert len(server.history) == 1


@both
def test_retries_end(name):
    with Loopback(respond=lambda seen: Fail(503, "overloaded")) as server:
        finding = refusal(model(server, name).ask, request())
    assert (finding.rule, len(server.history)) == ("model-unavailable", 3)
    assert "HTTP 503: overloaded" in finding.message


@both
@pytest.mark.parametrize(
    ("step", "rule"),
    [
        (Fail(429, "no more", "insufficient_quota"), "model-quota"),
        (Fail(400, "Your credit balance is too low"), "model-quota"),
        (Fail(402), "model-quota"),
        (Fail(401), "model-key"),
        (Fail(403), "model-key"),
        (Fail(404), "model-not-found"),
        (Fail(400), "model-request"),
    ],
)
def test_what_cannot_pass_stops_at_once_with_a_fix(name, step, rule):
    with Loopback(step) as server:
        finding = refusal(model(server, name).ask, request())
    assert (finding.rule, len(server.history)) == (rule, 1)
    assert key_variable(name) in finding.help if rule == "model-key" else finding.help


@both
@pytest.mark.parametrize(
    "step", [Fail(400, "prompt is too long: 9 > 8"), Fail(400, "big", "context_length_exceeded"), Fail(413)]
)
def test_a_prompt_too_long(name, step):
    with Loopback(step) as server, pytest.raises(PromptTooLong):
        model(server, name).ask(request())


@both
def test_a_server_that_was_never_there_stops_at_once_but_one_that_went_is_retried(name):
    with Loopback("code") as server:
        served = model(server, name)
        served.ask(request())
    assert refusal(model(server, name).ask, request()).rule == "model-unreachable"
    assert refusal(served.ask, request()).rule == "model-unavailable"


@both
def test_a_missing_key_is_named(name, monkeypatch):
    with Loopback() as server:
        for variable in ("OPENAI_BASE_URL", "ANTHROPIC_API_BASE"):
            monkeypatch.setenv(variable, server.url)
        finding = refusal(HostedModel(name, None, print, QUICK).ask, request())
    assert (finding.rule, finding.help, server.history) == ("model-key", f"set {key_variable(name)}", [])


def test_a_name_with_no_provider():
    with Loopback() as server:
        assert refusal(model(server, "my-model").ask, request()).rule == "unknown-model"


@both
def test_a_key_reaches_the_server_and_nothing_else(name, monkeypatch, tmp_path, capfd):
    monkeypatch.setenv(key_variable(name), KEY)
    with Loopback(Fail(500, f"saw {KEY}"), f"code {KEY}", Fail(401, f"bad {KEY}")) as server:
        hosted = model(server, name, progress=print)
        reply = ModelBudget(tmp_path).ask(hosted, request(), "m")
        finding = refusal(hosted.ask, request())
    assert KEY in str(server.history[0].headers)
    logs = [path.read_text() for path in tmp_path.rglob("*.json")]
    assert logs
    assert KEY not in str([reply, finding, logs, capfd.readouterr()])


@both
@pytest.mark.parametrize("key", [f"{KEY}\nx", f"“{KEY}”"])
def test_a_badly_pasted_key_is_named_and_not_shown(name, key, monkeypatch):
    monkeypatch.setenv(key_variable(name), key)
    with Loopback(respond=lambda seen: Fail(401)) as server:
        finding = refusal(model(server, name).ask, request())
    assert finding.rule == "model-key"
    assert KEY not in str(finding)


@both
@pytest.mark.parametrize(
    ("say", "text", "truncated"),
    [
        (Say("def f(", cut_off=True), "def f(", True),
        (Say(None), "", False),
        (Say("I cannot help", refused=True), "", False),
        (Say("code", reasoning="hmm"), "code", False),
        (Say("<think>hmm</think>\ncode"), "code", False),
        (Say("<think>hmm", cut_off=True), "", True),
    ],
)
def test_poor_replies_are_replies(name, say, text, truncated):
    with Loopback(say) as server:
        reply = model(server, name).ask(request())
    assert (reply.text, reply.truncated) == (text, truncated)


def test_no_choices_and_no_usage_still_count_tokens():
    with Loopback(Raw('{"choices": []}', content_type="application/json")) as server:
        reply = model(server).ask(request("x" * 400))
    assert (reply.text, reply.tokens_in) == ("", 100)


def test_a_huge_reply_is_cut():
    with Loopback("x" * (MAX_REPLY_CHARACTERS + 1)) as server:
        reply = model(server).ask(request())
    assert (len(reply.text), reply.truncated) == (MAX_REPLY_CHARACTERS, True)


@pytest.mark.parametrize("name", ["gpt-4o", "openai/gpt-5", "anthropic/claude-sonnet-4-5"])
def test_a_listed_model_has_a_price_and_a_budget_caps_its_reply(name, tmp_path):
    with Loopback(Say("code", tokens_in=20, tokens_out=10)) as server:
        hosted = model(server, name)
        reply = ModelBudget(tmp_path, max_cost=10).ask(hosted, request(), "m")
    assert reply.cost == pytest.approx(hosted.quote(request()).price.of(20, 10))
    assert reply.cost > 0
    body = server.history[0].body
    assert body.get("max_completion_tokens", body.get("max_tokens")) == 16_000


def test_max_cost_refuses_an_unknown_price_before_asking(tmp_path):
    with Loopback() as server:
        assert (
            refusal(ModelBudget(tmp_path, max_cost=1).ask, model(server), request(), "m").rule
            == "unknown-price"
        )
    assert server.history == []


def test_requests_overlap():
    together = threading.Barrier(8, timeout=60)
    with Loopback(respond=lambda seen: (together.wait(), seen.prompt)[1]) as server:
        replies = ThreadPoolExecutor(8).map(model(server).ask, map(request, "abcdefgh"))
        assert [reply.text for reply in replies] == list("abcdefgh")


def test_close_ends_a_request_in_flight():
    with Loopback(respond=lambda seen: (hosted.close(), Stall())[1]) as server:
        hosted = model(server)
        assert refusal(hosted.ask, request()).rule == "model-stopped"


@pytest.mark.skipif(sys.platform == "win32", reason="sends SIGINT")
def test_a_fresh_process_reads_no_dotenv_prints_nothing_and_obeys_ctrl_c(tmp_path):
    (tmp_path / ".env").write_text(f"OPENAI_API_KEY={KEY}\n")
    script = """if True:
        import sys
        from specc.models import Message, Request, open_model
        try:
            open_model("openai/x", sys.argv[1], lambda news: None).ask(Request((Message("user", "hi"),)))
        except KeyboardInterrupt:
            sys.exit(130)
    """
    with Loopback(Fail(500), respond=lambda seen: (child.send_signal(2), Stall())[1]) as server:
        command = [sys.executable, "-c", script, server.url]
        child = subprocess.Popen(command, cwd=tmp_path, stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
        assert (child.communicate(timeout=120)[0], child.returncode) == (b"", 130)
    assert KEY not in str(server.history)
