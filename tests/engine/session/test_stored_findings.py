import json
import struct
import zlib

import pytest

from scrubjay.errors import ScrubjayError
from scrubjay.navigation.breakpoints import (
    ConditionBreakpoint,
    ExceptionBreakpoint,
    LineBreakpoint,
    ValueBreakpoint,
)
from scrubjay.navigation.log_points import LogPoint
from scrubjay.recording.recording import Recording
from scrubjay.session.findings import Findings
from scrubjay.session.session import Session
from scrubjay.session.stored_findings import StoredFindings

PROGRAM = "table = {(1, 2): {'a': 0}}\ntable[1, 2]['a'] += 1\n"


def opened(recording):
    stored = StoredFindings(recording)
    stored.read()
    return stored


def test_findings_come_back_and_leave_the_run_as_it_was(record_source):
    recording = record_source(PROGRAM)
    before, session = recording.path.read_bytes(), Session(recording, 2)
    findings, file = session.findings, recording.main_file
    findings.add(LineBreakpoint(file, 2, "len(table) > 0"), on=False)
    findings.add(ExceptionBreakpoint("KeyError"))
    findings.add(ConditionBreakpoint("table == {}"))
    findings.add(ValueBreakpoint(session.place("table[1, 2]['a']")))
    findings.watch("len(table)")
    findings.bookmark(1, "Größe?\n<b>")
    findings.set_log_point(LogPoint(file, 2, "{table=}"))
    findings.add(foreign := LineBreakpoint("/another/secret.py", 1))
    stored = opened(recording)
    for _ in range(2):
        stored.write(findings)
    findings.remove([foreign])
    with Recording.open(recording.path) as again:
        assert (len(again), again.ending) == (len(recording), recording.ending)
        found = StoredFindings(again).read()
    for name in ("breakpoints", "watches", "bookmarks", "log_points"):
        assert getattr(found, name) == getattr(findings, name)
    stored.write(Findings())
    assert recording.path.read_bytes() == before


def test_a_file_that_was_recorded_over_is_left_alone(record_source):
    old, new = record_source(PROGRAM), record_source(PROGRAM)
    stored, findings = opened(old), Findings()
    old.path.write_bytes(data := new.path.read_bytes())
    findings.bookmark(0)
    with pytest.raises(ScrubjayError, match="replaced"):
        stored.write(findings)
    assert old.path.read_bytes() == data


@pytest.mark.parametrize(
    "members",
    [
        {"bookmarks": [{"step": 99, "note": ""}]},
        {"bookmarks": None},
        {"watches": ["import os"]},
        {"breakpoints": [{"kind": "line", "file": "x", "line": "2", "condition": "", "on": True}]},
        {"log_points": [{"file": "x", "line": 1, "message": "{", "condition": ""}]},
    ],
)
def test_findings_that_make_no_sense_are_refused(record_source, members):
    recording = record_source(PROGRAM)
    empty = {"breakpoints": [], "watches": [], "bookmarks": [], "log_points": []}
    data = json.dumps(empty | members).encode()
    with recording.path.open("ab") as file:
        file.write(data + struct.pack("<II", len(data), zlib.crc32(data)) + b"JAYNOTE1")
    with pytest.raises(ScrubjayError, match="run itself is whole"):
        StoredFindings(recording).read()
