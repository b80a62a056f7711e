from scrubjay.navigation.breakpoints import LineBreakpoint
from scrubjay.navigation.scanning import BACKWARD, FORWARD
from scrubjay.session.completion import completions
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
