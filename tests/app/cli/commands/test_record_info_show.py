"""The commands that scripts rely on, and what they say about bad input."""

import os
import subprocess
import sys

import pytest

from scrubjay.recording.recording import Recording

PROGRAM = (
    "import sys\ndef double(n):\n    return 2 * n\nprint(double(2), sys.argv[1:])\nsys.exit(3)\n"
)


def test_record_passes_the_programs_arguments_and_status_through(tmp_path, scrubjay):
    (tmp_path / "p.py").write_text(PROGRAM)
    result = scrubjay("record", "p.py", "-q", "-m", "x")
    assert (result.stdout, result.returncode) == ("4 ['-q', '-m', 'x']\n", 3)
    assert result.stderr.endswith("status 3. Recorded 10 steps in p.jay.\n")


def test_info_and_show_give_the_agreed_fields(tmp_path, scrubjay):
    (tmp_path / "p.py").write_text(PROGRAM)
    scrubjay("record", "-q", "p.py")
    (info,) = scrubjay("info", "p.jay", "--json").rows
    assert [info[key] for key in ("format", "steps", "exit_code", "outcome")] == [
        2,
        10,
        3,
        "exited",
    ]
    rows = scrubjay("show", "p.jay", "--from", 5, "--to", 6, "--json").rows
    fields = ("step", "event", "line", "function", "thread", "locals", "value")
    assert [[row[key] for key in fields] for row in rows] == [
        [5, "line", 3, "double", 0, {"n": "2"}, None],
        [6, "return", 3, "double", 0, {"n": "2"}, "4"],
    ]
    assert rows[0]["file"] == str(tmp_path / "p.py")
    assert "call double    # n = 2" in scrubjay("show", "p.jay").stdout
    assert "exited with status 3" in scrubjay("info", "p.jay").stdout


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


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["record"], "Say what to record"),
        (["record", "gone.py"], "There is no file gone.py"),
        (["record", "."], "is a folder"),
        (["record", "p.jay"], "is a recording, not a script"),
        (["record", "-o", "p.py", "p.py"], "left alone"),
        (["record", "-o", "gone/p.jay", "p.py"], "Cannot write the recording"),
        (["record", "--python", "gone", "p.py"], "There is no Python at gone"),
        (["record", "--python", "true", "p.py"], "did not load the recorder"),
        (["record", "--max-steps", "0", "p.py"], "must be more than 0"),
        (["record", "--timeout", "nan", "p.py"], "must be more than 0"),
        (["info", "gone.jay"], "There is no file gone.jay"),
        (["info", "p.py"], "is not a Scrubjay recording"),
        (["show", "p.jay", "--from", "10"], "its steps are 0 to 9"),
        (["show", "p.jay", "--from", "5", "--to", "4"], "comes before"),
        (["recrod", "p.py"], "There is no command"),
    ],
)
def test_bad_input_gets_one_message_and_loses_nothing(
    tmp_path, scrubjay, record_source, words, message
):
    record_source(PROGRAM, "p.py").path.rename(tmp_path / "p.jay")
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    result = scrubjay(*words)
    assert (result.returncode, result.stdout, result.stderr.count("\n")) == (1, "", 1)
    assert message in result.stderr
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


def test_a_programs_text_cannot_drive_the_terminal(scrubjay, record_source):
    path = record_source("x = 1  # \x1b[2J\n").path
    assert "# \\x1b[2J" in scrubjay("show", path).stdout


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
