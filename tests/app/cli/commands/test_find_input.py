def test_find_input(scrubjay, script):
    words = ("find-input", script, "--function", "double", "--budget", "60", "--json")
    [row] = scrubjay(*words, "--returns", "'abab'").rows
    assert row["call"] == "double('ab')"
    assert row["source"] in ("model", "search")
