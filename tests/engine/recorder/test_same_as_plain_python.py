"""Plain Python is the oracle: a recorded program prints and exits as an unrecorded one does."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from scrubjay.recording.recording import Recording
from tests.helpers.recorder_checks.pythons import every_python

PROGRAMS = Path(__file__).parents[2] / "programs"
SCRIPTS = [*sorted(PROGRAMS.glob("*.py")), PROGRAMS / "own_modules" / "main.py"]
OUTCOMES = {
    "abrupt_exit": "exited",
    "byte_streams": "raised",
    "main_module": "exited",
    "recursion_depth": "raised",
    "segfault": "cut-short",
    "syntax_error": "raised",
    "uncaught": "raised",
}
LAST_GLOBALS = {
    "abrupt_exit": ("total", "10"),
    "own_tracer": ("after", "10"),
    "patched_library": ("total", "199990000"),
    "recursion_depth": ("after", "'still recorded'"),
    "recursion_through_c": ("after", "'still recorded'"),
    "runaway_recursion": ("depth", "900"),
    "segfault": ("total", "499500"),
    "signal_handlers": ("after", "'still recorded'"),
}


def both_ways(python, words, out, cwd, stdin=b""):
    environment = {**os.environ, "PYTHONDONTWRITEBYTECODE": "1"}
    record = [sys.executable, "-P", "-m", "scrubjay_app", "record", "-q", "-o", out]
    results = [
        subprocess.run([*start, *words], input=stdin, capture_output=True, cwd=cwd, env=environment)
        for start in ([python], [*record, "--python", python])
    ]
    return [(result.stdout, result.stderr, result.returncode) for result in results]


@every_python
@pytest.mark.parametrize("script", SCRIPTS, ids=lambda path: path.stem)
def test_streams_and_status_are_pythons_own(script, python, tmp_path):
    typed = script.with_suffix(".stdin")
    stdin = typed.read_bytes() if typed.exists() else b""
    out = tmp_path / "run.jay"
    plain, recorded = both_ways(python, [f"./{script.name}", "-x", "--"], out, script.parent, stdin)
    assert recorded == plain
    with Recording.open(out) as recording:
        assert recording.ending.outcome == OUTCOMES.get(script.stem, "finished")
        assert recording.ending.exit_code == plain[2]
        if script.stem in LAST_GLOBALS:
            name, text = LAST_GLOBALS[script.stem]
            assert recording.state(len(recording) - 1).locals()[name] == text


@every_python
@pytest.mark.parametrize("words", [["-m", "shop", "-q"], ["shop"], ["-m", "missing"]])
def test_modules_and_folders_start_as_in_python(words, python, tmp_path):
    (tmp_path / "shop").mkdir()
    (tmp_path / "shop" / "__main__.py").write_text(
        "import sys\nprint(__name__, __package__, sys.argv, sys.path[0])\n1 / 0\n"
    )
    plain, recorded = both_ways(python, words, tmp_path / "run.jay", tmp_path)
    assert recorded == plain


def test_the_installations_sitecustomize_and_the_users_path_still_work(tmp_path, record_source):
    shutil.copytree(PROGRAMS / "own_modules", tmp_path / "lib")
    (tmp_path / "lib" / "sitecustomize.py").write_text("import sys\nsys.customized = True\n")
    recording = record_source(
        "import os, sys, token\nprint(sys.customized, token.NAME, os.environ['PYTHONPATH'])",
        environment={"PYTHONPATH": "lib"},
    )
    assert "".join(piece.text for piece in recording.output) == "True my token lib\n"


@pytest.mark.parametrize(
    "name", ["closed_shared_memory", "counted_stat", "failing_stat", "greenlets", "iterate_locals"]
)
def test_what_once_noticed_the_recorder(name, tmp_path):
    out, samples = tmp_path / "run.jay", Path(__file__).with_name("samples")
    plain, recorded = both_ways(sys.executable, [f"{name}.py"], out, samples)
    assert recorded == plain and plain[2] == 0
    with Recording.open(out) as recording:
        assert recording.ending.outcome == "finished"
        assert ("twice" in {site.code.name for site in recording.sites}) == name.endswith("stat")


def test_an_array_can_be_resized_wherever_any_tracer_allows_it(tmp_path):
    """Before Python 3.12, tracing itself holds a second reference to a method's object."""
    source = (Path(__file__).with_name("samples") / "array_resize.py").read_text()
    if sys.version_info < (3, 12):
        source = source.replace("resize(5)", "resize(5, refcheck=False)")
    (tmp_path / "program.py").write_text(source)
    plain, recorded = both_ways(sys.executable, ["program.py"], tmp_path / "run.jay", tmp_path)
    assert recorded == plain and plain[2] == 0
    with Recording.open(tmp_path / "run.jay") as recording:
        step = next(step for step in recording.steps() if step.line == 5)
        assert recording.state(step.index).locals() == {"a": "array([0.0, 0.0, 0.0, 0.0, 0.0])"}
