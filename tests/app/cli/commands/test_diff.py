from tests.helpers.history_sample import PROGRAM


def test_diff_names_the_first_difference(record_source, scrubjay):
    old, new = record_source(PROGRAM), record_source(PROGRAM.replace("append(i)", "append(-i)"))
    assert scrubjay("diff", old.path, old.path, "--json").rows[0]["same"]
    result = scrubjay("diff", old.path, new.path, "--exit-code")
    assert result.returncode == 1
    assert result.stdout.startswith("After line 4, found is [0, -1], not [0, 1].")
