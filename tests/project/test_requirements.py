"""The requirements of an installation without models, which pip installs without resolving them."""

import tomllib
from pathlib import Path

import pytest
from packaging.requirements import Requirement

from specc import SpeccError
from specc.models import Message, Request, base, open_model

ROOT = Path(__file__).parents[2]
FOR_MODELS = {"gguf", "huggingface-hub", "litellm", "ml-dtypes", "numpy", "safetensors", "xllamacpp"}


def declared():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    return {each.name: each for each in map(Requirement, project["dependencies"])}


def test_the_pins_meet_every_requirement_but_those_of_models():
    lines = (ROOT / "specc/requirements-without-models.txt").read_text("utf-8").splitlines()
    pins = dict(line.split("==") for line in lines if not line.startswith("#"))
    assert FOR_MODELS.isdisjoint(pins)
    for name, requirement in declared().items():
        assert name in FOR_MODELS or pins[name] in requirement.specifier


@pytest.mark.parametrize(
    ("system", "machine", "has_wheel"),
    [
        ("linux", "x86_64", True),
        ("linux", "aarch64", True),
        ("darwin", "arm64", True),
        ("win32", "AMD64", True),
        ("win32", "ARM64", False),
        ("linux", "ppc64le", False),
        ("freebsd14", "amd64", False),
    ],
)
def test_llama_cpp_is_required_only_where_it_has_a_wheel(system, machine, has_wheel):
    marker = declared()["xllamacpp"].marker
    assert marker.evaluate({"sys_platform": system, "platform_machine": machine}) == has_wheel


@pytest.mark.parametrize(
    ("model", "library"), [("local:a.gguf", "xllamacpp"), ("no-such-provider/a", "litellm")]
)
def test_a_model_whose_library_is_missing_names_it(monkeypatch, model, library):
    monkeypatch.setattr(base, "find_spec", lambda name: None)
    with pytest.raises(SpeccError, match=f"needs `{library}`, which is not installed"):
        open_model(model, None, print).ask(Request([Message("user", "Hello")]))
