import os
import subprocess
import sys

import pytest

from scrubjay.recording.recording import Recording
from tests.helpers.record_sample import PROGRAM


def test_record_passes_the_programs_arguments_and_status_through(tmp_path, scrubjay):
    (tmp_path / "p.py").write_text(PROGRAM)
    result = scrubjay("record", "p.py", "-q", "-m", "x")
    assert (result.stdout, result.returncode) == ("4 ['-q', '-m', 'x']\n", 3)
    assert result.stderr.endswith("status 3. Recorded 10 steps in p.jay.\n")


def test_a_hash_seed_that_is_set_is_kept(tmp_path, scrubjay):
    (tmp_path / "p.py").write_text("print(hash(''.join('ab')))")
    environment = {**os.environ, "PYTHONHASHSEED": "7"}
    assert len({scrubjay("record", "p.py", env=environment).stdout for _ in range(2)}) == 1
    assert scrubjay("info", "p.jay", "--json").rows[0]["hash_seed"] == 7


def test_a_syntax_error_gives_pythons_message_and_no_steps(tmp_path, scrubjay):
    (tmp_path / "p.py").write_text("if True\n    pass\n")
    result = scrubjay("record", "-q", "p.py")
    assert result.returncode == 1 and "SyntaxError" in result.stderr
    with Recording.open(tmp_path / "p.jay") as recording:
        assert (len(recording), recording.ending.failure.line) == (0, 1)
        assert recording.sources[recording.main_file] == "if True\n    pass\n"
    assert scrubjay("show", "p.jay", "--json").rows == []


@pytest.mark.skipif(os.name != "posix", reason="needs a pseudo-terminal")
def test_input_at_a_terminal_is_recorded(tmp_path):
    import pty

    (tmp_path / "p.py").write_text("import sys\nprint(input('Name? ') * 2, sys.stdout.isatty())")
    ours, theirs = pty.openpty()
    command = [sys.executable, "-m", "scrubjay_app", "record", "-q", "p.py"]
    with subprocess.Popen(command, cwd=tmp_path, stdin=theirs, stdout=theirs, stderr=theirs):
        os.write(ours, b"Ada\n")
    assert b"AdaAda True" in os.read(ours, 1000)
    os.close(ours)
    os.close(theirs)
    with Recording.open(tmp_path / "p.jay") as recording:
        assert recording.settings.input == "Ada\n"
        assert "".join(piece.text for piece in recording.output) == "Name? Ada\nAdaAda True\n"
