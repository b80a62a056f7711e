import pytest

from scrubjay.errors import ScrubjayError
from scrubjay.navigation.breakpoints import LineBreakpoint
from scrubjay.navigation.flow.imports import after_imports
from scrubjay.navigation.scanning import BACKWARD, FORWARD
from scrubjay.session.completion import completions
from scrubjay.session.first_look import first_look
from scrubjay.session.locations import find_file, find_line, short_name
from scrubjay.session.session import Session

PROGRAM = """
class Box:
    def __init__(self, size):
        self.size, self.sides, self._sign = size, 4, 0

def grow(box, size):
    return Box(box.size + size)

boxes = [Box(1)]
size = 100
boxes.append(grow(boxes[0], 2))
"""


def test_expressions_and_completions_follow_the_chosen_frame(record_source):
    session = Session(recording := record_source(PROGRAM))
    session.findings.add(LineBreakpoint(recording.main_file, 6))
    session.jump(session.next_stop(FORWARD))
    assert session.next_stop(FORWARD) is session.next_stop(BACKWARD) is None
    assert session.evaluate("size") == "2"
    assert completions(session, "1 + bo") == ("bo", ["box", "boxes", "bool"])
    assert completions(session, "len(boxes[0].")[1] == ["sides", "size", "_sign"]
    assert completions(session, "grow().si")[1] == completions(session, "nothing.")[1] == []
    session.choose_frame(session.state.stack[0].number)
    assert session.evaluate("size") == "100"
    session.go_back()
    assert session.step == 0


def test_files_are_named_by_any_end_of_their_path_that_is_theirs_alone(record_source, tmp_path):
    for package in ("red", "bred"):
        (tmp_path / package).mkdir()
        (tmp_path / package / "tools.py").write_text("x = 1\n\ny = 2\n")
    recording = record_source("import red.tools, bred.tools\n")
    file = find_file(recording, "red/tools.py")
    assert file == str(tmp_path / "red" / "tools.py")
    assert short_name(recording, file) == "red/tools.py"
    assert find_line(recording, f"{file}:3") == (file, 3)
    for location, words in {
        "tools.py:1": "Several files",
        "progam.py:1": "Is it program.py",
        "red/tools.py:2": "nearest that did is line 3",
        "program.py": "not a file and a line",
    }.items():
        with pytest.raises(ScrubjayError, match=words):
            find_line(recording, location)


@pytest.mark.parametrize(("rounds", "line"), [(3, 1), (400, 2)])
def test_a_run_opens_after_its_imports_if_they_are_long(record_source, tmp_path, rounds, line):
    (tmp_path / "heavy.py").write_text(f"for n in range({rounds}):\n    pass\n")
    recording = record_source("import heavy\nfor n in range(10):\n    pass\n")
    step = recording.step(first_look(recording))
    assert (step.file, step.line) == (recording.main_file, line)
    assert bool(after_imports(recording)) == (rounds == 400)
