import subprocess
import sys
import time

import pytest

from scrubjay.errors import RecordingError
from scrubjay.export.redaction.copying import redact
from scrubjay.navigation.variables.history import history
from scrubjay.navigation.variables.origins import origin
from scrubjay.navigation.variables.places import find_place
from scrubjay.recording.capture import last_steps
from scrubjay.recording.recording import Recording

JOB = """
    class Account:
        def __init__(self):
            self.password, self.log, self.left = "hunter2-secret", list(range(60)), 1500
    def tickets():
        number = 0
        while True:
            number += 1
            yield number
    def settle(account, ticket):
        account.log[ticket % 60] = [ticket]
        account.left -= 1
        return ticket // account.left
    def main():
        account, rate, numbers, resting = Account(), 7, tickets(), tickets()
        next(resting)
        while True:
            if settle(account, next(numbers)) % 2:
                print(account.left)
    main()
"""


def picture(recording, index):
    state = recording.state(index)
    stack = [
        (frame.code.name, frame.line, {n: state.text(v) for n, v in frame.variables.items()})
        for frame in state.stack
    ]
    return state.step.event, state.step.depth, state.value_text(), stack


@pytest.mark.parametrize(
    ("keep", "saves_always"), [(10, False), (4321, False), (700, True), (5000, True)]
)
def test_the_kept_steps_are_those_of_a_whole_recording(
    record_source, monkeypatch, keep, saves_always
):
    monkeypatch.setattr(last_steps, "_MOST_BYTES_WAITING", -1 if saves_always else 1 << 30)
    monkeypatch.setattr("scrubjay.recording.capture.run._SECONDS_BETWEEN_SAVES", 600)
    monkeypatch.setattr("scrubjay.recording.capture.journal_reader._SLOT_SIZES", [1 << 13])
    whole, end = record_source(JOB), record_source(JOB, keep_last=keep)
    assert len(end) + end.dropped == len(whole)
    assert keep <= len(end) - end.opening <= max(2 * keep, 256) + 512
    for index in [*range(end.opening, len(end), 1 + keep // 40), len(end) - 1]:
        assert picture(end, index) == picture(whole, index + end.dropped)
    for index in range(end.opening):
        assert picture(end, index)
    assert end.ending.failure.step + end.dropped == whole.ending.failure.step
    written = [(each.step + end.dropped, each.text) for each in end.output]
    expected = [(each.step, each.text) for each in whole.output]
    assert [pair for pair in expected if pair[0] >= end.opening + end.dropped] == [
        pair for pair in written if pair[0] >= end.opening + end.dropped
    ]


def test_a_short_run_is_kept_whole(record_source):
    recording = record_source("x = 1\n", keep_last=1000)
    assert (len(recording), recording.dropped, recording.missing_steps) == (3, 0, None)


def test_a_history_and_an_origin_say_that_they_reach_the_cut(record_source, tmp_path):
    recording = record_source(JOB, keep_last=100)
    index = next(step.index for step in recording.steps(50) if step.function == "main")
    place = find_place(recording.state(index), "rate")
    assert [(change.text, change.note) for change in history(recording, place)][:1] == [
        ("7", "set before the steps that were kept")
    ]
    assert origin(recording, place, index).kind == "dropped"
    redact(recording, tmp_path / "shared.jay", ["password"])
    with Recording.open(tmp_path / "shared.jay") as copy:
        assert "hunter2" in str(picture(recording, index))
        assert "hunter2" not in str(picture(copy, index)) and copy.dropped == recording.dropped


def test_the_file_opens_at_any_moment_and_after_a_kill(tmp_path):
    (tmp_path / "spin.py").write_text("old = [1, 2]\nturns = 0\nwhile True:\n    turns += 1\n")
    command = [sys.executable, "-m", "scrubjay_app", "record", "--keep-last", "2000", "spin.py"]
    process, seen = subprocess.Popen(command, cwd=tmp_path), set()
    try:
        while len(seen - {0}) < 3:
            assert process.poll() is None
            time.sleep(0.05)
            try:
                with Recording.open(tmp_path / "spin.jay") as recording:
                    seen.add(recording.dropped)
                    assert len(recording) >= 2000 or not recording.dropped
            except RecordingError:
                assert not seen
    finally:
        process.kill()
        process.wait()
    with Recording.open(tmp_path / "spin.jay") as recording:
        assert recording.ending.outcome == "cut-short" and 2000 <= len(recording) < 5000
        assert recording.state(len(recording) - 1).locals()["old"] == "[1, 2]"
