"""Saving changes what the user changed, and not one byte more."""

import os
import random

import pytest

from scrubjay.errors import ScrubjayError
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


def test_a_character_outside_the_encoding_is_refused_with_its_line(tmp_path):
    path = tmp_path / "script.py"
    path.write_bytes(b"# coding: latin-1\nx = 1\n")
    with pytest.raises(ScrubjayError, match="'→' on line 2"):
        SourceFile.read(path).write("# coding: latin-1\nx = '→'\n")
    assert path.read_bytes() == b"# coding: latin-1\nx = 1\n"
    SourceFile.read(path).write("x = '→'\n")
    assert path.read_text(encoding="utf-8") == "x = '→'\n"


@pytest.mark.skipif(os.name == "nt", reason="links and modes")
def test_saving_keeps_a_link_and_the_mode(tmp_path):
    (real := tmp_path / "real.py").write_text("x = 1\n")
    real.chmod(0o751)
    (link := tmp_path / "link.py").symlink_to(real)
    SourceFile.read(link).write("x = 2\n")
    assert link.is_symlink()
    assert (real.read_text(), real.stat().st_mode & 0o777) == ("x = 2\n", 0o751)
