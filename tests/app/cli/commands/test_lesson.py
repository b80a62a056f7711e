from scrubjay.lessons.file_format.reading import read_lesson
from scrubjay.lessons.results import Response, Result
from tests.helpers.lesson_samples import LESSON, line_with

PROGRAM = "total = 0\nfor n in (20, 21):\n    total += n\n    print('<b>', total)\n"


def test_check_names_the_line_of_each_mistake(scrubjay, tmp_path):
    text = LESSON.replace("visit: last", "visit: 8").replace("of: seen", "of: sen")
    (tmp_path / "a.lesson").write_text(text, encoding="utf-16", newline="\r\n")
    result = scrubjay("lesson", "check", "a.lesson", "missing.lesson")
    places = [line.partition(": ")[0] for line in result.stdout.splitlines()]
    lines = [f"a.lesson:{line_with(text, words)}" for words in ("of: sen", "visit: 8")]
    assert result.returncode == 1 and places == [*lines, "missing.lesson"]


def test_a_drafted_lesson_is_sound(scrubjay, tmp_path):
    (tmp_path / "sums.py").write_text(PROGRAM)
    assert scrubjay("lesson", "new", "sums.py", "--json").rows[0]["parts"] >= 3
    assert scrubjay("lesson", "check", "sums.lesson", "--json").rows[0]["problems"] == []
    assert "there already" in scrubjay("lesson", "new", "sums.py").stderr


def test_pack_puts_the_program_in_and_leaves_the_solution_out(scrubjay, tmp_path):
    (tmp_path / "p.py").write_bytes(b"open('ran', 'w')\r\nx = 1")
    text = "title: T\nprogram: p.py\n## fix\ncheck: x == 2\n```\n- x = 1\n+ x = 2\n```\n"
    (tmp_path / "own.lesson").write_text(text)
    assert scrubjay("lesson", "pack", "own.lesson", "-o", "class.lesson").returncode == 0
    (tmp_path / "p.py").unlink()
    packed = read_lesson(tmp_path / "class.lesson")
    assert packed.sources == {"p.py": "open('ran', 'w')\nx = 1\n"}
    assert packed.parts[0].solution == "" and not (tmp_path / "ran").exists()


def test_results_are_gathered_into_a_spreadsheet(scrubjay, tmp_path):
    for name, answer in (("=Ana()", "1"), ("Ben", "2")):
        response = Response("k", "What is `x`?", ["1"], True, [answer], answer == "1")
        Result("T", name, name, responses=[response]).save(tmp_path / f"{answer}.jayresult")
    result = scrubjay("lesson", "results", ".", "-o", "class.csv")
    assert "1 of 2 missed  What is x?" in result.stdout and "2 (by 1)" in result.stdout
    assert '"T","\'=Ana()","","1","1","1"' in (tmp_path / "class.csv").read_text("utf-8")
