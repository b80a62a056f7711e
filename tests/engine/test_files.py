import os
import stat

import pytest

from scrubjay.errors import ScrubjayError
from scrubjay.files import decode_text, is_local_file, open_replaceable, replacing, write_whole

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


def test_a_share_is_looked_at_only_if_the_user_has_been_there(monkeypatch):
    looked_at = []
    monkeypatch.setattr("os.path.isfile", lambda name: looked_at.append(name) or True)
    monkeypatch.setattr("os.path.realpath", lambda path: str(path).replace("H:", r"\\School\homes"))
    ours, theirs = r"\\school\homes\ada\marks.py", r"\\elsewhere\homes\marks.py"
    assert not is_local_file(ours) and not is_local_file("//school/homes/ada/marks.py")
    for opened in (r"\\SCHOOL\homes\ada\run.jay", r"H:\ada\run.jay"):
        assert is_local_file(ours, [opened]) and not is_local_file(theirs, [opened])
    assert looked_at == [ours, ours]


def test_a_file_that_is_being_read_can_be_replaced(tmp_path):
    path = tmp_path / "run.jay"
    path.write_bytes(b"old")
    with open_replaceable(path) as file:
        write_whole(path, b"new")
        assert (file.read(), path.read_bytes()) == (b"old", b"new")
    assert list(tmp_path.iterdir()) == [path]
