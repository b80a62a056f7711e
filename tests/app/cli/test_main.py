import pytest

from tests.helpers.crashed_runs import NO_MODEL
from tests.helpers.record_sample import PROGRAM


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (("fix", "missing.py"), "does not exist"),
        (("fix", "program.py", "--undo"), "none to undo"),
        (("fix", "program.py", "--strategy", "agent"), "model"),
        (("fix", "run0.jay", "--value", "nothing=3", "--step", 4), "There is no nothing"),
        (("explain", "run0.jay", "--step", 999), "no step 999"),
    ],
)
def test_bad_input_to_the_assistant_gets_one_message(scrubjay, crashed, words, message):
    done = scrubjay(*words, *NO_MODEL)
    assert (done.returncode, done.stdout, done.stderr.count("\n")) == (1, "", 1)
    assert message in done.stderr


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (("compare", "program.py"), "recording"),
        (("simulate", "absent.py", "--call", "f()"), "Cannot read"),
        (("simulate", "program.py", "--call", "triple(1)"), "no function called 'triple'"),
        (
            ("find-input", "program.py", "--function", "f", "--returns", "1"),
            "Choose one of: double",
        ),
    ],
)
def test_bad_input_to_the_predictor_gets_one_message(scrubjay, script, words, message):
    result = scrubjay(*words)
    assert (result.returncode, result.stdout, result.stderr.count("\n")) == (1, "", 1)
    assert message in result.stderr


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["record"], "Say what to record"),
        (["record", "gone.py"], "There is no file gone.py"),
        (["record", "."], "is a folder"),
        (["record", "p.jay"], "is a recording, not a script"),
        (["record", "-o", "p.py", "p.py"], "left alone"),
        (["record", "-o", "gone/p.jay", "p.py"], "Cannot write the recording"),
        (["record", "--python", "gone", "p.py"], "There is no Python at gone"),
        (["record", "--python", "true", "p.py"], "did not load the recorder"),
        (["record", "--max-steps", "0", "p.py"], "must be more than 0"),
        (["record", "--timeout", "nan", "p.py"], "must be more than 0"),
        (["info", "gone.jay"], "There is no file gone.jay"),
        (["info", "p.py"], "is not a Scrubjay recording"),
        (["show", "p.jay", "--from", "10"], "its steps are 0 to 9"),
        (["show", "p.jay", "--from", "5", "--to", "4"], "comes before"),
        (["recrod", "p.py"], "There is no command"),
    ],
)
def test_bad_input_gets_one_message_and_loses_nothing(
    tmp_path, scrubjay, record_source, words, message
):
    record_source(PROGRAM, "p.py").path.rename(tmp_path / "p.jay")
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    result = scrubjay(*words)
    assert (result.returncode, result.stdout, result.stderr.count("\n")) == (1, "", 1)
    assert message in result.stderr
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before
