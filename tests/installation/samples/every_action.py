"""Open a recording in the real window, trigger every action, and close whatever opens.

Prints what it saw as JSON. It runs in a default installation, so it needs nothing of the tests.
"""

import json
import sys
import traceback
from pathlib import Path

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication, QDialog, QDockWidget, QMenu, QTabBar

from scrubjay.errors import ScrubjayError
from scrubjay_app.gui.shell import launch

seen = {"actions": [], "dialogs": [], "failures": []}


def close_dialogs():
    for widget in QApplication.topLevelWidgets():
        if isinstance(widget, (QDialog, QMenu)) and widget.isVisible():
            widget.grab()
            seen["dialogs"].append(type(widget).__name__)
            widget.reject() if isinstance(widget, QDialog) else widget.close()


def note_failure(kind, error, trace):
    if not isinstance(error, ScrubjayError):
        traceback.print_exception(error)
        seen["failures"].append("".join(traceback.format_exception(error)))


def tabs_in_view():
    bars = [dock.titleBarWidget().findChild(QTabBar) for dock in window.findChildren(QDockWidget)]
    drawn = [bar for bar in bars if bar.visibleRegion().boundingRect().height() > 10]
    return [[bar.tabText(n) for n in range(bar.count())] for bar in drawn]


sys.excepthook = note_failure
application = launch.start_application()
window = launch.open_window(launch.LaunchRequest(file=Path(sys.argv[1])))
bench = window.bench
launch.settle(bench)
seen["tabs"] = tabs_in_view()
closer = QTimer(interval=20)
closer.timeout.connect(close_dialogs)
closer.start()
# An action may enable others, or change what is open, so go round until none is left to try.
waiting = sorted((row.id for row in bench.actions), key=lambda id: id.endswith(("new", "close")))
waiting = [id for id in waiting if id.rpartition(".")[2] != "quit"]
for _ in range(2):
    while ready := [id for id in waiting if bench.actions[id].isEnabled()]:
        waiting.remove(ready[0])
        seen["actions"].append(ready[0])
        bench.actions[ready[0]].trigger()
        application.processEvents()
        close_dialogs()
    launch.settle(bench)
    # Those that need a recording may have come up while another was being made.
    bench.files.open(Path(sys.argv[1]))
    launch.settle(bench)
    bench.actions.refresh()
window.grab()
seen["never enabled"] = waiting
window.shut_down()
print(json.dumps(seen))
