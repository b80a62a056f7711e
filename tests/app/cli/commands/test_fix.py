import sys

from tests.helpers.crashed_runs import BUGGY, NO_MODEL
from tests.helpers.real_models import smollm


def test_fix_finds_the_project_from_its_tests(scrubjay, package):
    command = f"{sys.executable} -m pytest -q tests/test_cart.py"
    (row,) = scrubjay("fix", "shop/cart.py", "--test", command, "--json", *NO_MODEL).rows
    assert row["fixed"] and "+    due = sum(prices) - off" in row["diff"]


def test_a_real_model_takes_turns_at_a_fix(scrubjay, tmp_path):
    script = tmp_path / "add.py"
    script.write_text("def add(a, b):\n    return a - b\n\nassert add(2, 3) == 5\n")
    options = ("--strategy", "self-debugging", "--feedback", "tests", "--budget", 120, "--verbose")
    done = scrubjay("fix", script, "--json", "--model", smollm(), *options)
    assert "def add(" in done.stderr
    (row,) = done.rows
    assert row["tried"] >= 1 and row["source"] == ("model" if row["fixed"] else None)


def test_fix_writes_only_with_apply_and_can_undo(scrubjay, tmp_path):
    script = tmp_path / "marks.py"
    original = BUGGY.replace("\n", "\r\n").encode()
    script.write_bytes(original)
    (tmp_path / "expected.txt").write_text("9\r\n", encoding="utf-16", newline="")
    (row,) = scrubjay("fix", script, "--output", "expected.txt", "--json", *NO_MODEL).rows
    assert (row["fixed"], row["source"], script.read_bytes()) == (True, "search", original)
    assert "+    for i in range(1, len(marks)):  # The rest.\r\n" in row["diff"]
    assert "Applied." in scrubjay("fix", script, "--apply", *NO_MODEL).stdout
    assert script.read_bytes() == original.replace(b") + 1)", b"))")
    assert scrubjay("fix", script, "--undo").returncode == 0
    assert script.read_bytes() == original


def test_fix_takes_its_answers_from_a_redirected_file(scrubjay, tmp_path):
    (tmp_path / "age.py").write_text("age = input()\nprint(age + 1)\n")
    (tmp_path / "answers.txt").write_text("7\n")
    with (tmp_path / "answers.txt").open() as answers:
        (row,) = scrubjay("fix", "age.py", "--json", *NO_MODEL, input=None, stdin=answers).rows
    assert "+age = int(input())" in row["diff"]
