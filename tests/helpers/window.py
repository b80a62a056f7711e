"""Fixtures for tests of the window: `from tests.helpers.window import bench, open_source`."""

import gc
from contextlib import contextmanager

import pytest
from PySide6.QtCore import QEvent, QPoint, Qt, QTimer
from PySide6.QtWidgets import QApplication, QMessageBox

from scrubjay_app.gui.shell.main_window import MainWindow
from scrubjay_app.gui.widgets.rows import text_start


def shown_window(qapp, qtbot):
    """A real window, without the features, for a fixture to `yield from`."""
    # As in the product, the collector must not destroy Qt objects on a job's thread.
    gc.disable()
    window = MainWindow()
    window.resize(1280, 720)
    with qtbot.waitActive(window):
        window.show()
    yield window
    window.shut_down()
    window.close()
    window.deleteLater()
    qapp.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    gc.enable()
    gc.collect(0)


@pytest.fixture
def bench(qapp, qtbot):
    for window in shown_window(qapp, qtbot):
        yield window.bench


def pane(bench, kind):
    """The window's pane of that class, brought to the front."""
    widget = bench.window.findChild(kind)
    dock = widget.parentWidget().parentWidget()
    bench.panes.show(dock.objectName())
    QApplication.processEvents()
    return widget


def texts(rows):
    return [rows.row(number).text() for number in range(len(rows))]


def click_row(qtbot, rows, words, cell=0):
    """Click, with the mouse, the first row that holds these words."""
    number = next(n for n, text in enumerate(texts(rows)) if words in text)
    rows.reveal(number)
    x = rows.edges()[cell] + (0 if cell else text_start(rows.row(number))) + 3
    point = QPoint(x, rows.rowViewportPosition(number) + 5)
    qtbot.mouseClick(rows.viewport(), Qt.MouseButton.LeftButton, pos=point)


def idle(qtbot, bench):
    qtbot.waitUntil(lambda: not bench.jobs.running and not bench.runs.running, timeout=60_000)


def step_at(recording, line, visit=0, event="line"):
    return [s.index for s in recording.steps() if (s.line, s.event) == (line, event)][visit]


@contextmanager
def answering(text):
    """Press this button of the next message box. The box's text is added to the list."""
    asked = []

    def press():
        if isinstance(box := QApplication.activeModalWidget(), QMessageBox):
            asked.append(box.text())
            next(b for b in box.buttons() if b.text().replace("&", "") == text).click()

    timer = QTimer(interval=10)
    timer.timeout.connect(press)
    timer.start()
    try:
        yield asked
    finally:
        timer.stop()


@pytest.fixture
def open_source(bench, record_source, qtbot):
    """`open_source(text, step=None, **run_settings)` records a program and shows it."""

    def show(source, step=None, **settings):
        recording = record_source(source, **settings)
        recording.close()
        bench.files.open(recording.path, step)
        bench.runs.choose(bench.runs.settings)
        qtbot.waitUntil(lambda: not any(j.essential for j in bench.jobs.running))
        return bench.playhead.recording

    return show
