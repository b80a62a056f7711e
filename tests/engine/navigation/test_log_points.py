import textwrap

import pytest

from scrubjay.errors import ScrubjayError
from scrubjay.navigation.log_points import LogMessage, LogPoint, log_lines

PROGRAM = """\
import contextlib
def total(rows, name):
    for row in rows:
        with contextlib.suppress(KeyError):
            row["cost"] = max(
                row["cost"] * 1.5,
                2,
            )
        done = True
    return rows
total([{"cost": 1.0}, {"cost": 3.0}], "it's")
"""
MESSAGE = """{name} {name!r} {len(rows)=} {rows[0]['cost']:>7.2f} {rows} {{}} 100%\\"""


@pytest.mark.parametrize("line", [4, 5, 9, 10])
def test_it_prints_what_a_real_print_would_have(record_source, capsys, line):
    lines = PROGRAM.splitlines()
    indent = lines[line - 1].removesuffix(lines[line - 1].lstrip())
    lines.insert(line - 1, textwrap.indent(f'print(rf"{MESSAGE} "[:-1])', indent))
    exec("\n".join(lines), {})
    recording = record_source(PROGRAM)
    printed = list(log_lines(recording, [LogPoint(recording.main_file, line, MESSAGE)]))
    assert [each.text for each in printed] == capsys.readouterr().out.splitlines()
    assert {recording.step(each.step).line for each in printed} == {line}


@pytest.mark.parametrize("text", ["{", "{a +}", "{}", "{(lambda: 1)}", "''' \"\"\""])
def test_a_message_that_is_no_f_string_is_refused(text):
    with pytest.raises(ScrubjayError):
        LogMessage(text)
