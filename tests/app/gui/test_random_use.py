"""The real window, driven at random as a beginner drives it: no bug of ours, and no leftovers.

SCRUBJAY_TEST_SEEDS=50 tries more sequences.
"""

import logging
import os
import random

import pytest
from PySide6.QtWidgets import QApplication

from scrubjay_app.bundled_lessons import bundled_lessons
from scrubjay_app.gui.features import install_features
from scrubjay_app.gui.features.assistant.feature import AssistantFeature
from scrubjay_app.gui.features.lessons.feature import LessonsFeature
from scrubjay_app.gui.panes.output import OutputPane
from scrubjay_app.gui.widgets.theme import theme
from tests.helpers.window import answering, texts

# Each with what it prints, and the error that ends it.
PROGRAMS = {
    'x = 1\nif x = 1:\n    print("one")\n': ([], "SyntaxError"),
    'x = 1\nif x == 1:\n    print("one")\n': (["one"], None),
    "total = 5\nprint(totl)\n": ([], "NameError"),
    "def f(a):\n    return a[len(a)]\n\nprint('go')\nf([1, 2])\n": (["go"], "IndexError"),
    "for i in range(2):\n    print(i)\n": (["0", "1"], None),
    "def g(n):\n    return n and g(n - 1)\n\nrows = [[g(3)]] * 2\n": ([], None),
    "": ([], None),
}
ERRORS = {error for _, error in PROGRAMS.values() if error}
COMMANDS = [
    "step-into",
    "step-over",
    "step-out",
    "step-into-back",
    "step-over-back",
    "end",
    "continue-back",
    "next-iteration",
    "explain",
    "explain-ending",
    "quiz",
    "simple-view",
    "present",
    "edit",
    "enlarge",
    "reset-layout",
    "undo-fix",
]


class User:
    def __init__(self, bench, qtbot, folder, seed):
        install_features(bench)
        self.bench, self.qtbot, self.folder = bench, qtbot, folder
        self.chance = random.Random(seed)
        self.assistant = bench.findChild(AssistantFeature)
        self.lessons = bench.find(LessonsFeature)
        self.done = []

    def act(self):
        acts = [self.rewrite] * 5 + [self.command] * 6 + [self.record, self.move, self.pane] * 2
        act = self.chance.choice([*acts, self.fix, self.open, self.open])
        self.done.append(act.__name__)
        act()
        # People do not always wait.
        if self.chance.random() < 0.7:
            self.wait()
        QApplication.processEvents()

    def wait(self):
        bench = self.bench

        def is_calm():
            return not bench.runs.running and not any(
                job.title or job.essential for job in bench.jobs.running
            )

        self.qtbot.waitUntil(is_calm, timeout=120_000)

    @property
    def script(self):
        """None in a lesson, and on the welcome page."""
        settings = self.bench.runs.settings
        is_own = settings and not self.lessons.student and self.bench.runs.trusted
        return settings.script if is_own else None

    def rewrite(self):
        if not self.script:
            self.open_script()
            return
        source = self.chance.choice(list(PROGRAMS))
        self.bench.edit(str(self.script))
        self.bench.documents.open(self.script).replace_text(source)
        if self.chance.random() < 0.85:
            self.bench.runs.record(keep_place=self.chance.random() < 0.3)
            self.wait()
            self.check_only_this_run_shows(*PROGRAMS[source])

    def check_only_this_run_shows(self, printed, error):
        bench = self.bench
        if bench.playhead.horizon is not None:
            return
        notices = [text for text in bench.notices.texts if "First difference" not in text]
        assert {name for name in ERRORS if name in "".join(notices)} == {error} - {None}
        assert {owner for owner, marks in bench.line_marks.items() if marks} <= {"ending"}
        assert error or not bench.line_marks.get("ending")
        assert "fixes" not in vars(self.assistant) or self.assistant.fixes.report is None
        bench.panes.show("output")
        QApplication.processEvents()
        shown = texts(bench.window.findChild(OutputPane).rows)
        assert (shown[: len(printed)] if error else shown) == printed

    def record(self):
        if self.script:
            self.bench.actions["record"].trigger()

    def command(self):
        self.done[-1] = name = self.chance.choice(COMMANDS)
        self.bench.actions[name].trigger()

    def move(self):
        if self.bench.playhead.state:
            self.bench.playhead.seek(self.chance.choice(self.bench.playhead.visible))

    def pane(self):
        self.chance.choice([a for a in self.bench.actions if a.id.startswith("pane.")]).run()

    def fix(self):
        recording = self.bench.playhead.recording
        if self.script and recording and recording.ending.failure and not self.bench.runs.running:
            with answering("Run"):
                self.assistant.fix()
            if self.chance.random() < 0.7:
                self.qtbot.waitUntil(lambda: not self.bench.jobs.running, timeout=180_000)
                if self.chance.random() < 0.5 and "fixes" in vars(self.assistant):
                    self.assistant.fixes.apply()
                    self.wait()

    def open(self):
        way = self.chance.choice(["script", "new", "recording", "lesson", "close"])
        self.done[-1] = f"open {way}"
        with answering("Discard"):
            if way == "script":
                self.open_script()
            elif way == "lesson":
                self.bench.open(self.chance.choice(bundled_lessons()[:4]))
                self.lessons.student.start()
            elif way != "recording":
                self.bench.actions[way].trigger()
            elif recording := self.bench.playhead.recording:
                copy = self.folder / f"{len(self.done)}.jay"
                copy.write_bytes(recording.path.read_bytes())
                self.bench.open(copy)

    def open_script(self):
        (folder := self.folder / str(len(self.done))).mkdir()
        (folder / "mine.py").write_text(self.chance.choice(list(PROGRAMS)), encoding="utf-8")
        with answering("Discard"):
            self.bench.open(folder / "mine.py")


@pytest.mark.parametrize("seed", range(int(os.environ.get("SCRUBJAY_TEST_SEEDS", 3))))
def test_no_sequence_meets_a_bug_or_a_leftover(bench, qtbot, tmp_path, caplog, seed):
    user = User(bench, qtbot, tmp_path, seed)
    try:
        with qtbot.captureExceptions() as raised:
            user.open_script()
            for _ in range(40):
                user.act()
                bench.window.grab()
                logged = [each for each in caplog.records if each.levelno >= logging.ERROR]
                assert not logged, logged[0].exc_info
                if raised:
                    raise raised[0][1]
    finally:
        print(user.done)
        bench.panes.present(None)
        theme().choose("system", 1.0)
