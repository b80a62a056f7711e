"""The wheel, unpacked away from the clone, does the main job by itself."""

import json
import os
import subprocess
import sys
import sysconfig
import zipfile
from pathlib import Path

import pytest

from tests.helpers.real_models import require

ROOT = Path(__file__).parents[2]


@pytest.fixture(scope="module")
def unpacked(tmp_path_factory):
    require("hatchling")
    from hatchling.builders.wheel import WheelBuilder

    folder = tmp_path_factory.mktemp("wheel")
    (wheel,) = WheelBuilder(str(ROOT)).build(directory=str(folder), versions=["standard"])
    with zipfile.ZipFile(wheel) as archive:
        archive.extractall(folder / "site")
    return folder / "site"


def test_it_holds_every_file_of_every_package(unpacked):
    for package in ROOT.glob("*/scrubjay*/__init__.py"):
        top = package.parents[1]
        for file in package.parent.rglob("*"):
            if file.is_file() and "__pycache__" not in file.parts:
                assert (unpacked / file.relative_to(top)).exists(), file
    assert (unpacked / "scrubjay_models/bundled/operations.gguf").exists()
    assert (unpacked / "scrubjay_app/desktop_files/scrubjay.desktop").exists()


def test_it_records_predicts_and_draws_without_the_clone(unpacked, tmp_path):
    # -S leaves out the path file that points at the clone.
    path = os.pathsep.join([str(unpacked), sysconfig.get_path("purelib")])

    def scrubjay(*words):
        command = [sys.executable, "-S", "-P", "-m", "scrubjay_app", *words]
        variables = {**os.environ, "PYTHONPATH": path}
        result = subprocess.run(command, cwd=tmp_path, env=variables, capture_output=True)
        assert result.returncode == 0, result.stderr
        return result.stdout

    (tmp_path / "sum.py").write_text("a = 2\nb = a + 3\nprint(b)\n")
    assert scrubjay("record", "-q", "-o", "sum.jay", "sum.py").strip() == b"5"
    rows = [json.loads(line) for line in scrubjay("compare", "sum.jay", "--json").splitlines()]
    assert any(row["needs_model"] and row["predicted"] for row in rows)
    scrubjay("open", "sum.jay", "--screenshot", "window.png")
    assert (tmp_path / "window.png").read_bytes().startswith(b"\x89PNG")
