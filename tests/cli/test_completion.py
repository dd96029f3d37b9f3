"""`specc completion`, by pressing Tab in real shells."""

import os
import shutil
import subprocess

import pytest

pty = pytest.importorskip("pty", reason="needs a terminal")

LINES = {
    "bui\t": "build",
    "--vers\t": "--version",
    "build --dry\t": "build --dry-run",
    "build money --format ma\t": "build money --format markdown",
    "check --format=gi\t": "check --format=github",
    "diff --fail-on-b\t": "diff --fail-on-breaking",
    "completion zs\t": "completion zsh",
    "completion --form\t": "completion --format",
    "lint specs/mo\t": "lint specs/money.yaml",
    "report --output specs/mo\t": "report --output specs/money.yaml",
    "lint --dry\t": "lint --dry",
}


def script(project, shell):
    if not shutil.which(shell):
        pytest.skip(f"{shell} is not on PATH")
    project.spec("money", "")
    ran = project.run("completion", shell)
    assert ran.code == 0
    project.write("script", ran.out)
    return {"PATH": os.environ["PATH"], "HOME": str(project.root), "TERM": "xterm"}


@pytest.mark.parametrize("command", ["bash --norc --noprofile -i", "zsh -f -i"])
def test_tab_completes(project, command):
    environment = script(project, command.split()[0])
    keyboard, terminal = pty.openpty()
    streams = dict.fromkeys(("stdin", "stdout", "stderr"), terminal)
    shell = subprocess.Popen(
        command.split(), cwd=project.root, env=environment, start_new_session=True, **streams
    )
    os.close(terminal)
    # The prompt is spelt in two parts, so that its echo is not taken for it.
    setup = "source ./script; specc() { echo \"$*\" >> typed; }; PS1='rea''dy> '"
    try:
        for keys in (setup, *(f"specc {line}" for line in LINES)):
            os.write(keyboard, f"{keys}\n".encode())
            screen = b""
            while b"ready> " not in screen.partition(b"\n")[2]:
                screen += os.read(keyboard, 4096)
    finally:
        shell.kill()
        shell.wait()
        os.close(keyboard)
    assert project.read("typed").splitlines() == list(LINES.values())


def test_fish_completes(project):
    environment = script(project, "fish")
    for line, expected in LINES.items():
        command = ["fish", "--no-config", "-c", "source script; complete -C $argv[1]", f"specc {line[:-1]}"]
        offered = subprocess.check_output(command, cwd=project.root, env=environment, text=True)
        words = [each.partition("\t")[0] for each in offered.splitlines()]
        assert words == ([] if expected == line[:-1] else expected.split()[-1:])
