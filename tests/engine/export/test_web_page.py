import json
import re

from scrubjay.export.extract import Extract
from scrubjay.export.web_page import web_page
from tests.helpers.export_samples import PROGRAM
from tests.helpers.lesson_browser import browser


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
