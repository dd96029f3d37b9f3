import yaml

from tests.scripted import ScriptedModel


def python(code):
    return f"Here it is:\n```python\n{code}\n```\nI hope that helps."


def drafted(project, *args, replies=(), **model):
    """UnitCode with the queued replies. Any further question gets no code."""
    scripted = ScriptedModel(*replies, respond=lambda request: "I cannot say.", **model)
    return project.run("draft", *args, "--format", "json", model=scripted), scripted


def spec_of(project, name):
    return yaml.load(project.read(f"specs/{name}.yaml"), yaml.BaseLoader)


def remarks(ran):
    return "\n".join(finding["message"] for finding in ran.findings)
