PROGRAM = """
    def collect(n):
        found = []
        for i in range(n):
            found.append(i)
        return found
    total = len(collect(1))
    total += len(collect(2))
"""


def test_history_lists_every_change_of_what_a_name_means(record_source, scrubjay):
    recording = record_source(PROGRAM)

    def changes(*words):
        rows = scrubjay("history", recording.path, *words, "--json").rows
        return [(row["line"], row["value"]) for row in rows]

    assert changes("total") == [(6, "1"), (7, "3")]
    assert changes("found") == [(2, "[]"), (4, "[0]"), (4, "[0, 1]")]
    assert changes("found", "--step", 3) == [(2, "[]"), (4, "[0]")]
    unknown = scrubjay("history", recording.path, "fuond")
    assert unknown.returncode == 1 and "Is it found?" in unknown.stderr
    assert "no step 99" in scrubjay("history", recording.path, "total", "--step", 99).stderr


def test_diff_names_the_first_difference(record_source, scrubjay):
    old, new = record_source(PROGRAM), record_source(PROGRAM.replace("append(i)", "append(-i)"))
    assert scrubjay("diff", old.path, old.path, "--json").rows[0]["same"]
    result = scrubjay("diff", old.path, new.path, "--exit-code")
    assert result.returncode == 1
    assert result.stdout.startswith("After line 4, found is [0, -1], not [0, 1].")
