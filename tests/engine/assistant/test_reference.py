import shutil
import subprocess

import pytest

from scrubjay.assistant.reference import reference_texts
from scrubjay.errors import ScrubjayError


def test_a_file_stands_for_its_namesake_or_else_for_the_script(tmp_path):
    files = [tmp_path / "main.py", tmp_path / "sums.py"]
    (tmp_path / "old").mkdir()
    for name, target in (("sums.py", files[1]), ("solution.py", files[0])):
        (tmp_path / "old" / name).write_bytes(b"\xef\xbb\xbfx = 1\r\n")
        assert reference_texts(str(tmp_path / "old" / name), files) == {target: "x = 1\n"}


@pytest.mark.skipif(not shutil.which("git"), reason="needs git")
def test_a_revision_gives_the_files_that_it_had(tmp_path):
    files = [tmp_path / "a b.py", tmp_path / "new.py", tmp_path / "z.py"]
    files[0].write_text("old = 1\n")
    files[2].write_text("")
    git = ["git", "-c", "user.name=A", "-c", "user.email=a@example.org"]
    for words in (["init", "-q"], ["add", "."], ["commit", "-qm", "First"]):
        subprocess.run([*git, *words], cwd=tmp_path, check=True)
    for file in files:
        file.write_text("new = 2\n")
    assert reference_texts("HEAD", files) == {files[0]: "old = 1\n", files[2]: ""}
    for like, message in (("HEAD~5", "no such revision"), (str(files[0]), "the program itself")):
        with pytest.raises(ScrubjayError, match=message):
            reference_texts(like, files)
