"""However a run ends, it ends with a stated outcome and a recording that opens."""

import os
import signal
import stat
import subprocess
import sys
import threading

import psutil
import pytest

from scrubjay.recording.capture.run import SupervisedRun
from scrubjay.recording.recording import Recording
from scrubjay.recording.settings import MEGABYTE, Limits, RunSettings
from tests.helpers.recorder_checks.pythons import every_python
from tests.helpers.systems import needs_quick_start

posix_only = pytest.mark.skipif(os.name != "posix", reason="needs signals or resource limits")

STUBBORN = """
    n = 0
    while True:
        try:
            while True:
                n += 1
                {body}
        except BaseException:
            pass
"""


def last_locals(recording):
    return recording.state(len(recording) - 1).locals()


@pytest.mark.parametrize("steps", [1, 700, 4096, 9001])
def test_the_step_limit_is_exact_and_cannot_be_caught(record_source, steps):
    recording = record_source(STUBBORN.format(body="pass"), limits=Limits(steps=steps))
    assert (len(recording), recording.ending.outcome) == (steps, "limit")
    assert recording.ending.limit == "steps"
    assert f"{steps:,} steps" in recording.ending.reason
    assert max(recording.changes(recording.state(0).frame.scope)) < steps


@every_python
def test_a_loop_of_one_instruction_meets_the_step_limit(record_source, python):
    recording = record_source("while True: pass", python=python, limits=Limits(500, seconds=60))
    assert (len(recording), recording.ending.limit) == (500, "steps")


def test_a_run_of_exactly_the_limit_finishes(record_source):
    assert record_source("x = 1", limits=Limits(steps=3)).ending.outcome == "finished"


@pytest.mark.parametrize(
    ("body", "limit", "value"),
    [
        pytest.param("__import__('time').sleep(0.01)", "seconds", 1.5, marks=needs_quick_start),
        ("kept = [*globals().get('kept', ()), b'x' * 20_000_000]", "memory_bytes", 150 * MEGABYTE),
        ("print('é' * 100)", "output_bytes", 10_000),
        ("noise = __import__('os').urandom(100)", "file_bytes", MEGABYTE),
    ],
)
def test_each_limit_ends_the_run(record_source, body, limit, value):
    recording = record_source(STUBBORN.format(body=body), limits=Limits(**{limit: value}))
    assert (recording.ending.outcome, recording.ending.limit) == ("limit", limit)
    assert int(last_locals(recording)["n"]) > 0
    assert recording.path.stat().st_size < MEGABYTE + 1000


@needs_quick_start
def test_a_hang_inside_c_keeps_the_line_that_hung(record_source):
    source = "import itertools\nfor n in range(1000):\n    pass\nsum(itertools.count())\n"
    recording = record_source(source, limits=Limits(seconds=2))
    assert recording.ending.limit == "seconds"
    assert recording.step(len(recording) - 1).line == 4
    assert last_locals(recording)["n"] == "999"


def start(tmp_path, source, on_output=None, **settings):
    script = tmp_path / "program.py"
    script.write_text(source)
    return SupervisedRun(
        RunSettings(script=script, **settings), tmp_path / "run.jay", "pipe", on_output
    )


@needs_quick_start
def test_waiting_for_input_is_no_hang(tmp_path):
    def answer_late(stream, text):
        if "?" in text:
            threading.Timer(3.5, run.send_input, ["Ada\n"]).start()

    run = start(tmp_path, "print(input('?'))", answer_late, limits=Limits(seconds=3))
    assert run.wait().outcome == "finished"
    with Recording.open(tmp_path / "run.jay") as recording:
        assert recording.settings.input == "Ada\n"
        said = [(piece.stream, piece.text) for piece in recording.output]
    assert said == [("stdout", "?"), ("stdin", "Ada\n"), ("stdout", "Ada"), ("stdout", "\n")]


