import sys

import pytest

from tests.helpers.real_models import smollm

BUGGY = """\
def best(marks):
    top = marks[0]
    for i in range(1, len(marks) + 1):  # The rest.
        if marks[i] > top:
            top = marks[i]
    return top

print(best([3, 9, 4]))
"""
NO_MODEL = ("--model", "none")


@pytest.fixture
def crashed(record_source):
    with record_source(BUGGY) as recording:
        return recording.path


def test_explain_and_ask_give_the_text_and_its_steps(scrubjay, crashed):
    (row,) = scrubjay("explain", crashed, "--step", 4, "--json", *NO_MODEL).rows
    assert row["text"].startswith("Line 2 sets `top` to `3`")
    assert (row["steps"], row["model"]) == ([4], None)
    (row,) = scrubjay("ask", crashed, "why did it crash?", "--json", *NO_MODEL).rows
    assert "Off by one" in row["text"] and row["steps"]


@pytest.fixture
def package(tmp_path):
    """A package with its tests in another folder, of which one fails."""
    files = {
        "shop/__init__.py": "",
        "shop/cart.py": "def total(prices, off):\n    due = sum(prices) + off\n    return due\n",
        "tests/test_cart.py": (
            "from shop.cart import total\n\n"
            "def test_discount():\n    assert total([3, 4], 2) == 5\n\n"
            "def test_plain():\n    assert total([1], 0) == 1\n"
        ),
    }
    for name, text in files.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(text)
    return tmp_path


def test_a_test_run_is_about_its_first_failure(scrubjay, package):
    scrubjay("record", "-o", "tests.jay", "-m", "pytest", "-q", "tests")
    assert "1 failed, 1 passed" in scrubjay("info", "tests.jay").stdout
    for words in (("explain", "tests.jay"), ("ask", "tests.jay", "why does test_discount fail?")):
        text = scrubjay(*words, *NO_MODEL).stdout
        assert "test_discount` fails" in text and "due = sum(prices) + off" in text
    assert scrubjay("history", "tests.jay", "due", "--json").rows[-1]["value"] == "9"


def test_a_failure_with_steps_is_explained_before_one_without(scrubjay, package):
    (package / "shop/__init__.py").write_text('"""\n>>> 1 + 1\n3\n"""\n')
    scrubjay("record", "-o", "tests.jay", "-m", "pytest", "--doctest-modules", "shop", "tests")
    assert "due = sum(prices) + off" in scrubjay("explain", "tests.jay", *NO_MODEL).stdout


def test_fix_finds_the_project_from_its_tests(scrubjay, package):
    command = f"{sys.executable} -m pytest -q tests/test_cart.py"
    (row,) = scrubjay("fix", "shop/cart.py", "--test", command, "--json", *NO_MODEL).rows
    assert row["fixed"] and "+    due = sum(prices) - off" in row["diff"]


def test_a_real_model_speaks_after_the_exact_account(scrubjay, crashed):
    (row,) = scrubjay("explain", crashed, "--step", 4, "--json", "--model", smollm()).rows
    assert row["model"] and row["text"].startswith(row["account"] + "\n\n")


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


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (("fix", "missing.py"), "does not exist"),
        (("fix", "program.py", "--undo"), "none to undo"),
        (("fix", "program.py", "--strategy", "agent"), "model"),
        (("fix", "run0.jay", "--value", "nothing=3", "--step", 4), "There is no nothing"),
        (("explain", "run0.jay", "--step", 999), "no step 999"),
    ],
)
def test_bad_input_gets_one_message(scrubjay, crashed, words, message):
    done = scrubjay(*words, *NO_MODEL)
    assert (done.returncode, done.stdout, done.stderr.count("\n")) == (1, "", 1)
    assert message in done.stderr


def test_why_not_and_a_lines_parts(scrubjay, record_source):
    with record_source("n = 3\nif n * 2 > 9:\n    print('big')\n") as recording:
        path = recording.path
    for line in ("3", "program.py:3"):
        (row,) = scrubjay("explain", path, "--why-not", line, "--json", *NO_MODEL).rows
        assert "`n * 2 > 9` at line 2 was false" in row["text"]
    (row,) = scrubjay("show", path, "--from", 2, "--to", 2, "--expressions", "--json").rows
    parts = [(part["source"], part["value"]) for part in row["expressions"]]
    assert parts == [("n", "3"), ("n * 2", "6"), ("n * 2 > 9", "False")]
