import pytest

from scrubjay.errors import ScrubjayError
from scrubjay.monitor import UNWATCHED
from scrubjay.prediction.for_real import settings_for, where_they_part
from scrubjay.prediction.operations import Answer
from scrubjay.prediction.what_if import WhatIfChange, imagine
from scrubjay.recording.capture.run import record
from tests.helpers.oracle_model import Oracle

SOURCE = """\
def add(marks):
    total = 0
    for mark in marks:
        total += mark
    return total

print("sum", add([1, 2, 3]))
"""
HELPER = "def double(n):\n    return n * 2\n"
EDITED = HELPER + SOURCE.replace("return total", "total = double(total)\n    return total")


def second_lap(recording):
    return [step.index for step in recording.steps() if step.line == 4][1]


def for_real(recording, step, change, model, tmp_path):
    imagined = list(imagine(recording, model, step, change))
    new = record(settings_for(recording, step, change, tmp_path / "copy"), tmp_path / "new.jay")
    return new, imagined, where_they_part(recording, step, change, imagined, new, UNWATCHED)


@pytest.mark.parametrize(
    ("change", "printed"),
    [(WhatIfChange({"total": "100"}), "sum 105\n"), (WhatIfChange(source=EDITED), "sum 12\n")],
)
def test_the_imagined_future_is_what_really_happens(record_source, tmp_path, change, printed):
    recording = record_source(SOURCE)
    new, imagined, parting = for_real(recording, second_lap(recording), change, Oracle(), tmp_path)
    assert "".join(each.output for each in imagined) == printed
    assert "".join(piece.text for piece in new.output) == printed
    assert imagined[-1].prediction.state.value == "normal"
    assert "just as imagined" in parting.text
    assert (tmp_path / "program.py").read_text() == SOURCE


def test_it_shows_where_a_wrong_guess_parts_from_the_real_run(record_source, tmp_path):
    class Slips(Oracle):
        def answer_one(self, operation):
            return (
                Answer(1.0, 0) if operation.operands == (102, 3) else super().answer_one(operation)
            )

    recording = record_source(SOURCE)
    step = second_lap(recording)
    _, _, parting = for_real(recording, step, WhatIfChange({"total": "100"}), Slips(), tmp_path)
    assert parting.step == step + 2
    assert "total: predicted 0, actual 105" in parting.text


def test_a_run_that_differs_before_the_edit_is_not_shown(record_source, tmp_path):
    recording = record_source("import os\nx = os.getpid()\ny = 1\nz = y")
    _, _, parting = for_real(recording, 4, WhatIfChange({"y": "2"}), Oracle(), tmp_path)
    assert parting.step is None
    assert "differed before" in parting.text


@pytest.mark.parametrize(
    "change",
    [
        WhatIfChange({"total": "open('x')"}),
        WhatIfChange({"a b": "1"}),
        WhatIfChange(source="def ("),
    ],
)
def test_a_change_that_cannot_be_read_is_refused(record_source, change):
    with pytest.raises(ScrubjayError):
        imagine(record_source(SOURCE), Oracle(), 2, change)
