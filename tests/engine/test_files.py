import os
import stat

import pytest

from scrubjay.errors import ScrubjayError
from scrubjay.files import decode_text, replacing, write_whole

posix_only = pytest.mark.skipif(os.name == "nt", reason="links and modes")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-32", "cp1252"])
@pytest.mark.parametrize("text", ["", "9\n", "£5\n", "a: “Zoë” – 20°C\n\n×÷\n", "<b>&amp;\n"])
@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
def test_text_reads_the_same_however_it_was_saved(encoding, text, end):
    assert decode_text(text.replace("\n", end).encode(encoding)) == text


def test_a_failure_leaves_the_old_file_and_no_draft(tmp_path):
    (path := tmp_path / "a.txt").write_text("old")
    with pytest.raises(KeyboardInterrupt), replacing(path) as draft:
        draft.write_text("half")
        raise KeyboardInterrupt
    assert (path.read_text(), list(tmp_path.iterdir())) == ("old", [path])
    with pytest.raises(ScrubjayError, match=r"Cannot write .*missing"):
        write_whole(tmp_path / "missing" / "a.txt", b"")


@posix_only
@pytest.mark.parametrize("mode", [0o600, 0o751])
def test_a_link_and_a_mode_are_kept(tmp_path, mode):
    (real := tmp_path / "real").touch()
    real.chmod(mode)
    (link := tmp_path / "link").symlink_to(real)
    write_whole(link, b"new")
    assert link.is_symlink()
    assert (real.read_bytes(), stat.S_IMODE(real.stat().st_mode)) == (b"new", mode)


@posix_only
def test_a_private_file_is_its_owners_alone(tmp_path):
    write_whole(tmp_path / "note", b"", private=True)
    assert stat.S_IMODE((tmp_path / "note").stat().st_mode) == 0o600
