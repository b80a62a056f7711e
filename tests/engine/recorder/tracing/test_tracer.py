def test_a_bug_of_ours_leaves_the_program_running_and_keeps_its_traceback(record_source, scrubjay):
    recording = record_source(
        """
        import sys
        sys.gettrace.__func__.__closure__[0].cell_contents._tracer.heap.module_record = None
        import os
        open("finished", "w").close()
        """
    )
    ending = recording.ending
    assert (ending.outcome, ending.exit_code) == ("tracing-lost", 0)
    assert recording.path.with_name("finished").exists()
    assert "bug of its own" in ending.reason
    assert ending.bug.startswith("Traceback") and "TypeError" in ending.bug.splitlines()[-1]
    assert ending.bug.splitlines()[-1] in scrubjay("info", recording.path).stdout


def test_a_long_table_is_followed_line_by_line(record_source):
    rows = "".join(f"    'k{n}': (log.append({n}), len(log)),\n" for n in range(60))
    recording = record_source(f"for _ in range(600): pass\nlog = []\ntable = {{\n{rows}}}\n")
    step = next(step for step in recording.steps() if step.line == 44)
    assert recording.state(step.index).locals()["log"] == str([*range(40)])
