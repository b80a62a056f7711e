import pytest

from scrubjay.export import web_page as pages
from scrubjay.export.extract import BLANK, ExportError, ExportTooLong, Extract
from scrubjay.export.trace_table import trace_table
from scrubjay.export.web_page import web_page
from tests.helpers.export_samples import PROGRAM

SECRETS = """
    def login(word):
        return len(word)
    key = input()[::-1]
    other = ['kept']
    login(key)
"""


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
