from dataclasses import replace

import pytest

from scrubjay.interpreters import default_python
from scrubjay.lessons import checks
from scrubjay.lessons.checks import run_checks
from scrubjay.lessons.lesson import ProgramFile
from scrubjay.lessons.running import unpack
from tests.helpers.lesson_tasks import SAMPLE


@pytest.mark.parametrize(
    ("body", "details"),
    [
        ("return n + n", ["", "", "", ""]),
        ("return 2 * n + 0", ["", "", "It raised TypeError", ""]),
        ("return n", ["", "It gave 2.", "It gave 'a'.", "not printed"]),
        ("while True: pass", ["never finished", "Not reached", "Not reached", "not printed"]),
        ("import os; os._exit(0)", ["ended Python", "Not reached", "Not reached", "not printed"]),
        ("return (", ["SyntaxError", "NameError", "NameError", "not printed"]),
    ],
)
def test_a_fix_is_checked_by_running_it(tmp_path, monkeypatch, body, details):
    monkeypatch.setattr(checks, "SECONDS", 2.0 if "while" in body else 60.0)
    text = SAMPLE.files[0].text.replace("n = n + n + 1", body)
    unpack(replace(SAMPLE, files=(ProgramFile("double.py", text),)), tmp_path)
    verdicts = run_checks(SAMPLE, SAMPLE.parts[-1], tmp_path, default_python())
    assert [verdict.passed for verdict in verdicts] == [not detail for detail in details]
    assert all(words in v.detail for v, words in zip(verdicts, details, strict=True))
