from scrubjay.navigation.flow.lines import latest_runs, line_counts, line_runs, never_ran


def test_the_runs_of_a_line_are_those_of_a_slow_search(sample):
    steps = [step for step in sample.steps() if step.event == "line"]
    for line, count in line_counts(sample)[sample.main_file].items():
        runs = [step.index for step in steps if step.line == line]
        assert line_runs(sample, sample.main_file, line).tolist() == runs
        assert count == len(runs)
    for here in steps[::7]:
        mine = [s for s in steps if s.frame == here.frame and s.index <= here.index]
        assert latest_runs(sample, here.index) == {step.line: step.index for step in mine}


def test_lines_that_never_ran(record_source):
    recording = record_source('''
        def used(n):
            """Words."""
            global total
            try:
                total = [
                    1,
                ]
            except KeyError:
                print(
                    n)
        def unused():
            return 1
        used(1)
    ''')
    assert never_ran(recording, recording.main_file) == {8, 9, 10, 12}
