"""A real turtle in a real Tk window, on a virtual screen."""

import os
import shutil
import subprocess

import pytest

from scrubjay.recording.settings import Limits

pytest.importorskip("tkinter")


@pytest.fixture
def screen():
    if shutil.which("Xvfb") is None:
        pytest.skip("needs Xvfb")
    ours, theirs = os.pipe()
    command = ["Xvfb", "-displayfd", str(theirs), "-nolisten", "tcp"]
    with subprocess.Popen(command, pass_fds=[theirs], stderr=subprocess.DEVNULL) as server:
        os.close(theirs)
        with open(ours) as number:
            yield {"DISPLAY": f":{number.readline().strip()}"}
        server.terminate()


def test_the_drawing_is_noted_and_an_open_window_is_no_hang(record_source, screen):
    recording = record_source(
        """
        import turtle
        turtle.speed(0)
        turtle.pencolor("red")
        turtle.forward(50)
        turtle.left(90)
        turtle.penup()
        turtle.forward(10)
        turtle.ontimer(turtle.bye, 5000)
        turtle.done()
        """,
        environment=screen,
        limits=Limits(seconds=4),
    )
    assert recording.ending.outcome == "finished"
    notes = [note for note in recording.notes("turtle") if note.data["do"] in ("line", "move")]
    assert [
        (recording.step(note.step).line, note.data["do"], note.data["at"], note.data["heading"])
        for note in notes
    ] == [(4, "line", [50, 0], 0), (5, "move", [50, 0], 90), (7, "move", [50, 10], 90)]
    assert (notes[0].data["from"], notes[0].data["color"]) == ([0, 0], "red")
