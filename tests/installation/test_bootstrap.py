"""The bootstrap's refusals. Its successes are how these tests come to be run."""

import importlib.util
import os
import subprocess
import sys
from pathlib import Path

import pytest

SCRIPT = Path(__file__).parents[2] / "packaging" / "bootstrap.py"


@pytest.fixture
def bootstrap():
    spec = importlib.util.spec_from_file_location("bootstrap", SCRIPT)
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


def test_an_old_python_with_no_newer_one_is_told_so(bootstrap, monkeypatch, capsys, tmp_path):
    monkeypatch.setattr(bootstrap, "OLDEST_PYTHON", (3, 99))
    with pytest.raises(SystemExit):
        bootstrap.Environment(tmp_path / "venv").create()
    assert "needs Python 3.99 or later" in capsys.readouterr().err
    assert not (tmp_path / "venv").exists()


def test_a_python_without_ensurepip_is_told_which_package(bootstrap, monkeypatch, capsys, tmp_path):
    (tmp_path / "ensurepip.py").write_text("raise ImportError")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    with pytest.raises(SystemExit):
        bootstrap.Environment(tmp_path / "venv").create()
    assert "python3-venv" in capsys.readouterr().err


@pytest.mark.skipif(os.name == "nt", reason="CMake looks for the compiler there")
def test_no_compiler_is_reported_with_the_way_round_it(bootstrap, monkeypatch, capsys, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.delenv("CXX", raising=False)
    with pytest.raises(SystemExit):
        bootstrap.check_compiler()
    assert "without --llama" in capsys.readouterr().err


def test_a_folder_that_is_not_an_environment_is_left_alone(tmp_path):
    (tmp_path / "mine").mkdir()
    (tmp_path / "mine" / "thesis.txt").touch()
    variables = {**os.environ, "SCRUBJAY_VENV": str(tmp_path / "mine")}
    result = subprocess.run([sys.executable, SCRIPT, "run"], env=variables, capture_output=True)
    assert result.returncode == 1
    assert b"not a working environment" in result.stderr
    assert os.listdir(tmp_path / "mine") == ["thesis.txt"]


def test_the_constraints_are_plain_pins():
    lines = (SCRIPT.parent / "constraints.txt").read_text().splitlines()[1:]
    assert all(line.count("==") == 1 and not set(line) & set("/@+ ") for line in lines)
