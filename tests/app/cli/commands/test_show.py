from tests.helpers.record_sample import PROGRAM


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


def test_a_programs_text_cannot_drive_the_terminal(scrubjay, record_source):
    path = record_source("x = 1  # \x1b[2J\n").path
    assert "# \\x1b[2J" in scrubjay("show", path).stdout
