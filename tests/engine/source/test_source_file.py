import os

import pytest

from scrubjay.errors import ScrubjayError
from scrubjay.source.source_file import SourceFile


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
