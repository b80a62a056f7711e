import csv
import io
import json
import re

import pytest

from scrubjay.export import web_page as pages
from scrubjay.export.extract import BLANK, ExportError, ExportTooLong, Extract
from scrubjay.export.spreadsheet import csv_bytes
from scrubjay.export.trace_table import trace_table
from scrubjay.export.web_page import web_page
from tests.helpers.lesson_browser import browser

PROGRAM = """
    def double(n):
        return 2 * n
    trap = "</script><img src=x onerror=alert(1)><!-- \\ud800"
    total = 0
    for i in range(2):
        total += double(i + 1)
        print("<b>", total)
"""
SECRETS = """
    def login(word):
        return len(word)
    key = input()[::-1]
    other = ['kept']
    login(key)
"""


def cells(rows):
    return list(csv.reader(io.StringIO(csv_bytes(rows).decode("utf-8-sig"), newline="")))


def test_a_trace_table_has_each_line_with_the_values_that_it_left(record_source):
    table = trace_table(record_source(PROGRAM), Extract(columns=("total", "n")))
    rows = cells(table.cells())
    assert rows[0] == ["Step", "File", "Function", "Line", "Source", "total", "n", "Output"]
    assert [row[3:] for row in rows[5:9]] == [
        ["6", "total += double(i + 1)", "0", "", ""],
        ["2", "return 2 * n", "", "1", ""],
        ["6", "total += double(i + 1)", "2", "", ""],
        ["7", 'print("<b>", total)', "2", "", "<b> 2"],
    ]
    assert [row.change("total") for row in table.rows if row.change("total")] == ["0", "2", "6"]


def test_a_programs_text_is_never_a_formula():
    typed = ["=1+1", "+1", "-x", "@a", "\t=1", " =1", "-5", "-0.5", "a;=1", "é\n\0"]
    shown = ["'=1+1", "'+1", "'-x", "'@a", "'\t=1", "' =1", "-5", "-0.5", "a;=1", "é\n\\x00"]
    assert cells([typed]) == [shown]


def test_a_blanked_variable_is_gone_and_what_remains_of_it_is_told(record_source):
    recording = record_source(SECRETS, input="2retnuh\n")
    for make in (web_page, trace_table):
        partly = make(recording, Extract(blank=frozenset({"key"})))
        assert "A value of key can still be seen in the variable word." in partly.remains
        wholly = make(recording, Extract(blank=frozenset({"key", "word"})))
        text = wholly.html if make is web_page else str(wholly.cells())
        assert "hunter2" not in text and "kept" in text and len(wholly.remains) == 1
        assert str(recording.path.parent) not in text
        with pytest.raises(ExportError, match=r"no variable kye to blank\. Is it key"):
            make(recording, Extract(blank=frozenset({"kye"})))
    assert BLANK in text


def test_a_run_that_is_too_long_is_offered_a_range_that_fits(record_source, monkeypatch):
    monkeypatch.setattr(pages, "MOST_STEPS", 9)
    recording = record_source(PROGRAM)
    for make in (web_page, lambda *given: trace_table(*given, most_rows=4)):
        with pytest.raises(ExportTooLong, match="Choose a range") as refusal:
            make(recording, Extract(first=2))
        assert make(recording, Extract(refusal.value.fits[0], refusal.value.fits[-1])).remains
    with pytest.raises(ExportError, match="steps 0 to"):
        web_page(recording, Extract(first=999))
    with pytest.raises(ExportError, match="no steps"):
        web_page(record_source("def"), Extract())


def test_the_page_scrubs_in_a_browser_and_a_programs_text_stays_text(record_source, tmp_path):
    recording = record_source(PROGRAM, name="a&b.py")
    path = tmp_path / "page.html"
    path.write_text(web_page(recording, Extract()).html, encoding="utf-8")
    with browser(path, tmp_path / "profile") as page:

        def shown():
            line = page.value("+document.querySelector('.current').dataset.number")
            rows = "[...document.querySelector('.frame').querySelectorAll('tr')]"
            return line, dict(page.value(f"{rows}.map(r => [...r.cells].map(c => c.textContent))"))

        for step in recording.steps():
            texts = recording.state(step.index).locals()
            texts.pop("double", None)
            assert shown() == (step.line, texts)
            written = [piece.text for piece in recording.output if piece.step < step.index]
            assert page.text("#output") == "".join(written)
            page.press("ArrowRight")
        assert page.value("document.querySelectorAll('img, b').length") == 0
        page.value("document.querySelector('#output span').click()")
        assert (shown()[0], shown()[1]["total"], page.text("#output")) == (7, "2", "")
        page.press("ArrowUp")
        assert shown()[0] == 6
        page.value("document.querySelector('[data-number=\"2\"]').click()")
        assert shown() == (2, {"n": "1"})
        page.value("slider.value = 0; slider.dispatchEvent(new Event('input'))")
        assert page.text("#position") == f"step 0 of {len(recording) - 1}"
        page.value("document.querySelector('[data-number=\"2\"]').click()")
        page.press("]")
        page.press("]")
        assert (page.text(".part"), page.text(".outcome")) == ("2 * 1", "→ 2")
        page.press("[")
        assert (page.text(".part"), page.text(".outcome")) == ("n", "→ 1")
        assert page.requests == [path.as_uri()] and page.errors == []


def page_data(recording, extract):
    return json.loads(re.search(r'json">(.*?)</script>', web_page(recording, extract).html)[1])


def test_a_deep_stack_shows_its_ends_and_what_changed_in_a_waiting_frame(record_source):
    source = "seen = []\ndef d(n):\n    if n == 5: seen.append(n)\n    return n and d(n - 1)\nd(30)"
    recording = record_source(source)
    data = page_data(recording, Extract())
    for index, (_, _, _, _, *rows) in enumerate(data["steps"]):
        state = recording.state(index)
        stack = state.stack if len(state.stack) <= 10 else [state.stack[0], *state.stack[-9:]]
        assert [data["frames"][row][0] for row in rows] == [frame.number for frame in stack[::-1]]
        if "seen" in stack[0].variables:
            assert data["texts"][data["frames"][rows[-1]][5]] == state.text(state.lookup("seen"))


def test_a_page_with_a_blanked_variable_has_no_parts(record_source):
    recording = record_source("pin = 1234\nok = pin + 1 > 0")
    assert page_data(recording, Extract())["parts"]
    assert not page_data(recording, Extract(blank=frozenset({"pin"})))["parts"]
