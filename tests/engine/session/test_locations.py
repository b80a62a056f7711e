import pytest

from scrubjay.errors import ScrubjayError
from scrubjay.session.locations import find_file, find_line, short_name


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
