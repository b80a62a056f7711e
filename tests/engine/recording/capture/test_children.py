import multiprocessing
import time

import pytest

from scrubjay.errors import RunError
from scrubjay.navigation.flow.children import raised_in_child
from scrubjay.navigation.flow.lines import never_ran
from scrubjay.recording.recording import Recording

POOL = """
    import multiprocessing
    def share(parts):
        try:
            1 // 0
        except ZeroDivisionError:
            pass
        return 100 // parts
    if __name__ == "__main__":
        with multiprocessing.get_context({method!r}).Pool(1) as pool:
            pool.map(share, [4, 0])
"""


@pytest.mark.parametrize("method", multiprocessing.get_all_start_methods())
def test_a_workers_exception_leads_to_the_line_that_raised_it(record_source, method):
    recording = record_source(POOL.format(method=method), children=True)
    raised = raised_in_child(recording)
    with Recording.open(raised.path) as child:
        assert child.parent.identity == recording.identity
        assert (raised.line, child.state(raised.step).locals()) == (7, {"parts": "0"})


def test_unrecorded_children_are_noted_and_nothing_is_said_never_to_have_run(record_source):
    recording = record_source(POOL.format(method="spawn"))
    assert recording.ending.started_children and not recording.children
    assert never_ran(recording, recording.main_file) == set()


def test_a_child_that_is_not_python_changes_nothing(record_source):
    recording = record_source("""
        import subprocess
        if subprocess.call("exit 0", shell=True):
            print("failed")
    """)
    assert never_ran(recording, recording.main_file) == {3}


def test_a_subprocess_and_its_own_child_have_their_endings(record_source):
    source = """
        import multiprocessing, subprocess, sys
        def fail():
            raise KeyError("lost")
        if __name__ == "__main__" and sys.argv[1:]:
            worker = multiprocessing.Process(target=fail)
            worker.start()
            worker.join()
        elif __name__ == "__main__":
            subprocess.run([sys.executable, "-c", "pass"])
            subprocess.run([sys.executable, __file__, "again"])
    """
    recording = record_source(source, children=True)
    endings = {each.ending.outcome: each.ending for each in map(Recording, recording.children)}
    assert len(recording.children) == 2 and set(endings) == {"finished", "raised"}
    assert (endings["raised"].failure.line, endings["raised"].exit_code) == (3, 1)


def test_a_child_that_outlives_the_program_goes_on_unrecorded(record_source, tmp_path):
    source = """
        import os, subprocess, sys, time
        if sys.argv[1:]:
            open("started", "w").close()
            while not os.path.exists("go on"):
                time.sleep(0.02)
            for turn in range(200_000):
                pass
            open("done", "w").close()
        else:
            subprocess.Popen([sys.executable, __file__, "again"])
            while not os.path.exists("started"):
                time.sleep(0.02)
    """
    try:
        recording = record_source(source, children=True)
    finally:
        (tmp_path / "go on").touch()
    assert "still running" in Recording(recording.children[0]).ending.reason
    deadline = time.monotonic() + 60
    while not (tmp_path / "done").exists():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def test_a_childs_limit_ends_the_run(scrubjay, tmp_path):
    (tmp_path / "spin.py").write_text(
        "import subprocess, sys, time\n"
        "while sys.argv[1:]:\n    turning = True\n"
        "subprocess.run([sys.executable, __file__, 'again'])\ntime.sleep(500)\n"
    )
    assert scrubjay("record", "--children", "--max-steps", 1000, "spin.py").returncode == 124
    (facts,) = scrubjay("info", "spin.jay", "--json").rows
    assert facts["children"] == [str(tmp_path / "spin.child-1.jay")]


def test_a_notebook_is_not_taken_for_a_script(record_source):
    with pytest.raises(RunError, match=r"is a notebook.*%%scrubjay"):
        record_source('{"cells": []}', name="study.ipynb")
