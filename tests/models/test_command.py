import os
import shlex
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from specc.models import Message, ModelBudget, Request, open_model
from specc.models.command import CommandModel
from tests.models.support import refusal, request

PYTHON = shlex.quote(sys.executable)


def python(code, arguments="", **options):
    return CommandModel(f"{PYTHON} -c {shlex.quote(code)} {arguments}", **options)


def test_none_is_no_model():
    assert open_model("none", None, print) is None


def test_opening_a_model_loads_no_library():
    script = """if True:
        import sys
        from specc.models import open_model
        for name in ("local", "local:a/b", "local:a.gguf", "openai/x", "command:x"):
            open_model(name, None, print).close()
        print(sys.modules.keys() & {"litellm", "xllamacpp", "huggingface_hub", "numpy"})
    """
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "set()\n"


def test_the_conversation_goes_in_and_the_reply_comes_out():
    turns = (Message("system", "Be right."), Message("assistant", "wrong"), Message("user", "é 🙂"))
    reply = python("import sys; print(sys.stdin.read(), end='')").ask(Request(turns, prefill="def"))
    assert reply.text == "Be right.\n\nYour earlier reply:\nwrong\n\né 🙂\n"
    assert (reply.model, reply.cost) == (f"command:{os.path.basename(sys.executable)}", None)


def test_there_is_no_shell_and_the_folder_is_empty():
    model = python("import os, sys; print(os.listdir(), sys.argv[1:])", "$HOME * ';'")
    assert model.ask(request()).text == "[] ['$HOME', '*', ';']\n"


def test_a_script_is_found_in_the_users_folder(tmp_path, monkeypatch):
    (tmp_path / "model.py").write_text("print('code')")
    monkeypatch.chdir(tmp_path)
    assert open_model(f"command:{PYTHON} model.py", None, print).ask(request("x" * 10**6)).text == "code\n"


@pytest.mark.parametrize("name", ["command:", "command:a 'b"])
def test_a_bad_command(name):
    assert refusal(open_model, name, None, print).rule == "bad-command"


def test_a_missing_program(tmp_path):
    assert refusal(CommandModel(f"'{tmp_path}/absent'").ask, request()).rule == "command-not-found"


def test_a_failure_shows_its_last_words_without_keys(monkeypatch):
    monkeypatch.setenv("MY_API_KEY", "0123456789")
    finding = refusal(python("import os; exit('bad key ' + os.environ['MY_API_KEY'])").ask, request())
    assert finding.message.endswith("exited with status 1: bad key [hidden]")


def test_a_short_secret_does_not_change_the_code(monkeypatch):
    monkeypatch.setenv("DATABASE_PASSWORD", "password")
    assert python("print('len(password)')").ask(request()).text == "len(password)\n"


def test_a_program_that_never_ends():
    assert (
        refusal(python("import time; time.sleep(600)", timeout=0.1).ask, request()).rule == "command-timeout"
    )


def test_a_program_that_never_stops_printing():
    assert refusal(python("while True: print('x' * 9999)").ask, request()).rule == "reply-too-large"


@pytest.mark.skipif(sys.platform == "win32", reason="uses a named pipe")
def test_close_ends_the_program_and_its_children(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    model = python(
        "import os, sys, time; f = open(sys.argv[1], 'w'); os.fork(); time.sleep(600)", tmp_path / "pipe"
    )
    asked = ThreadPoolExecutor().submit(model.ask, request())
    with open(tmp_path / "pipe") as pipe:
        model.close()
        assert pipe.read() == ""  # returns only when every writer is gone
    assert refusal(asked.result).rule == "model-stopped"


def test_tokens_can_be_limited_but_cost_cannot(tmp_path):
    model, budget = python("print('x' * 9999)"), ModelBudget(tmp_path, max_tokens=200)
    assert budget.ask(model, request(), "m").truncated
    assert budget.spent.tokens_in + budget.spent.tokens_out == 200
    assert refusal(ModelBudget(tmp_path, max_cost=1).ask, model, request(), "m").rule == "unknown-price"


@pytest.mark.parametrize(
    ("printed", "text"),
    [
        ("<thinking>\na\n</thinking>\ncode", "code"),
        ("a\n</think>\ncode", "code"),
        ("x = '<think>a</think>'", "x = '<think>a</think>'"),
        ("\ufeffcode", "code"),
    ],
)
def test_reasoning_is_removed_and_code_is_not(printed, text):
    assert python(f"print({printed!a}, end='')").ask(request()).text == text


def test_the_program_is_the_one_that_the_system_finds(monkeypatch):
    """On Windows, that is how `claude` becomes `claude.cmd`."""
    monkeypatch.setattr("shutil.which", {"agent": sys.executable}.get)
    assert open_model("command:agent -c 'print(1)'", None, print).ask(request()).text == "1\n"
