def test_simulate(scrubjay, script):
    [row] = scrubjay("simulate", script, "--call", "double(3)", "--json").rows
    assert (row["value"], row["exception"]) == ("6", None)
