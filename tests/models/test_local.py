import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import huggingface_hub
import pytest

from specc.models import PromptTooLong, open_model
from specc.models.weights import FALLBACK, PREFERRED, find_weights
from tests.models.support import refusal, request

TINY = "HuggingFaceTB/SmolLM2-135M-Instruct"
PREFILL = '```python\ndef add(a: int, b: int) -> int:\n    """Return the sum of a and b."""\n'
ADD = request("Write a Python function that adds two integers.", prefill=PREFILL, max_tokens=40)


@pytest.fixture
def cache(tmp_path, monkeypatch):
    """Puts a repository's weights into an empty cache, with no network."""
    monkeypatch.setattr(huggingface_hub.constants, "HF_ASSETS_CACHE", str(tmp_path))
    monkeypatch.setattr(huggingface_hub.constants, "HF_HUB_OFFLINE", True)

    def put(repository, file="w.gguf"):
        path = tmp_path / "specc" / repository.replace("/", "--") / file
        path.parent.mkdir(parents=True)
        path.touch()

    return put


def test_the_default_prefers_the_code_model_and_says_when_it_cannot(cache):
    news = []
    cache(FALLBACK)
    assert find_weights("", news.append).name == f"{FALLBACK}/w.gguf"
    cache(PREFERRED)
    assert find_weights("", news.append).name == f"{PREFERRED}/w.gguf"
    (said,) = news
    assert PREFERRED in said and FALLBACK in said


def test_half_converted_weights_are_not_used(cache):
    cache(FALLBACK, "source/draft")
    assert refusal(find_weights, "", print).rule == "model-unavailable"


@pytest.mark.parametrize("source", ["absent.gguf", "../a/b/c", "two words"])
def test_a_source_that_names_nothing(cache, source):
    assert refusal(open_model(f"local:{source}", None, print).ask, request()).rule == "model-not-found"


def test_a_file_that_is_no_model(tmp_path, capfd):
    (tmp_path / "bad.gguf").write_text("<html>")
    with closing(open_model(f"local:{tmp_path}/bad.gguf", None, lambda news: None)) as model:
        assert model.name == "local:bad.gguf"
        assert refusal(model.ask, request()).rule == "model-unloadable"
    assert capfd.readouterr().out == ""


@pytest.mark.model
def test_the_default_model_writes_a_function(capfd):
    with closing(open_model("local", None, lambda news: None)) as model:
        reply = model.ask(ADD)
    assert reply.model.startswith((f"local:{PREFERRED}/", f"local:{FALLBACK}/"))
    assert reply.text.startswith(PREFILL) and reply.text.endswith("\n```")
    assert "return a + b" in reply.text
    assert (reply.cost, reply.truncated) == (0, False)
    assert capfd.readouterr() == ("", "")


@pytest.mark.model
def test_weights_are_downloaded_and_converted_once(tmp_path, monkeypatch, capfd):
    monkeypatch.setattr(huggingface_hub.constants, "HF_ASSETS_CACHE", str(tmp_path))
    monkeypatch.setattr(huggingface_hub.constants, "HF_HUB_CACHE", str(tmp_path / "hub"))
    news = []
    weights = find_weights(TINY, news.append)
    assert "(269 MB)" in news[0] and "downloaded 269 of 269 MB" in news
    assert not list(tmp_path.rglob("*.safetensors"))
    assert capfd.readouterr() == ("", "")
    monkeypatch.setattr(huggingface_hub.constants, "HF_HUB_OFFLINE", True)
    assert find_weights(TINY, pytest.fail) == weights


@pytest.mark.model
def test_threads_take_turns_and_limits_are_reported():
    with closing(open_model(f"local:{TINY}", None, print)) as model:
        asks = [request(f"Say {n}.", prefill=f"{n} ", max_tokens=2) for n in range(4)]
        replies = list(ThreadPoolExecutor(4).map(model.ask, asks))
        assert [reply.text[:2] for reply in replies] == ["0 ", "1 ", "2 ", "3 "]
        assert model.ask(request("Tell a long story.", max_tokens=3)).truncated
        with pytest.raises(PromptTooLong):
            model.ask(request("1 " * 5000))
    assert refusal(model.ask, ADD).rule == "model-stopped"


@pytest.mark.model
@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
def test_no_socket_can_be_reached_and_ctrl_c_ends_a_request():
    script = f"""if True:
        import os, sys
        from specc.models import Message, Request, open_model
        model = open_model("local:{TINY}", None, lambda news: None)
        model.ask(Request((Message("user", "Hello"),), max_tokens=1))
        links = [os.path.realpath(entry) for entry in os.scandir("/proc/self/fd")]
        mine = {{link.split("[")[1][:-1] for link in links if "socket:[" in link}}
        rows = lambda kind: [line.split() for line in open("/proc/self/net/" + kind)]
        ports = [row for row in rows("tcp") if row[9] in mine and row[3] == "0A"]
        files = [os.path.exists(row[7]) for row in rows("unix") if row[6] in mine and row[7:]]
        try:
            print(ports, files, flush=True)
            model.ask(Request((Message("user", "1 " * 1900),)))
        except KeyboardInterrupt:
            sys.exit(130)
    """
    with subprocess.Popen([sys.executable, "-c", script], stdout=subprocess.PIPE, text=True) as child:
        assert child.stdout.readline() == "[] [False]\n"
        with pytest.raises(subprocess.TimeoutExpired):
            child.wait(0.3)
        child.send_signal(signal.SIGINT)
        assert child.wait(60) == 130
