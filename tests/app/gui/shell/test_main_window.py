"""The welcome page, layouts, themes, keys and names."""

import json
from collections import Counter

import pytest
from PySide6.QtCore import QMimeData, QPointF, Qt, QUrl
from PySide6.QtGui import QAccessible, QColor, QDropEvent
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractScrollArea,
    QDockWidget,
    QHeaderView,
    QLabel,
    QLineEdit,
)

from scrubjay_app.gui.features import install_features
from scrubjay_app.gui.panes.state.variables import VariablesPane
from scrubjay_app.gui.shell.welcome import Tile
from scrubjay_app.gui.widgets.theme import RESOURCES, theme
from tests.helpers.window import pane, shown_window


def tiles(bench):
    return {t.accessibleName(): t for t in bench.window.findChildren(Tile) if t.isVisible()}


def test_an_example_opens_as_a_fresh_copy_and_runs_nothing(bench, qtbot):
    qtbot.mouseClick(tiles(bench)["Find and fix a crash"], Qt.LeftButton)
    first = bench.runs.settings.script
    assert RESOURCES not in first.parents
    assert bench.playhead.recording is None and not bench.runs.running
    first.write_text("mine = 1\n")
    bench.files.open_example("marks.py")
    assert "def best" in bench.window.source.view.toPlainText()
    assert first.read_text() == "mine = 1\n"


def test_a_dropped_file_opens_and_is_listed_as_recent(bench, tmp_path, qtbot):
    (path := tmp_path / "a <b> & c.py").write_text("x = 1\n")
    data = QMimeData()
    data.setUrls([QUrl.fromLocalFile(str(path))])
    bench.window.dropEvent(QDropEvent(QPointF(), Qt.CopyAction, data, Qt.LeftButton, Qt.NoModifier))
    assert bench.runs.settings.script == path
    bench.actions["close"].trigger()
    qtbot.waitUntil(lambda: path.name in tiles(bench))


@pytest.mark.parametrize(
    ("name", "data", "words"),
    [
        ("gone.py", None, "no file"),
        ("notes.jay", b"hello", "recording"),
        ("photo.png", b"\x89PNG\0\0", "not a Python script"),
        ("wide.py", "x = 1".encode("utf-16"), "UTF-8"),
    ],
)
def test_a_wrong_file_gets_a_message_and_changes_nothing(
    bench, open_source, tmp_path, name, data, words
):
    recording = open_source("x = 1\n")
    if data:
        (tmp_path / name).write_bytes(data)
    assert not bench.open(tmp_path / name)
    assert words in bench.notices.texts[-1] and name in bench.notices.texts[-1]
    assert bench.playhead.recording is recording


def test_the_layout_is_remembered_and_can_be_reset(bench, open_source, qapp, qtbot):
    recording = open_source("x = 1\n")
    qtbot.waitUntil(lambda: bench.window.findChild(QDockWidget, "calls").isVisible())
    bench.window.findChild(QDockWidget, "calls").close()
    qapp.processEvents()
    bench.window.close()
    for window in shown_window(qapp, qtbot):
        window.bench.open(recording.path)
        qtbot.waitUntil(lambda window=window: not window.bench.panes.is_shown("calls"))
        window.bench.actions["reset-layout"].trigger()
        assert window.bench.panes.is_shown("calls")


def test_a_pane_can_be_enlarged_and_put_back(bench, open_source, qtbot):
    open_source("x = 1\n")
    dock = bench.window.findChild(QDockWidget, "objects")
    bench.panes.enlarge("objects")
    qtbot.waitUntil(lambda: dock.width() > 640 and not bench.panes.is_shown("calls"))
    bench.panes.enlarge("objects")
    qtbot.waitUntil(lambda: dock.width() < 640 and bench.panes.is_shown("calls"))


def test_presenting_and_zooming_reach_every_pane_and_are_undone(bench, open_source):
    open_source("x = 1\n")
    view = bench.window.source.view
    before = view.fontMetrics().height()
    bench.panes.present(["variables"])
    assert view.fontMetrics().height() > before * 1.3
    assert bench.panes.is_shown("variables") and not bench.panes.is_shown("calls")
    bench.window.grab()
    rows = pane(bench, VariablesPane).rows
    assert rows.edges()[1] - rows.edges()[0] > rows.look.character_width * 8
    bench.panes.present(None)
    assert view.fontMetrics().height() == before and bench.panes.is_shown("calls")


def test_the_dark_theme_darkens_the_whole_window(bench, open_source):
    open_source("x = 1\n")
    bench.actions["theme-dark"].trigger()
    picture = bench.window.grab().toImage().scaled(64, 36, mode=Qt.SmoothTransformation)
    theme().choose("system")
    assert max(picture.pixelColor(x, y).lightness() for x in range(64) for y in range(36)) < 130


def contrast(first, second):
    def luminance(color):
        linear = [c / 12.92 if c <= 0.04045 else ((c + 0.055) / 1.055) ** 2.4 for c in color]
        return 0.2126 * linear[0] + 0.7152 * linear[1] + 0.0722 * linear[2]

    low, high = sorted(luminance(QColor(name).getRgbF()[:3]) for name in (first, second))
    return (high + 0.05) / (low + 0.05)


@pytest.mark.parametrize("name", ["light", "dark", "contrast"])
def test_text_meets_the_usual_contrast_ratio(name):
    colors = json.loads((RESOURCES / "themes" / f"{name}.json").read_text())
    backgrounds = {"window", "surface", "raised", "border", "changed", "current_line", "selection"}
    for tone in colors.keys() - backgrounds - {"faint", "on_accent"}:
        assert contrast(colors[tone], colors["surface"]) >= 4.5, tone


def test_with_every_feature_no_key_is_used_twice_and_every_control_has_a_name(bench, open_source):
    install_features(bench)
    open_source("x = 1\n")
    assert not bench.notices.texts
    keys = Counter(keys for action in bench.actions for keys in action.keys)
    assert keys.most_common(1)[0][1] == 1, keys.most_common(3)
    for kind in (QAbstractButton, QLineEdit, QAbstractScrollArea):
        for widget in bench.window.findChildren(kind):
            if (
                widget.isVisible()
                and widget.focusPolicy() & Qt.TabFocus
                and not isinstance(widget, QHeaderView)
            ):
                assert QAccessible.queryAccessibleInterface(widget).text(QAccessible.Name), widget


def test_a_programs_text_is_never_read_as_html(bench, open_source):
    open_source("raise ValueError('<h1>big</h1>')\n")
    labels = [each for each in bench.window.findChildren(QLabel) if "<h1>" in each.text()]
    assert labels and all(each.textFormat() == Qt.PlainText for each in labels)
    assert all("<h1>" not in each.toolTip() for each in labels)


def test_no_tile_on_the_welcome_page_is_cut_short(bench, qtbot):
    install_features(bench)
    [more] = [b for b in bench.window.findChildren(QAbstractButton) if b.text() == "Show All 11"]
    more.click()
    qtbot.waitUntil(lambda: len(tiles(bench)) == 17)
    bench.window.grab()
    for tile in tiles(bench).values():
        for words in tile.findChildren(QLabel):
            assert words.fontMetrics().horizontalAdvance(words.text()) <= words.width()
