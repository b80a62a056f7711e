import subprocess
import sys
from collections import Counter

from PySide6.QtGui import QKeySequence

from scrubjay_app.gui.features import install_features
from scrubjay_app.gui.shell import actions
from scrubjay_app.gui.shell.mac_keys import SYSTEM_KEYS
from tests.helpers.window import shown_window

DOUBLE_CLICK = """
import sys
from PySide6.QtCore import QTimer
from PySide6.QtGui import QFileOpenEvent
from PySide6.QtWidgets import QApplication
from scrubjay_app.gui.shell import launch

def open_window(request, real=launch.open_window):
    window = real(request)
    def double_click():
        QApplication.sendEvent(QApplication.instance(), QFileOpenEvent(sys.argv[1]))
        print(window.bench.runs.settings.script.name)
    QTimer.singleShot(0, double_click)
    QTimer.singleShot(0, lambda: QApplication.exit(0))
    return window

launch.open_window = open_window
launch.launch(launch.LaunchRequest())
"""


def test_no_key_is_one_of_the_systems_own_or_used_twice(qapp, qtbot, monkeypatch):
    monkeypatch.setattr(actions, "_IS_MAC", True)
    for window in shown_window(qapp, qtbot):
        install_features(window.bench)
        keys = [key for row in window.bench.actions for key in row.keys]
    used = Counter(QKeySequence(key).toString() for key in keys)
    assert {"Meta+H", "Meta+Shift+Q", "Alt+F5", "Ctrl+O"} <= set(used)
    assert set(used) & {QKeySequence(key).toString() for key in SYSTEM_KEYS} == set()
    assert [key for key, count in used.items() if count > 1 and "+" in key] == []


def test_a_double_clicked_file_opens(tmp_path):
    (tmp_path / "hello.py").write_text("print('Hello')\n")
    command = [sys.executable, "-c", DOUBLE_CLICK, tmp_path / "hello.py"]
    done = subprocess.run(command, capture_output=True, text=True, timeout=300)
    assert done.stdout.strip() == "hello.py", done.stderr
