from tests.helpers.predicted_script import SOURCE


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
