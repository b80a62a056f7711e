from tests.helpers.crashed_runs import NO_MODEL
from tests.helpers.real_models import smollm


def test_explain_and_ask_give_the_text_and_its_steps(scrubjay, crashed):
    (row,) = scrubjay("explain", crashed, "--step", 4, "--json", *NO_MODEL).rows
    assert row["text"].startswith("Line 2 sets `top` to `3`")
    assert (row["steps"], row["model"]) == ([4], None)
    (row,) = scrubjay("ask", crashed, "why did it crash?", "--json", *NO_MODEL).rows
    assert "Off by one" in row["text"] and row["steps"]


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


def test_a_real_model_speaks_after_the_exact_account(scrubjay, crashed):
    (row,) = scrubjay("explain", crashed, "--step", 4, "--json", "--model", smollm()).rows
    assert row["model"] and row["text"].startswith(row["account"] + "\n\n")


def test_why_not_and_a_lines_parts(scrubjay, record_source):
    with record_source("n = 3\nif n * 2 > 9:\n    print('big')\n") as recording:
        path = recording.path
    for line in ("3", "program.py:3"):
        (row,) = scrubjay("explain", path, "--why-not", line, "--json", *NO_MODEL).rows
        assert "`n * 2 > 9` at line 2 was false" in row["text"]
    (row,) = scrubjay("show", path, "--from", 2, "--to", 2, "--expressions", "--json").rows
    parts = [(part["source"], part["value"]) for part in row["expressions"]]
    assert parts == [("n", "3"), ("n * 2", "6"), ("n * 2 > 9", "False")]
