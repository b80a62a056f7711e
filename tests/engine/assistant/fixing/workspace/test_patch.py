import pytest

from scrubjay.assistant.fixing.goals.goal import FixError
from scrubjay.assistant.fixing.workspace.patch import Patch
from scrubjay.assistant.fixing.workspace.project import Project, ProjectCopy
from scrubjay.source.source_file import SourceFile
from tests.helpers.systems import not_under_wine


def patch_of(path, data):
    path.write_bytes(data)
    file = SourceFile.read(path)
    return Patch.between({path.name: file}, {path.name: file.text.replace("x = 1", "x = 2")})


@pytest.mark.parametrize(
    "data",
    [
        b"x = 1\r\ny = 1\r\n",
        b"a = 1\nx = 1\r\ny = 1\n",
        b"x = 1\ry = 1\r",
        b"\xef\xbb\xbfx = 1",
        b"# coding: latin-1\nx = 1  # caf\xe9\n\x0c\ny = '\x85'\n",
    ],
    ids=["crlf", "mixed", "cr", "bom", "latin-1"],
)
def test_only_the_edit_changes_and_undo_restores_every_byte(tmp_path, data):
    path = tmp_path / "a.py"
    patch = patch_of(path, data)
    path.chmod(0o755)
    mode = path.stat().st_mode
    patch.apply()
    assert (path.read_bytes(), path.stat().st_mode) == (data.replace(b"x = 1", b"x = 2"), mode)
    Patch.from_json(patch.to_json()).undo()
    assert path.read_bytes() == data


def test_a_file_that_has_changed_meanwhile_is_not_written(tmp_path):
    path = tmp_path / "a.py"
    patch = patch_of(path, b"x = 1\n")
    path.write_text("x = 1  # mine\n")
    for act in (patch.apply, patch.undo):
        with pytest.raises(FixError, match="has changed"):
            act()
    assert path.read_text() == "x = 1  # mine\n"


def test_a_diff_says_when_the_last_line_has_no_end(tmp_path):
    assert patch_of(tmp_path / "a.py", b"x = 1").diff.endswith(
        "+x = 2\n\\ No newline at end of file\n"
    )


def test_of_a_crowded_folder_only_the_code_is_copied(tmp_path, monkeypatch):
    monkeypatch.setattr("scrubjay.assistant.fixing.workspace.project.MOST_FILES", 5)
    for name in ("a.py", "pkg/__init__.py", *(f"photos/{n}.jpg" for n in range(9))):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).touch()
    assert Project(tmp_path).names == ["a.py", "pkg/__init__.py"]


@not_under_wine("makes no symbolic links")
def test_a_copy_leaves_out_environments_and_has_no_links_to_the_original(tmp_path):
    (tmp_path / "env").mkdir()
    (tmp_path / "env" / "pyvenv.cfg").touch()
    (tmp_path / "data.txt").write_text("kept")
    try:
        (tmp_path / "link.txt").symlink_to(tmp_path / "data.txt")
        (tmp_path / "circle").symlink_to(tmp_path)
    except OSError:
        pytest.skip("needs links")
    with ProjectCopy(Project(tmp_path)) as copy:
        assert sorted(path.name for path in copy.root.iterdir()) == ["data.txt", "link.txt"]
        (copy.root / "link.txt").write_text("lost")
    assert (tmp_path / "data.txt").read_text() == "kept"
    assert not copy.root.exists()
