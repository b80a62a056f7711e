"""The public interface, and its page of the manual."""

import doctest
import re
import shutil
import subprocess
import sys
from importlib.resources import files
from pathlib import Path

import pytest

import scrubjay
from scrubjay_models import load_predictor
from tests.helpers.real_models import smollm

PAGE = Path(__file__).parents[2] / "docs" / "library.md"


@pytest.fixture
def marks(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return shutil.copy(files("scrubjay_resources") / "examples" / "marks.py", tmp_path)


def test_the_manuals_examples_give_what_it_shows(marks):
    results = doctest.testfile(str(PAGE), module_relative=False, encoding="utf-8")
    assert results.attempted > 10 and not results.failed


def test_every_public_name_is_in_the_manual(marks):
    words = set(re.findall(r"\w+", PAGE.read_text("utf-8")))
    with scrubjay.record(marks, to="run.jay") as run, load_predictor() as model:
        things = (scrubjay, run, run[0], next(run.history("top")), run[3].predict(model))
        assert {name for thing in things for name in dir(thing) if name[0] != "_"} <= words


def test_a_saved_run_opens_and_moves_both_ways(marks):
    scrubjay.record(marks, to="run.jay").close()
    with scrubjay.open("run.jay") as run:
        assert [step.index for step in run] == list(range(len(run)))
        assert run[0].into(back=True) is None and run[-1].into() is None
        assert all(step.into().into(back=True).index == step.index for step in list(run)[:-1])
        call = next(step for step in run.search("average") if step.function == "average")
        assert (call.event, call.value, call.out().value) == ("call", None, "8.0")
        assert call.out(back=True).index == call.caller.index
        with pytest.raises(IndexError):
            run[len(run)]


def test_a_breakpoint_stops_both_ways_and_a_value_unfolds(tmp_path):
    script = tmp_path / "boxes.py"
    script.write_text(
        "class Box:\n    def big(self): return True\n"
        "box = Box()\nfor n in range(3):\n    box.sizes = {'n': n}\n"
    )
    with scrubjay.record(script, to=tmp_path / "run.jay") as run:
        last = run[0].until("boxes.py:5", "n == 2")
        assert last.until("boxes.py:5") is None
        assert last.until("boxes.py:5", back=True).locals["n"] == "1"
        assert last.children("box") == [("sizes", "{'n': 1}")]
        assert (last.children("box.sizes"), last.children("n")) == ([("['n']", "1")], [])
        with pytest.warns(UserWarning, match="could not be tested"):
            assert run[0].until("boxes.py:5", "box.big()").locals["n"] == "0"


def test_a_module_gets_its_arguments_input_seed_and_limit(tmp_path):
    (tmp_path / "ask.py").write_text(
        "import random, sys\nprint(sys.argv[1], input(), random.random())\nwhile True: pass\n"
    )
    options = {"module": "ask", "directory": tmp_path, "input": "b\n", "seed": 0, "max_steps": 50}
    with scrubjay.record(arguments=["a"], to=tmp_path / "run.jay", **options) as run:
        assert (run.outcome, run.failure) == ("limit", None)
        assert run.output == "a b 0.8444218515250481\n"


def test_a_language_model_predicts_too(marks):
    with scrubjay.record(marks, to="run.jay") as run, load_predictor(smollm()) as model:
        guess = run[1].predict(model)
        assert (guess.actual.index, guess.event, guess.reason) == (2, "line", "")
        assert 0 < guess.confidence < 1


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (lambda run: scrubjay.open("marks.py"), "not a .*recording"),
        (lambda run: scrubjay.record("gone.py", to="other.jay"), "gone.py"),
        (lambda run: scrubjay.record(to="other.jay"), "script or a module"),
        (lambda run: scrubjay.record("marks.py", "a b", to="other.jay"), "lists"),
        (lambda run: run.history("totl"), "Is it total"),
        (lambda run: run.failure.evaluate("best(marks)"), "best"),
        (lambda run: run.failure.children("marks[7]"), "marks"),
        (lambda run: run[0].children("marks"), "marks"),
        (lambda run: run[0].until("mark.py:14"), "Is it marks.py"),
        (lambda run: run[0].until("marks.py:14", "i = 1"), "To compare"),
        (lambda run: run[0].predict(None, "leap"), "step-over"),
        (lambda run: load_predictor("gone").__enter__(), "gone"),
    ],
)
def test_mistakes_are_named(marks, mistake, message):
    run = scrubjay.record(marks, to="run.jay")
    with run, pytest.raises(scrubjay.ScrubjayError, match=message):
        mistake(run)


def test_importing_it_loads_nothing_heavy():
    code = "import scrubjay, scrubjay_models, sys; print('numpy' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "False\n"
