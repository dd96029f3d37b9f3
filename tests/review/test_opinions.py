"""Where the other implementations of `refine` come from."""

import pytest

from specc.findings import SpeccError
from specc.models import Price
from specc.progress import Progress
from specc.project.settings import Settings
from specc.review.questions.opinions import default_opinions
from specc.review.questions.run import QuestionOptions, find_questions
from specc.synth.attempts import models_for
from specc.synth.model_client import ModelClient
from specc.synth.task import Task
from tests.review.test_questions import DOWN, HALF, UP
from tests.scripted import ScriptedModel


def client_with(settings, *models):
    client = ModelClient(settings, print)
    client.models = list(models)
    return client


def test_opinions_start_at_the_models_that_did_not_write_the_code():
    models = [ScriptedModel(name=name) for name in "abc"]
    tasks = [Task(None, sample=sample, authors={"f": "a"}) for sample in range(5)]
    assert [models_for(task, "f", models)[0].name for task in tasks] == list("abcab")


def test_a_local_model_is_not_asked_by_default(tmp_path):
    settings = Settings(tmp_path)
    models = [[], [ScriptedModel(small=True)], [ScriptedModel(small=True), ScriptedModel()]]
    assert [default_opinions(client_with(settings, *each)) for each in models] == [0, 0, 3]


def test_opinions_and_files_are_compared_together(project):
    project.spec("m", HALF)
    project.adopt("m", DOWN)
    project.write("other.py", UP)
    settings, log = Settings(project.root, inputs=100, jobs=1), []
    model = ScriptedModel(UP, DOWN, UP, name="hosted", price=Price(1e-6, 1e-6))
    options = QuestionOptions([str(project.root / "other.py")], client=client_with(settings, model), limit=1)
    [found] = find_questions(settings, [], options, Progress(log=log.append))
    assert [list(each.sources) for each in found.questions[0].answers] == [
        ["built", "opinion 2"],
        ["other.py", "opinion 1", "opinion 3"],
    ]
    assert log[0].startswith("m: asking for 3 opinions, in 3 requests to hosted, for at most $0.")
    assert len(set(model.prompts)) == 3
    assert not any("n // 2" in prompt for prompt in model.prompts)

    project.edit("specs/m.yaml", "half(4) == 2", "half(1) == 1")
    [found] = find_questions(settings, [], QuestionOptions(), Progress())
    assert (found.questions, [each.rule for each in found.findings]) == ([], ["not-accepted"])
    with pytest.raises(SpeccError, match="needs a model"):
        list(find_questions(settings, [], QuestionOptions(opinions=1), Progress()))
