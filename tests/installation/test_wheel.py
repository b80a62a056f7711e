"""What the wheel holds."""

import zipfile

import pytest

from tests.helpers.installations import ROOT, build_wheel


@pytest.fixture(scope="module")
def unpacked(tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheel")
    with zipfile.ZipFile(build_wheel(folder)) as archive:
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
