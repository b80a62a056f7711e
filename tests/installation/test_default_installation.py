"""With the declared requirements and no extra, every command runs and every dialog opens.

Commands and dialogs are found by asking Scrubjay for them, so a new one is tested at once.
"""

import argparse
import json
import os
import shutil
import subprocess
import sys
from importlib import import_module
from pathlib import Path

import pytest

from scrubjay_app.bundled_lessons import bundled_lessons
from scrubjay_app.cli.main import COMMANDS
from tests.helpers.installations import run_to_its_end

PROGRAM = "def f(n):\n    return n - 1\ntotal = f(2)\nprint(total)\nassert total == 3\n"
# For a required argument, by a word of its name. Anything else is given the script.
VALUES = {
    "folder": "folder",
    "rec": "run.jay",
    "old": "run.jay",
    "new": "run.jay",
    "lesson": "one.lesson",
    "output": "out.html",
    "function": "f",
    "call": "f(2)",
    "name": "total",
    "expression": "total",
    "returns": "1",
    "place": "program.py:4",
}
BRIEFLY = {"--screenshot": "window.png", "--budget": "2"}


def _ways_to_call(words, parser):
    required = [g._group_actions[0] for g in parser._mutually_exclusive_groups if g.required]
    arguments = []
    for action in parser._actions:
        if isinstance(action, argparse._SubParsersAction):
            for name, child in action.choices.items():
                yield from _ways_to_call([*words, name], child)
        elif option := next((name for name in action.option_strings if name in BRIEFLY), None):
            arguments[:0] = [option, BRIEFLY[option]]
        elif action.required or action in required:
            value = next((v for word, v in VALUES.items() if word in action.dest), "program.py")
            arguments += [*action.option_strings[:1], value]
    yield pytest.param(words, arguments, id=" ".join(words))


def _every_command():
    for name in COMMANDS:
        parser = argparse.ArgumentParser()
        import_module(f"scrubjay_app.cli.commands.{name.replace('-', '_')}").configure(parser)
        yield from _ways_to_call([name], parser)


@pytest.fixture(scope="module")
def files(installed_command, tmp_path_factory):
    folder = tmp_path_factory.mktemp("files")
    (folder / "folder").mkdir()
    for name in ("program.py", "folder/student.py"):
        (folder / name).write_text(PROGRAM)
    shutil.copy(bundled_lessons()[0], folder / "one.lesson")
    record = [*installed_command, "record", "-o", "run.jay", "program.py"]
    subprocess.run(record, cwd=folder, capture_output=True, input=b"")
    assert (folder / "run.jay").exists()
    return folder


@pytest.mark.parametrize(("command", "arguments"), list(_every_command()))
def test_every_command_runs_or_says_why_not(installed, files, tmp_path, command, arguments):
    if (
        command == ["desktop"]
        and sys.platform == "win32"
        and "SCRUBJAY_TEST_WINE" not in os.environ
    ):
        pytest.skip("it would change this account's registry")
    shutil.copytree(files, tmp_path, dirs_exist_ok=True)
    result = installed(*command, *arguments, status=None)
    said = result.stderr.replace("Traceback", "") if command == ["record"] else result.stderr
    for sign in ("bug of its own", "No module named", "Traceback", "usage:"):
        assert sign not in said, result.stderr


def test_every_module_loads_or_belongs_to_an_extra(installed_python):
    code = """if True:
        import importlib, pkgutil, scrubjay, scrubjay_app, scrubjay_models
        for top in (scrubjay, scrubjay_app, scrubjay_models):
            for module in pkgutil.walk_packages(top.__path__, top.__name__ + ".", lambda _: None):
                try:
                    module.name.endswith("__main__") or importlib.import_module(module.name)
                except ImportError as error:
                    print(module.name, error.name)
    """
    done = subprocess.run([installed_python, "-P", "-c", code], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    lines = [line for line in done.stdout.splitlines() if not line.startswith("scrubjay_app.mcp")]
    missing = dict(line.split() for line in lines)
    assert "llama_cpp" in missing.values()
    extras = {"llama_cpp", "jinja2", "torch", "transformers", "pytest", "_pytest", "IPython"}
    assert {name: need for name, need in missing.items() if need not in extras} == {}
    assert [name for name in missing if name.startswith("scrubjay_app")] == []


def test_every_action_runs_and_every_dialog_opens(installed_python, files):
    script = Path(__file__).with_name("samples") / "every_action.py"
    command = [installed_python, "-P", script, "run.jay"]
    done = run_to_its_end(command, files)
    assert done.returncode == 0 and "Traceback" not in done.stderr, done.stderr
    seen = json.loads(done.stdout.splitlines()[-1])
    assert seen["failures"] == []
    assert {"ModelsDialog", "RunDialog"} <= set(seen["dialogs"]) and len(seen["actions"]) > 50
    assert any(len(tabs) > 1 for tabs in seen["tabs"]), "the panes have no tabs"


def test_the_first_chat_model_says_what_it_takes_before_anything_is_fetched(installed):
    said = installed("models", "download", status=1).stderr
    assert "llama.cpp" in said and "of disk" in said and "nothing was downloaded" in said.lower()
    assert not any(row["state"] == "unfinished" for row in installed("models", "--json").rows)


def test_fine_tuning_names_its_extra(installed, files):
    installed("models", "export", files / "run.jay", "-o", "steps.jsonl")
    said = installed("models", "tune", "steps.jsonl", "--name", "mine", status=1).stderr
    assert "[finetune]" in said


@pytest.mark.skipif(sys.platform != "win32", reason="only Windows has programs without a console")
def test_without_a_console_a_normal_exit_is_no_bug(installed_python, files):
    windowed = Path(installed_python).with_name("pythonw.exe")
    code = "import sys; sys.stdin = sys.stdout = sys.stderr = None; import scrubjay_app.__main__"
    assert subprocess.run([windowed, "-c", code, "info", "run.jay"], cwd=files).returncode == 0
