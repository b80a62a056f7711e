"""An object's one-line form tells it from its neighbours."""

from scrubjay.navigation.variables.places import find_place
from scrubjay.session.parts import part_text

PROGRAM = """
class Flags:
    def __init__(self, text):
        self.is_group = self.is_keyword = self.is_space = False
        self._text = text
class Token(Flags):
    @property
    def text(self):
        return self._text
    def __repr__(self):
        return f"<{self.text}>"
class Kind(tuple):
    parent = None
token, tokens, flags = Token("a"), [Token("b"), Token("c")], [Flags("d"), Flags("e")]
kind = Kind(["Name"])
kind.parent = 1
"""


def test_the_fields_that_repr_reads_or_that_differ_come_first(record_source):
    recording = record_source(PROGRAM)
    state = recording.state(len(recording) - 1)
    texts, rest = state.locals(), "is_group=False, is_keyword=False, is_space=False"
    assert texts["token"] == f"Token(_text='a', {rest})"
    assert texts["tokens"] == "[Token(_text='b', …), Token(_text='c', …)]"
    assert texts["flags"] == f"[Flags(_text='d', {rest}), Flags(_text='e', {rest})]"
    assert texts["kind"] == "Kind(('Name',), parent=1)"
    place = find_place(state, "flags[1]")
    assert part_text(state, place, place.value_at(state)) == f"Flags(_text='e', {rest})"
