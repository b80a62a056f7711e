import csv
import json

from scrubjay_app.cli.main import main
from tests.helpers.classroom import write_class


def test_a_class_is_assessed_and_exported(tmp_path, capsys):
    folder, solution, checks = write_class(tmp_path, only=["Ada Lovelace_101/work.py", "cy.py"])
    words = ["assess", folder, "--solution", solution, "--checks", checks, "--budget", 100]
    words += ["--csv", tmp_path / "class.csv", "--feedback", tmp_path / "back", "--json"]
    assert main(list(map(str, words))) == 0
    said = capsys.readouterr()
    right, wrong = map(json.loads, said.out.splitlines())
    assert (right["right"], right["counterexample"], right["diff"]) == (True, None, None)
    assert (wrong["file"], wrong["counterexample"]) == ("cy.py", "highest([0, 1])")
    assert "late.zip" in said.err
    with (tmp_path / "class.csv").open(encoding="utf-8-sig", newline="") as file:
        assert [row[1] for row in csv.reader(file)] == ["Right", "yes", "no"]
    assert (tmp_path / "back" / "Ada Lovelace_101" / "work.py.html").is_file()


def test_a_missing_folder_is_explained(tmp_path, capsys):
    _, solution, _ = write_class(tmp_path)
    assert main(["assess", str(tmp_path / "none"), "--solution", str(solution)]) == 1
    assert "does not exist" in capsys.readouterr().err
