"""Fixtures for tests of the window: `from tests.window import bench, open_source`."""

import gc

import pytest
from PySide6.QtCore import QEvent

from scrubjay_app.gui.main_window import MainWindow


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


@pytest.fixture
def open_source(bench, record_source, qtbot):
    """`open_source(text, step=None, **run_settings)` records a program and shows it."""

    def show(source, step=None, **settings):
        recording = record_source(source, **settings)
        recording.close()
        bench.files.open(recording.path, step)
        bench.runs.choose(bench.runs.settings)
        qtbot.waitUntil(lambda: not any(j.key.startswith("read") for j in bench.jobs.running))
        return bench.playhead.recording

    return show
