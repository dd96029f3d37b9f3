import pytest

from specc.models import PromptFiltered, PromptTooLong, Reply
from tests.scripted import ScriptedModel, prompt_of
from tests.synth.support import RIGHT, TOTAL, WRONG, build, escalate, function, reply, spec_of, total


@pytest.fixture
def sums(project):
    project.spec("m", TOTAL)
    return project


def test_the_smallest_failure_goes_back_with_the_code(sums):
    ran, model = build(sums, WRONG, RIGHT)
    first, second = model.prompts
    assert ran.code == 0 and second.startswith(first)
    assert "sum(set(xs))" in second and "total([1, 1])\nfails: result == sum(xs) is false" in second
    evidence = sums.evidence("m")
    assert evidence["units"]["total"]["attempts"] == 2
    assert evidence["counterexamples"] == {"total": ["{'xs': [1, 1]}"]}


def test_an_exception_goes_back_with_its_line(sums):
    _, model = build(sums, total("first = xs[99]\nreturn first"), RIGHT)
    assert "raised IndexError: list index out of range\nin the line `first = xs[99]`" in model.prompts[1]


@pytest.mark.slow
def test_a_static_failure_goes_back_with_its_line(sums):
    _, model = build(sums, total("print(xs)\nreturn sum(xs)"), RIGHT)
    assert "In `print(xs)`" in model.prompts[1]


def test_a_repeat_is_warned_then_sampled_afresh_then_ends_the_attempts(sums):
    again = total("# now corrected\nreturn sum( set(xs) )")
    ran, model = build(sums, WRONG, respond=lambda _: again, flags=["--attempts", "50"])
    assert ran.code == 1 and ran.rules == ["postcondition", "gave-up"]
    first, _, warned, fresh = model.prompts
    assert "different approach" in warned and fresh == first
    assert model.history[3].temperature > model.history[2].temperature
    assert len({request.seed for request in model.history}) == 4


@pytest.mark.slow
def test_a_small_model_hears_of_one_failure_and_never_sees_its_failed_code(sums):
    ran, model = build(sums, WRONG, total("return sum(set(xs)) + 0"), RIGHT, small=True)
    first, told, fresh = model.prompts
    assert ran.code == 0 and fresh == first
    assert "result == sum(xs) is false" in told and "set(xs)" not in told


def test_a_holdout_reaches_no_prompt_and_its_failure_gives_a_fresh_sample(project):
    signature = "def size(n: int) -> int"
    project.spec("m", spec_of(function(signature, "size(2) == 2", holdout=["size(-7919) == 7919"])))
    ran, model = build(project, reply(signature, "return n"), reply(signature, "return abs(n)"))
    assert ran.code == 0 and model.prompts[0] == model.prompts[1] and "7919" not in model.prompts[0]
    assert model.history[0].temperature == 0 < model.history[1].temperature
    assert [(each["severity"], each["call"]) for each in ran.findings] == [("warning", "size(-7919) == 7919")]
    evidence = project.evidence("m")
    assert evidence["units"]["size"]["holdout_judged"] == 2 and not evidence["counterexamples"]


@pytest.mark.slow
def test_a_holdout_reaches_no_prompt_of_the_next_build(project):
    signature = "def size(n: int) -> int"
    project.spec("m", spec_of(function(signature, "size(2) == 2", holdout=["size(-7919) == 7919"])))
    assert build(project, reply(signature, "return n"), flags=["--attempts", "1"])[0].code == 1
    ran, model = build(project, reply(signature, "return abs(n)"))
    assert ran.code == 0 and "7919" not in model.prompts[0] and "The code so far" not in model.prompts[0]
    assert project.evidence("m")["units"]["size"]["holdout_judged"] == 2


PACK, UNPACK = "def pack(n: int) -> str", "def unpack(text: str) -> int"
PAIR = spec_of(
    function(PACK, "pack(12) == '12'"),
    function(UNPACK, "unpack('12') == 12", inputs={"text": "st.integers().map(str)"}),
    invariants=[{"for_all": "n: int", "holds": "unpack(pack(n)) == n"}],
)


