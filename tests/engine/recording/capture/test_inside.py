import json
import subprocess
import sys
import textwrap

import pytest

import scrubjay
from scrubjay.recording.recording import Recording


@pytest.fixture
def run(tmp_path):
    def run_script(source, *python_options):
        (tmp_path / "program.py").write_text(textwrap.dedent(source).lstrip("\n"))
        command = [sys.executable, *python_options, "program.py"]
        result = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
        assert result.returncode == 0, result.stderr
        return result

    return run_script


def test_a_block_is_recorded_with_what_came_before_and_leaves_nothing_behind(run, tmp_path):
    result = run("""
        import gc, sys, threading, weakref, scrubjay
        class Basket:
            pass
        def fill(items):
            items.append(2)
            print("filled")
        def main():
            items, basket = [1], Basket()
            with scrubjay.capture(to="block.jay"):
                thread = threading.Thread(target=fill, args=(items,))
                thread.start()
                thread.join()
                total = sum(items)
            gone = weakref.ref(basket)
            del basket
            locals()
            print(sys.gettrace(), threading.gettrace(), sys._getframe().f_trace, gone())
            print(sys.settrace, "write" in vars(sys.stdout))
        main()
    """)
    assert result.stdout == "filled\nNone None None None\n<built-in function settrace> False\n"
    with Recording.open(tmp_path / "block.jay") as recording:
        last = recording.state(len(recording) - 1)
        assert [frame.code.name for frame in last.stack] == ["<module>", "main"]
        assert (last.locals()["items"], last.locals()["total"]) == ("[1, 2]", "3")
        assert "".join(each.text for each in recording.output) == "filled\n"
        assert (recording.ending.outcome, len(recording.threads)) == ("finished", 2)


def test_an_exception_and_a_limit_end_the_recording_and_not_the_program(run, tmp_path):
    result = run("""
        import scrubjay
        try:
            with scrubjay.capture(to="raised.jay"):
                {}["key"]
        except KeyError:
            with scrubjay.capture(to="long.jay", max_steps=50):
                for turn in range(1000):
                    pass
        print(turn)
    """)
    assert result.stdout == "999\n"
    assert Recording.open(tmp_path / "raised.jay").ending.failure.line == 4
    long = Recording.open(tmp_path / "long.jay")
    assert (long.ending.outcome, len(long)) == ("limit", 50)


def test_a_place_that_cannot_be_written_is_refused_before_the_block_runs(tmp_path):
    with pytest.raises(scrubjay.ScrubjayError, match="Cannot write"):
        scrubjay.capture(to=tmp_path / "no such folder" / "run.jay").__enter__()


def test_coverage_sees_the_block_and_what_follows_it(run, tmp_path):
    source = """
        import scrubjay
        def half(n):
            if n % 2:
                return None
            return n // 2
        with scrubjay.capture(to="block.jay"):
            half(4)
        half(6)
    """
    run(source, "-m", "coverage", "run")
    subprocess.run([sys.executable, "-m", "coverage", "json", "-q"], cwd=tmp_path, check=True)
    report = json.loads((tmp_path / "coverage.json").read_text())
    assert report["files"]["program.py"]["missing_lines"] == [4]
    lines = [step.line for step in Recording.open(tmp_path / "block.jay").steps()]
    assert lines == [6, 6, 7, 2, 3, 5, 5, 6]


def test_a_cell_in_a_real_ipython(run, tmp_path, monkeypatch):
    monkeypatch.setenv("IPYTHONDIR", str(tmp_path / "ipython"))
    result = run(r"""
        from IPython.core.interactiveshell import InteractiveShell
        shell = InteractiveShell.instance()
        for cell in (
            "%load_ext scrubjay",
            "def mean(marks):\n    return sum(marks) / len(marks)",
            "%%scrubjay\nmarks = [1, 2]\nmean(marks)",
            "%%scrubjay 'bad one.jay'\nmarks.clear()\nmean(marks)",
        ):
            outcome = shell.run_cell(cell, store_history=True)
            print("result:", outcome.result, type(outcome.error_in_exec).__name__)
    """)
    assert "scrubjay cell.jay" in result.stdout and "result: 1.5 NoneType" in result.stdout
    assert "result: None ZeroDivisionError" in result.stdout
    with Recording.open(tmp_path / "bad one.jay") as recording:
        state = recording.state(recording.ending.failure.step)
        assert state.locals() == {"marks": "[]"}
        assert set(state.frame.globals) - {"_", "__builtin__"} == {"mean", "marks"}
        assert recording.sources[state.step.file].startswith("def mean")
