from tests.helpers.history_sample import PROGRAM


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
