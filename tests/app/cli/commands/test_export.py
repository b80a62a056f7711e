import shutil
import subprocess

import pytest

PROGRAM = "total = 0\nfor n in (20, 21):\n    total += n\n    print('<b>', total)\n"


def test_a_worksheet_is_empty_and_its_key_is_filled_in(record_source, scrubjay, tmp_path):
    result = scrubjay("export", record_source(PROGRAM).path, "-o", "sheet.pdf")
    assert (result.returncode, result.stderr) == (0, "")
    assert (tmp_path / "sheet.pdf").read_bytes().startswith(b"%PDF")
    if not shutil.which("pdftotext"):
        pytest.skip("pdftotext is not installed")
    text = subprocess.check_output(["pdftotext", "-layout", tmp_path / "sheet.pdf", "-"], text=True)
    sheet, key = text.strip("\f").split("\f")
    assert "print('<b>', total)" in sheet and "41" not in sheet
    assert "Answer key" in key and "<b> 41" in key


def test_export_says_how_to_mend_what_it_refuses(record_source, scrubjay, tmp_path):
    path = record_source("for n in range(300):\n    pass\n").path
    assert "--from 0 --to 200" in scrubjay("export", path, "-o", "long.pdf").stderr
    assert ".html, .csv or .pdf" in scrubjay("export", path, "-o", "run.txt").stderr
    assert "Cannot write" in scrubjay("export", path, "-o", "nowhere/run.csv").stderr
    assert scrubjay("export", path, "-o", "run.csv", "--to", 4, "--blank", "n").returncode == 0
    assert [file.name for file in tmp_path.glob("*[nlg].???")] == ["run.csv"]
    assert len((tmp_path / "run.csv").read_text("utf-8").splitlines()) == 5
