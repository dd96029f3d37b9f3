"""Messages, endings and limits, in every mode."""

import math
from concurrent.futures import ThreadPoolExecutor

import pytest

from specc.sandbox import Outcome, Sandbox
from tests.sandbox.support import linux_only, run, sent


def test_messages_arrive_in_order_and_unchanged(sandbox):
    text, number, nested = sent(
        sandbox, r"send('é\n\ud83d\ude00'); send(float('nan')); send({'a': [None, 2**80]})"
    )
    assert text == "é\n\ud83d\ude00"
    assert math.isnan(number)
    assert nested == {"a": [None, 2**80]}


@pytest.mark.parametrize(
    ("last", "ending", "detail"),
    [
        ("pass", "returned", ""),
        ("sys.exit(0)", "exited", "0"),
        ("sys.exit('no')", "exited", "1"),
        ("os._exit(0)", "exited", "0"),
        ("os._exit(7)", "exited", "7"),
        ("os.abort()", "killed", "SIGABRT"),
    ],
)
def test_messages_and_the_last_note_survive_any_ending(sandbox, last, ending, detail):
    outcome = run(sandbox, f"send(1); channel.note('first'); channel.note('f(2)'); {last}")
    assert outcome == Outcome((1,), ending, detail, "f(2)")


def test_a_long_note_is_cut_between_characters(sandbox):
    assert run(sandbox, "channel.note('€' * 30000)").note == "€" * (65536 // 3)


def test_an_exception_is_a_crash_with_its_traceback(sandbox):
    outcome = run(sandbox, "1 / 0")
    assert outcome.ending == "crashed"
    assert "ZeroDivisionError" in outcome.detail


def test_a_failed_preload_is_named_and_the_job_does_not_run(sandbox):
    outcome = run(sandbox, "send(1)", ("no_such_module",))
    assert (outcome.messages, outcome.ending) == ((), "crashed")
    assert "could not preload no_such_module" in outcome.detail


def test_an_endless_loop_runs_out_of_cpu_time(sandbox):
    outcome = run(sandbox, "channel.note('f(1)')\nwhile True: pass", seconds=1, wall=120)
    assert outcome == Outcome((), "timeout", "used more than 1 s of CPU time", "f(1)")


def test_a_loop_that_ignores_the_warning_is_ended_too(project):
    source = "import signal; signal.signal(signal.SIGXCPU, signal.SIG_IGN)\nwhile True: pass"
    with Sandbox(project) as sandbox:
        assert "CPU time" in run(sandbox, source, seconds=1, wall=120).detail


def test_a_sleeping_job_runs_out_of_clock_time(sandbox):
    outcome = run(sandbox, "import time; time.sleep(1000)", wall=0.1)
    assert (outcome.ending, outcome.detail) == ("timeout", "still running after 0.1 s")


def test_printing_is_discarded(sandbox, capfd):
    source = "for stream in sys.stdout, sys.stderr: print('x' * 10**7, file=stream, flush=True)\nsend(1)"
    assert sent(sandbox, source, output=100) == [1]
    assert capfd.readouterr() == ("", "")


def test_a_flood_of_messages_is_cut_off(sandbox):
    outcome = run(sandbox, "while True: send('x' * 100)", output=1000)
    assert (outcome.ending, outcome.detail) == ("crashed", "the job sent more than 1000 bytes")
    assert len(outcome.messages) == 8


def test_stray_bytes_on_the_channel_are_a_crash(sandbox):
    outcome = run(sandbox, r"send(1); os.write(channel._records, b'junk\n'); send(2)")
    assert (outcome.messages, outcome.ending) == ((1,), "crashed")


def test_a_scratch_file_cannot_grow_without_end(sandbox):
    outcome = run(sandbox, "file = open('big', 'wb', 0); file.seek(64 << 20); file.write(b'x')")
    assert "File too large" in outcome.detail


@linux_only
@pytest.mark.parametrize("source", ["bytes(1 << 30)", "hoard = [[n] for n in range(10**7)]"])
def test_memory_is_limited(sandbox, source):
    outcome = run(sandbox, source, memory=16 << 20)
    assert outcome.ending == "crashed"
    assert "MemoryError" in outcome.detail


def test_jobs_share_nothing(sandbox):
    sent(sandbox, "sys.mark = 1; open('left', 'w').close()")
    assert sent(sandbox, "send(hasattr(sys, 'mark')); send(os.listdir())") == [False, []]


def test_threads_each_get_their_own_outcome(sandbox):
    with ThreadPoolExecutor(8) as pool:
        outcomes = list(pool.map(lambda n: run(sandbox, f"send({n}); os._exit({n})"), range(16)))
    assert outcomes == [Outcome((n,), "exited", str(n)) for n in range(16)]


def test_an_unusable_temporary_folder_is_a_crash_that_names_it(project, temporary):
    temporary.rmdir()
    with Sandbox(project) as sandbox:
        sandbox.warm(())
        outcome = run(sandbox, "send(1)")
    assert outcome.ending == "crashed"
    assert str(temporary) in outcome.detail
