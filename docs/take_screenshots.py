"""Retake the pictures in docs/images from the real window: python docs/take_screenshots.py [HOME]

It needs no screen, and uses neither your settings nor your chat models. A traceback shows the
example's path, so give as HOME a folder with a plain name, such as /home/me. It must not exist.
"""

import os
import shutil
import sys
import tempfile
from contextlib import contextmanager
from pathlib import Path

from scrubjay.navigation.variables.places import find_place
from scrubjay_app.gui.features.lessons.feature import LessonsFeature
from scrubjay_app.gui.shell.launch import LaunchRequest, open_window, settle, start_application
from scrubjay_app.gui.widgets.theme import theme

IMAGES = Path(__file__).parent / "images"
SIZE, LARGE = (1280, 760), (1480, 860)


class Camera:
    def __init__(self):
        self.window = open_window(LaunchRequest(screenshot=IMAGES, size=SIZE, scheme="light"))
        self.bench = self.window.bench

    def settle(self):
        self.bench.ready_checks.append(lambda: not self.bench.jobs.running)
        settle(self.bench, patience=120)
        self.bench.ready_checks.pop()

    def record(self, example):
        self.bench.files.open_example(example)
        self.bench.runs.record()
        self.settle()
        self.bench.actions["reset-layout"].trigger()

    def go_to(self, line, visit=0):
        steps = self.bench.playhead.recording.steps()
        runs = [step.index for step in steps if (step.event, step.line) == ("line", line)]
        self.bench.playhead.seek(runs[visit])

    def place(self, name):
        return find_place(self.bench.playhead.state, name)

    def take(self, name):
        self.settle()
        self.window.grab().save(str(IMAGES / f"{name}.png"), quality=0)
        print(name)


def the_tutorial(camera):
    bench = camera.bench
    camera.take("welcome")
    camera.record("marks.py")
    camera.take("crash")
    camera.go_to(7, visit=1)
    bench.dismiss("ending")
    bench.panes.show("prediction")
    camera.take("prediction")
    camera.go_to(14, visit=-1)
    camera.window.inquiry.inputs_asked.emit()
    bench.panes.show("assistant")
    camera.take("origin")
    bench.panes.hide("origins")
    bench.runs.confirm = lambda what: True
    bench.actions["fix"].trigger()
    camera.take("fix")


def the_tour(camera):
    camera.record("merge_sort.py")
    camera.window.resize(*LARGE)
    camera.settle()
    camera.bench.actions["reset-layout"].trigger()
    camera.go_to(10, visit=1)
    camera.take("window")
    camera.window.resize(*SIZE)
    camera.record("hailstone.py")
    camera.go_to(12, visit=76)
    camera.window.inquiry.history_asked.emit(camera.place("n"))
    camera.take("history")
    theme().choose("dark")
    camera.record("tree.py")
    camera.go_to(18, visit=-2)
    camera.bench.panes.enlarge("objects")
    camera.take("objects")


def a_lesson(camera):
    camera.bench.actions["lesson.1"].trigger()
    camera.settle()
    student = camera.bench.find(LessonsFeature).student
    student.start()
    camera.settle()
    student.go(1)
    student.answer(["8"])
    camera.take("lesson")


def the_simple_view(camera):
    camera.window.simple.choose(True)
    camera.record("marks.py")
    camera.take("simple")


@contextmanager
def new_folder():
    folder = Path(sys.argv[1] if sys.argv[1:] else tempfile.mkdtemp()).absolute()
    folder.mkdir(exist_ok=not sys.argv[1:])
    try:
        yield str(folder)
    finally:
        shutil.rmtree(folder)


def main():
    IMAGES.mkdir(exist_ok=True)
    with new_folder() as home:
        for kind in ("CONFIG", "DATA", "STATE", "CACHE"):
            os.environ[f"XDG_{kind}_HOME"] = home
        os.environ |= {"QT_QPA_PLATFORM": "offscreen", "QT_SCALE_FACTOR": "1.5"}
        start_application()
        for scenes in (the_tutorial, the_tour, a_lesson, the_simple_view):
            camera = Camera()
            try:
                scenes(camera)
            finally:
                camera.window.close()


if __name__ == "__main__":
    main()
