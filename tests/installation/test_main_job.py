"""The main job, from the command line of a default installation or of a bundle, on any system."""

from pathlib import Path

# A wrong candidate is stuck as the program is, so Fix must be able to interrupt it.
SEARCH = """\
def search(xs, x):
    low, high = 0, len(xs) - 1
    while low <= high:
        mid = (low + high) // 2
        if xs[mid] == x:
            return mid
        if xs[mid] < x:
            low = mid
        else:
            high = mid - 1
    return -1

assert search([1, 3, 5, 7], 1) == 0
assert search([1, 3, 5, 7], 7) == 3
assert search([1, 3, 5, 7], 4) == -1
"""
MARKS = (
    "marks = [7, 9]\ntotal = 0\nfor i in range(3):\n    total += marks[i]\n    print(total)  # ✓\n"
)


def test_record_predict_explain_and_draw(installed, tmp_path):
    (tmp_path / "Élan's class").mkdir()
    (tmp_path / "Élan's class" / "marks.py").write_text(MARKS, encoding="utf-8")
    installed("record", "-q", "-o", "run.jay", "Élan's class/marks.py", status=None)
    assert installed("info", "run.jay", "--json").rows[0]["outcome"] == "raised"
    assert "IndexError" in installed("explain", "run.jay").stdout
    assert "✓" in installed("show", "run.jay").stdout
    rows = installed("compare", "run.jay", "--json").rows
    assert any(row["needs_model"] and row["predicted"] for row in rows)
    installed("open", "run.jay", "--screenshot", "window.png")
    assert (tmp_path / "window.png").read_bytes().startswith(b"\x89PNG")


def test_fix_a_search_that_never_ends(installed, tmp_path):
    (tmp_path / "search.py").write_text(SEARCH)
    report = installed("fix", "search.py", "--budget", "240", "--json").rows[-1]
    assert "low = mid + 1" in report["diff"]


def test_find_an_input(installed, tmp_path):
    asks = (
        "while True:\n    try:\n        n = int(input())\n    except Exception:\n        print()\n"
    )
    (tmp_path / "grades.py").write_text("def grade(n):\n    return 'A' if n > 90 else 'B'\n" + asks)
    words = ["grades.py", "--function", "grade", "--returns", "'A'", "--budget", "120"]
    assert "grade(" in installed("find-input", *words).stdout


def test_check_and_pack_a_lesson(installed, tmp_path):
    lessons = [Path(row["file"]) for row in installed("lesson", "list", "--json").rows]
    with_a_fix = next(path for path in lessons if "off-by-one" in path.name)
    installed("lesson", "check", with_a_fix)
    installed("lesson", "pack", with_a_fix, "-o", "handout.lesson")
    handout = (tmp_path / "handout.lesson").read_text(encoding="utf-8")
    assert "warmer_days" in handout and "```diff" not in handout


def test_assess_an_assignment(installed, tmp_path):
    (tmp_path / "class").mkdir()
    largest = "def largest(xs):\n    return max({}, *xs)\n"
    for name, start in (("solution.py", "xs[0]"), ("class/ada.py", "xs[-1]"), ("class/bo.py", "0")):
        (tmp_path / name).write_text(largest.format(start))
    (tmp_path / "checks.py").write_text("assert largest([1, 3]) == 3\nassert largest([-2]) == -2\n")
    words = ["class", "--solution", "solution.py", "--checks", "checks.py", "--json"]
    rows = installed("assess", *words, status=None).rows
    right = {Path(row["file"]).name: row["right"] for row in rows if "right" in row}
    assert right == {"ada.py": True, "bo.py": False}