def test_a_later_condition_reopens_the_latest_unit_and_then_an_earlier_one(project):
    project.spec("m", PAIR)
    unpack = reply(UNPACK, "return int(text)")
    replies = reply(PACK, "return str(abs(n))"), unpack, unpack, reply(PACK, "return str(n)")
    ran, model = build(project, *replies, flags=["--attempts", "2"])
    assert ran.code == 0
    asked = [prompt.partition("Write this Python function:\n```\n")[2][:8] for prompt in model.prompts]
    assert asked == ["def pack", "def unpa", "def unpa", "def pack"]
    assert "unpack(pack(n)) == n is false: 1 != -1" in model.prompts[3]
    assert "abs" not in project.read("build/m.py")


@pytest.mark.slow
def test_a_unit_that_fails_does_not_cost_the_others_their_code(project):
    project.spec("m", PAIR)
    replies = reply(PACK, "return 'x' * (n > 0)"), reply(UNPACK, "return int(text)")
    assert build(project, *replies, flags=["--attempts", "1"])[0].code == 1
    assert not project.output()
    ran, model = build(project, reply(PACK, "return str(n)"))
    assert ran.code == 0 and len(model.history) == 1


def test_conditions_that_no_result_can_meet_stop_the_loop(project):
    signature = "def below(n: int) -> int"
    project.spec("m", spec_of(function(signature, postconditions=["result >= 0", "result < n"])))
    ran, model = build(project, reply(signature, "return 0"))
    assert ran.code != 0 and ran.rules == ["no-result"] and len(model.history) == 1


def test_cut_off_and_codeless_replies_are_explained_and_the_failure_is_not_forgotten(sums):
    cut = Reply("```python\ndef total(xs: list[int]) -> int:\n    return sum(", "scripted", 1, 1, 0.0, True)
    ran, model = build(sums, cut, WRONG, "I would add them up.", RIGHT)
    assert ran.code == 0 and "cut off" in model.prompts[1]
    assert "does not define `total`" in model.prompts[3] and "total([1, 1])" in model.prompts[3]


def test_no_code_in_any_reply_is_reported(sums):
    ran, model = build(sums, respond=lambda _: "")
    assert ran.code == 1 and ran.rules == ["no-code", "gave-up"] and len(model.history) == 4


def test_a_prompt_that_is_too_long_is_shortened_at_no_attempt(sums):
    def respond(request):
        return RIGHT if len(prompt_of(request)) < 400 else PromptTooLong("scripted")

    ran, model = build(sums, respond=respond)
    lengths = list(map(len, model.prompts))
    assert ran.code == 0 and lengths == sorted(set(lengths), reverse=True) and len(lengths) > 1
    assert sums.evidence("m")["units"]["total"]["attempts"] == 1


def test_a_prompt_that_cannot_be_made_to_fit_is_an_error(sums):
    ran, _ = build(sums, respond=lambda _: PromptTooLong("scripted"))
    assert ran.code == 2 and ran.rules == ["prompt-too-long"]


def test_a_filtered_prompt_fails_its_own_unit_and_no_other(sums):
    sums.spec("a", TOTAL.replace("total", "rude"))
    filtered = PromptFiltered("scripted", "HTTP 400")
    ran, model = build(sums, respond=lambda request: filtered if "rude" in prompt_of(request) else RIGHT)
    assert ran.code == 1 and "content filter" in ran.out and len(model.prompts) == 2
    assert sums.evidence("m")["units"]["total"]["attempts"] == 1


def test_each_model_has_its_attempts_and_the_next_hears_of_the_failure(sums):
    cheap = ScriptedModel(WRONG, total("return sum(xs[:3])"), name="cheap")
    dear, unused = ScriptedModel(RIGHT, name="dear"), ScriptedModel(name="unused")
    assert escalate(sums, cheap, dear, unused, flags=["--attempts", "2"]).code == 0
    assert "xs[:3]" in dear.prompts[0] and not unused.history
    record = sums.evidence("m")["units"]["total"]
    assert (record["origin"], record["attempts"]) == ("dear", 3)


@pytest.mark.slow
def test_a_model_whose_context_is_too_short_gives_way_to_the_next(sums):
    short = ScriptedModel(respond=lambda _: PromptTooLong("short"), name="short")
    assert escalate(sums, short, ScriptedModel(RIGHT, name="long")).code == 0
    assert sums.evidence("m")["units"]["total"]["origin"] == "long"
