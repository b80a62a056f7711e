"""`compare`, `simulate` and `find-input`, with the real bundled model."""

import pytest

SOURCE = """\
def double(n):
    twice = n + n
    return twice

x = double(2)
y = input()
"""


@pytest.fixture
def script(tmp_path):
    (tmp_path / "program.py").write_text(SOURCE)
    return tmp_path / "program.py"


def test_compare_gives_a_row_for_each_line_step(scrubjay, record_source):
    recording = record_source(SOURCE, input="a\n")
    rows = {row["line"]: row for row in scrubjay("compare", recording.path, "--json").rows}
    state = {"event": "line", "line": 3, "locals": {"n": "2", "twice": "4"}, "value": None}
    assert list(rows) == [1, 5, 2, 3, 6]
    assert rows[2]["predicted"] == rows[2]["actual"] == state
    assert (rows[2]["verdict"], rows[2]["needs_model"]) == ("match", True)
    assert 0 < rows[2]["confidence"] <= 1
    assert (rows[3]["predicted"]["value"], rows[3]["needs_model"]) == ("4", False)
    assert (rows[6]["verdict"], rows[6]["predicted"], rows[6]["needs_model"]) == (
        "abstained",
        None,
        True,
    )


def test_compare_takes_an_action_and_shows_the_chain(scrubjay, record_source):
    recording = record_source(SOURCE, input="a\n")
    text = scrubjay("compare", recording.path, "--action", "step_return", "--chain").stdout
    assert "returns 4" in text
    assert "2 + 2  →  4" in text


def test_simulate(scrubjay, script):
    [row] = scrubjay("simulate", script, "--call", "double(3)", "--json").rows
    assert (row["value"], row["exception"]) == ("6", None)


def test_find_input(scrubjay, script):
    words = ("find-input", script, "--function", "double", "--budget", "60", "--json")
    [row] = scrubjay(*words, "--returns", "'abab'").rows
    assert row["call"] == "double('ab')"
    assert row["source"] in ("model", "search")


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (("compare", "program.py"), "recording"),
        (("simulate", "absent.py", "--call", "f()"), "Cannot read"),
        (("simulate", "program.py", "--call", "triple(1)"), "no function called 'triple'"),
        (
            ("find-input", "program.py", "--function", "f", "--returns", "1"),
            "Choose one of: double",
        ),
    ],
)
def test_bad_input_gets_one_message(scrubjay, script, words, message):
    result = scrubjay(*words)
    assert (result.returncode, result.stdout, result.stderr.count("\n")) == (1, "", 1)
    assert message in result.stderr
