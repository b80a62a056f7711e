def test_log_prints_each_time_and_says_what_it_cannot_work_out(scrubjay, record_source):
    path = record_source("for n in range(3):\n    last = n\n").path
    rows = scrubjay("log", path, "program.py:2", "{n}: {last}", "--when", "n != 1", "--json").rows
    assert rows == [
        {"step": 2, "text": "0: <last has no value at this step>"},
        {"step": 6, "text": "2: 1"},
    ]
    refused = scrubjay("log", path, "program.py:9", "{n}")
    assert refused.returncode == 1 and "never ran" in refused.stderr


def test_recording_a_modules_name_suggests_the_option(scrubjay):
    assert "scrubjay record -m pytest" in scrubjay("record", "pytest", "-q").stderr
