"""The cell magic, in a real kernel."""

import shlex
import sys

import pytest
from jupyter_client.manager import KernelManager

pytestmark = pytest.mark.slow

SPEC = """\
functions:
  - signature: "def double(n: int) -> int"
    description: Twice <script>alert(1)</script> $n {n}.
    postconditions: result - n == n
    examples: double(2) == 4
    skip: symbolic
"""

MODEL = """\
import pathlib
with open(pathlib.Path(__file__).with_name("asked"), "a") as log:
    log.write("x")
print("def double(n: int) -> int:\\n    return 2 * n")
"""


@pytest.fixture
def run(project, tmp_path, monkeypatch):
    """Runs a cell, and gives its status and all that it showed, by media type."""
    for variable in ("IPYTHONDIR", "JUPYTER_DATA_DIR", "JUPYTER_RUNTIME_DIR"):
        monkeypatch.setenv(variable, str(tmp_path / "jupyter"))
    manager = KernelManager()
    manager.kernel_spec.argv[0] = sys.executable
    manager.start_kernel(cwd=project.root)
    client = manager.client()

    def run(cell):
        shown = {}
        reply = client.execute_interactive(
            cell, timeout=300, output_hook=lambda message: shown.update(message["content"].get("data", {}))
        )
        return reply["content"]["status"], shown

    try:
        client.start_channels()
        client.wait_for_ready(timeout=300)
        assert run("%load_ext specc") == ("ok", {})
        yield run
    finally:
        client.stop_channels()
        manager.shutdown_kernel(now=True)


def test_a_cell_shows_and_defines_accepted_code_only(project, run):
    project.write("model.py", MODEL)
    command = shlex.join([sys.executable, str(project.root / "model.py")])
    magic = f"%%specc --attempts 1 --model {shlex.quote(f'command:{command}')}\n"

    status, shown = run(magic + SPEC.replace("double(2)", "<b>"))
    assert status == "error"
    assert "in line 6: examples: <b> == 4" in shown["text/plain"]
    assert "<b>" not in shown["text/html"]
    assert run(f"%%specc --nonsense\n{SPEC}")[0] == "error"
    assert run(f"%%specc\n{SPEC}")[0] == run("double")[0] == "error"

    status, shown = run(magic + SPEC)
    assert status == "ok", shown
    assert "return 2 * n" in shown["text/plain"]
    assert "<td>properties</td><td>double</td><td>passed</td>" in shown["text/html"]
    assert "&lt;script&gt;alert(1)&lt;/script&gt; $n {n}" in shown["text/html"]
    assert run("double(21)") == ("ok", {"text/plain": "42"})

    run("del double")
    for cell in (SPEC, SPEC.replace("(2) == 4", "(3) == 6")):
        assert run(magic + cell)[0] == "ok"
    assert run("double(4)") == ("ok", {"text/plain": "8"})
    assert project.read("asked") == "x"
    assert not (project.root / "build").exists()
