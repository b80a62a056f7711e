import pytest

from scrubjay.navigation.flow.imports import after_imports
from scrubjay.session.first_look import first_look


@pytest.mark.parametrize(("rounds", "line"), [(3, 1), (400, 2)])
def test_a_run_opens_after_its_imports_if_they_are_long(record_source, tmp_path, rounds, line):
    (tmp_path / "heavy.py").write_text(f"for n in range({rounds}):\n    pass\n")
    recording = record_source("import heavy\nfor n in range(10):\n    pass\n")
    step = recording.step(first_look(recording))
    assert (step.file, step.line) == (recording.main_file, line)
    assert bool(after_imports(recording)) == (rounds == 400)
