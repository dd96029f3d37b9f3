"""Downloads, against a stand-in for Hugging Face on loopback."""

import json
import os
import subprocess
import sys
import threading
from contextlib import closing
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import gguf
import numpy as np
import pytest

from specc.models import open_model
from specc.models.weights import LARGE, PREFERRED, _bar
from tests.models.support import request
from tests.models.tiny_model import random_weights, repository_files

SCRIPT = """if True:
    import sys
    from specc.findings import SpeccError
    from specc.models.weights import find_weights
    try:
        print(find_weights(sys.argv[1], print).name)
    except SpeccError as error:
        print(error.findings[0].rule)
"""


class Hub(BaseHTTPRequestHandler):
    def do_HEAD(self):
        siblings = [{"rfilename": name} for name in self.server.files]
        listing = json.dumps({"id": "a/b", "siblings": siblings}).encode()
        content = self.server.contents.get(self.path.rpartition("/")[2], bytes(LARGE))
        body = listing if self.path.startswith("/api/") else content
        self.send_response(200)
        for header in {"Content-Length": len(body), "ETag": '"1"', "X-Repo-Commit": "a" * 40}.items():
            self.send_header(*header)
        self.end_headers()
        return body

    def do_GET(self):
        self.wfile.write(self.do_HEAD())


@pytest.fixture
def hub():
    with ThreadingHTTPServer(("127.0.0.1", 0), Hub) as server:
        server.contents = {}
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


def find(source, hub, home):
    environment = {name: value for name, value in os.environ.items() if not name.startswith("HF_")}
    environment |= {"HF_HOME": str(home), "HF_ENDPOINT": f"http://127.0.0.1:{hub.server_port}"}
    return subprocess.check_output(
        [sys.executable, "-c", SCRIPT, source], env=environment, text=True
    ).splitlines()


def test_the_best_whole_file_is_fetched_once_with_progress(hub, tmp_path):
    hub.files = ["m-fp16.gguf", "m-q4_0.gguf", "m-q4_k_m-00001-of-00002.gguf", "m-q4_k_m.gguf", "README.md"]
    first, *_, last, name = find("", hub, tmp_path)
    assert first.startswith(f"downloading {PREFERRED}/m-q4_k_m.gguf (10 MB)")
    assert (last, name) == ("downloaded 10 of 10 MB", f"{PREFERRED}/m-q4_k_m.gguf")
    hub.files = []
    assert find("", hub, tmp_path) == [name]


def test_safetensors_become_a_file_that_llama_cpp_runs(hub, tmp_path):
    weights = random_weights()
    hub.contents = repository_files(weights)
    hub.files = list(hub.contents)
    assert find("a/b", hub, tmp_path)[-1] == "a/b/q4_0.gguf"
    assert not list(tmp_path.rglob("*.safetensors"))

    [path] = tmp_path.rglob("*.gguf")
    stored = {tensor.name: tensor for tensor in gguf.GGUFReader(path).tensors}["blk.0.attn_v.weight"]
    original = weights["model.layers.0.self_attn.v_proj.weight"].astype(np.float32)
    step = 2 / 16  # Four bits divide the range from -1 to 1.
    assert np.allclose(gguf.dequantize(stored.data, stored.tensor_type), original, atol=step)

    with closing(open_model(f"local:{path}", None, print)) as model:
        reply = model.ask(request(prefill="def ", max_tokens=3))
    assert reply.text.startswith("def ") and reply.truncated


def test_a_repository_with_nothing_to_run(hub, tmp_path):
    hub.files = ["pytorch_model.bin"]
    assert find("a/b", hub, tmp_path) == ["model-unsupported"]


def test_a_cache_that_cannot_be_written(hub, tmp_path):
    hub.files = ["m.gguf"]
    (tmp_path / "assets").touch()
    assert find("a/b", hub, tmp_path) == ["cache-unwritable"]


def test_two_bars_for_one_file_report_each_tenth_once():
    lines = []
    bar_class = _bar(10 * LARGE, lines.append)
    bars = [bar_class(), bar_class()]
    for _ in range(10):
        for bar in bars:
            bar.update(LARGE)
    assert len(lines) == len(set(lines)) == 10
