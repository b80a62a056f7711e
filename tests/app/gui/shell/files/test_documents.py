"""Saving changes what the user changed, and not one byte more."""

import random

import pytest

from scrubjay.source.source_file import SourceFile
from scrubjay_app.gui.shell.files.documents import SourceText


@pytest.mark.parametrize(
    "data",
    [
        b"x = 1\r\ny = 2\r\n",
        b"x = 1\ry = 2",
        b"w = 0\nx = 1\r\ny = 2\nz = 3\r\nv = 4\r\n",
        b"\xef\xbb\xbfx = 1\n\ty = '\xc3\xa9'\n",
        b"# coding: latin-1\nx = 1\ny = '\xe9'\n",
        b"# coding: cp1252\r\nx = 1\r\ny = '\x80'\r\n",
        b"x = 1\ny = '\xe9'\n",
        "x = 1\ny = '\xa0\u2028\u2029\U0001f426\x0c'\n".encode(),
    ],
)
def test_an_edit_keeps_the_encoding_and_the_line_ends(qapp, tmp_path, data):
    path = tmp_path / "script.py"
    path.write_bytes(data)
    file = SourceFile.read(path)
    document = SourceText(file.text, None)
    document.replace_text(document.text().replace("x = 1", "x = 100"))
    file.write(document.text())
    assert path.read_bytes() == data.replace(b"x = 1", b"x = 100")


def test_replacing_text_gives_that_text_and_can_be_undone(qapp):
    chance = random.Random(1)
    for _ in range(200):
        old, new = ("".join(chance.choices("ab\n\U0001f426\u2029", k=6)) for _ in range(2))
        document = SourceText(old, None)
        document.replace_text(new)
        assert document.text() == new
        document.undo()
        assert document.text() == old
