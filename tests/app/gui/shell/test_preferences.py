import pytest

from scrubjay import paths
from scrubjay_app.gui.shell.preferences import Preferences


def stored(text):
    path = paths.config_folder() / "window.json"
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
    return path


@pytest.mark.parametrize(("typed", "zoom"), [("2", 2.0), ("1.5", 1.5), ("NaN", 1.0), ("true", 1.0)])
def test_a_number_is_taken_as_it_was_typed(typed, zoom):
    stored(f'{{"format": 1, "zoom": {typed}}}')
    assert Preferences().get("zoom", 1.0) == zoom


@pytest.mark.parametrize("text", ['{"format": 1, "zoom": 2,}', '{"format": 2}', "[]"])
def test_a_file_that_cannot_be_read_is_named_and_not_overwritten(text):
    path = stored(text)
    preferences = Preferences()
    preferences.set("theme", "dark")
    assert "window.unread.json" in preferences.problem
    assert path.with_name("window.unread.json").read_text() == text
    assert (Preferences().get("theme", ""), Preferences().problem) == ("dark", "")