def test_one_thread_waiting_for_input_does_not_excuse_another(tmp_path):
    source = "import threading, time\nthreading.Thread(target=input).start()\n"
    run = start(tmp_path, source + "while True:\n    time.sleep(0.01)", limits=Limits(seconds=2))
    assert run.wait().limit == "seconds"


def test_stop_ends_the_program_and_its_children(tmp_path):
    def stop(stream, text):
        if text.strip():
            children.append(psutil.Process(int(text)))
            run.stop()

    children = []
    source = (
        "import subprocess, sys\n"
        "child = subprocess.Popen([sys.executable, '-c', 'import time; time.sleep(600)'])\n"
        "print(child.pid)\n"
        "child.wait()\n"
    )
    run = start(tmp_path, source, stop)
    assert run.wait().outcome == "stopped"
    _, alive = psutil.wait_procs(children, timeout=5)
    assert all(child.status() == psutil.STATUS_ZOMBIE for child in alive)
    with Recording.open(tmp_path / "run.jay") as recording:
        assert "child" in last_locals(recording)


def record_command(tmp_path, source, **options):
    (tmp_path / "program.py").write_text(source)
    command = [sys.executable, "-m", "scrubjay_app", "record", "program.py"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    return subprocess.Popen(command, cwd=tmp_path, start_new_session=True, **pipes, **options)


@posix_only
def test_after_both_processes_are_killed_what_was_written_opens(tmp_path):
    source = "n = 0\nwhile True:\n    n += 1\n    if n == 200_000:\n        print(flush=True)\n"
    with record_command(tmp_path, source) as process:
        process.stdout.readline()
        os.killpg(process.pid, signal.SIGKILL)
    with Recording.open(tmp_path / "program.jay") as recording:
        assert (recording.ending.outcome, recording.ending.exit_code) == ("cut-short", None)
        assert int(last_locals(recording)["n"]) > 1000


@posix_only
@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_stops_the_run(tmp_path, number):
    def heed_the_signal():  # Tests that run as a background job hand down an ignored SIGINT.
        signal.signal(number, signal.SIG_DFL)

    source = "n = 1\nprint(flush=True)\nwhile True:\n    n = 1\n"
    with record_command(tmp_path, source, preexec_fn=heed_the_signal) as process:
        process.stdout.readline()
        process.send_signal(number)
        errors = process.communicate()[1]
    assert "recorder" not in errors
    with Recording.open(tmp_path / "program.jay") as recording:
        assert recording.ending.outcome == "stopped"
        assert last_locals(recording) == {"n": "1"}


@posix_only
def test_a_full_disk_keeps_what_was_written(tmp_path):
    import resource

    def small_disk():
        resource.setrlimit(resource.RLIMIT_FSIZE, (200_000, 200_000))

    with record_command(tmp_path, "n = 0\nwhile True: n += 1\n", preexec_fn=small_disk) as process:
        errors = process.communicate()[1]
    assert process.returncode != 0
    assert "Make room" in errors and "Traceback" not in errors
    with Recording.open(tmp_path / "program.jay") as recording:
        assert recording.ending.outcome == "cut-short"
        assert int(last_locals(recording)["n"]) > 1000


@posix_only
def test_a_recording_is_for_its_owner_alone_even_over_an_old_file(tmp_path, record_source):
    (tmp_path / "run0.jay").touch(0o666)
    assert stat.S_IMODE(record_source("secret = 1").path.stat().st_mode) == 0o600


def test_steps_that_another_tracer_took_are_owned_up_to(record_source):
    recording = record_source(
        """
        import sys
        def grow():
            xs.append(1)
        xs = []
        sys.settrace(lambda *_: None)
        grow()
        sys.settrace(None)
        grow()
        """
    )
    assert recording.ending.outcome == "tracing-lost"
    assert "trace function of its own" in recording.ending.reason
    assert [step.function for step in recording.steps() if step.event == "call"] == [
        "<module>",
        "grow",
    ]
    assert last_locals(recording)["xs"] == "[1, 1]"
