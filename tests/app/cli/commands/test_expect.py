"""`scrubjay expect`, with the bundled model."""

import subprocess

RIGHT = "def double(x):\n    return x * 2\n\nprint(double(2), double(5))\n"
WRONG = RIGHT.replace("x * 2", "x + 2")


def test_a_failed_assert_as_json(scrubjay, record_source):
    recording = record_source(WRONG + "assert double(3) == 6\nassert double(4) == 8\n")
    row = scrubjay("expect", recording.path, "--json", "--budget", 100).rows[0]
    assert (row["file"], row["line"], row["meant"]) == (recording.main_file, 2, "return x * 2")
    assert recording.step(row["step"]).line == 2
    assert (row["expected"], row["actual"]) == ("double returns 10", "double returns 7")
    assert 0.5 < row["confidence"] < 1


def test_a_git_revision_is_the_intent(scrubjay, record_source, tmp_path):
    (tmp_path / "program.py").write_text(RIGHT)
    git = ["git", "-c", "user.name=A", "-c", "user.email=a@example.org"]
    for words in (["init"], ["add", "program.py"], ["commit", "-m", "Right"]):
        subprocess.run([*git, *words], cwd=tmp_path, check=True, capture_output=True)
    text = scrubjay("expect", record_source(WRONG).path, "--like", "HEAD", "--budget", 100).stdout
    words = " ".join(text.split())
    assert "call double(5) expected 10 actual 7 if the line were return x * 2" in words
    assert "This is a guess" in words


def test_what_cannot_be_answered_is_said(scrubjay, record_source):
    path = record_source(WRONG).path
    fine = scrubjay("expect", path, "--json")
    assert (fine.returncode, fine.rows, "Nothing failed" in fine.stderr) == (0, [], True)
    for words, remedy in ((["--budget", "0"], "more than 0"), (["--value", "x"], "--should-be")):
        refused = scrubjay("expect", path, *words)
        assert (refused.returncode, remedy in refused.stderr) == (1, True)


def test_a_wrong_variable_is_found_where_it_last_had_a_value(scrubjay, record_source):
    source = "def area(side):\n    size = side + side\n    print(size)\n\narea(3)\n"
    words = "--value", "size", "--should-be", "9", "--json", "--budget", 100
    assert scrubjay("expect", record_source(source).path, *words).rows[0]["line"] == 2
