import pytest

from scrubjay.assistant.assessment.assessor import assess
from scrubjay.assistant.assessment.assignment import Assignment
from scrubjay.assistant.assessment.programs import as_function, as_program
from scrubjay.assistant.assessment.replay import replay
from scrubjay.assistant.assessment.wording import telling_words
from scrubjay.assistant.calls.printed_answers import answers_closeness
from scrubjay.errors import ScrubjayError
from scrubjay.recording.recording import Recording

GRADES = """mark = int(input("Mark? "))
if mark >= 70:
    print("Your grade is A")
elif mark >= 50:
    print("Your grade is B")
else:
    print("You fail")
"""
MEAN = """total = count = 0
while (line := input("Number, or done: ")) != "done":
    total += float(line)
    count += 1
print(f"Average: {total / count:.2f}")
"""


def assessed(folder, solution, submissions, sample=None, budget=100):
    (folder / "class").mkdir()
    (folder / "solution.py").write_text(solution)
    (folder / "sample.txt").write_text(sample or "", encoding="utf-16", newline="\r\n")
    for name, text in submissions.items():
        (folder / "class" / f"{name}.py").write_text(text)
    assignment = Assignment(folder / "solution.py", sample and folder / "sample.txt")
    found, _ = assignment.submissions_in(folder / "class")
    return {one.submission.path.stem: one for one in assess(assignment, found, budget=budget)}


def test_a_class_of_programs_is_judged_by_its_answers(tmp_path):
    own_words = (
        "def main():\n    global m\n    print('Type a mark, 0 to 100')\n    m = float(input())\n"
        "if __name__ == '__main__':\n    main()\n"
        "print('FAIL.' if m < 50 else 'You got a B' if m < 70 else 'You got an A')\nexit()\n"
    )
    submissions = {
        "same": GRADES,
        "own_words": own_words,
        "boundary": GRADES.replace(">= 70", "> 70"),
        "text": GRADES.replace('int(input("Mark? "))', "input()"),
        "twice": GRADES.replace("elif", "if"),
        "colon": GRADES.replace("else:", "else"),
        "nothing": "# To do\n",
    }
    results = assessed(tmp_path, GRADES, submissions)
    assert {name: one.mistake for name, one in results.items()} == {
        "same": None,
        "own_words": None,
        "boundary": "Comparison at its boundary",
        "text": "Input of the wrong type",
        "twice": "Prints more than is asked",
        "colon": "Syntax error",
        "nothing": "Not written",
    }
    assert not results["same"].note and "wording differs" in results["own_words"].note
    boundary = results["boundary"]
    assert (boundary.counterexample.call, boundary.line) == ("70\n", 2)
    assert boundary.fixed_text == results["twice"].fixed_text == GRADES
    found = replay(boundary, tmp_path / "runs")
    with Recording.open(found.recording) as recording:
        assert recording.step(found.step).line == 2


def test_input_goes_on_until_the_word_that_ends_it(tmp_path):
    patient = (
        "xs = []\nwhile True:\n    try:\n        s = input()\n        if s == 'done':\n"
        "            break\n        xs.append(float(s))\n    except:\n        pass\n"
        "print(sum(xs) / len(xs))\n"
    )
    submissions = {
        "patient": patient,
        "deaf": patient.replace("done", "end"),
        "whole": MEAN.replace("total / count", "total // count"),
        "greedy": f"{MEAN}input('Again?')\nprint('No')\n",
    }
    results = assessed(tmp_path, MEAN, submissions, budget=0)
    assert results["patient"].right
    assert results["deaf"].mistake == "Never ends"
    assert results["greedy"].mistake == "Reads too much input"
    assert results["whole"].counterexample.typed[-1] == "done"


def test_a_pause_before_the_window_closes_is_no_mistake(tmp_path):
    results = assessed(tmp_path, GRADES, {"waits": f"{GRADES}input('Press Enter to quit')\n"})
    assert results["waits"].right


def test_a_count_says_how_many_lines_follow(tmp_path):
    solution = "n = int(input())\ntop = int(input())\nfor _ in range(n - 1):\n"
    solution += "    top = max(top, int(input()))\nprint(top)\n"
    theirs = "print(max(int(input()) for _ in range(int(input()))))\n"
    results = assessed(
        tmp_path, solution, {"a": theirs, "b": theirs.replace("max", "min")}, budget=0
    )
    assert results["a"].right and not results["b"].right


def test_a_long_program_with_no_input_is_compared_once(tmp_path):
    solution = "total = 0\nfor n in range(10_001):\n    total += n\nprint('Sum:', total)\n"
    submissions = {"a": "print(sum(range(10_001)))\n", "b": "print(sum(range(10_000)))\n"}
    results = assessed(tmp_path, solution, submissions, budget=0)
    assert results["a"].right and "should print `Sum: 50005000`" in results["b"].problem


def test_a_sample_shows_the_form_of_the_input(tmp_path):
    solution = "h, m = input().split(':')\nprint(int(h) * 60 + int(m))\n"
    submissions = {"right": solution, "fitted": "input()\nprint(90)\n"}
    results = assessed(tmp_path, solution, submissions, "1:30\n\n0:90\n", budget=0)
    assert results["right"].right and ":" in results["fitted"].counterexample.call


@pytest.mark.parametrize(
    ("solution", "sample", "words"),
    [("x = 1\n", None, "No input was found"), (GRADES, "ten", "ValueError at line 1")],
)
def test_a_solution_that_gives_no_answers_is_refused(tmp_path, solution, sample, words):
    with pytest.raises(ScrubjayError, match=words):
        assessed(tmp_path, solution, {"a": GRADES}, sample)


@pytest.mark.parametrize(
    ("outputs", "got", "agrees"),
    [
        (["Sum: 7", "Sum: 8"], "The total is 7.0.", True),
        (["Sum: 7", "Sum: 8"], "3 + 4 = 7", False),
        (["Sum: 7", "Sum: 8"], "-7", False),
        (["3.3333333", "1.0"], "3.33", True),
        (["3.3333333", "1.0"], "3", False),
        (["3.33", "1.00"], "3.3333333", True),
        (["4.0", "1.0"], "4.04", False),
        (["1200", "5"], "$1,200", True),
        (["It is even", "It is odd"], "EVEN!", True),
        (["It is even", "It is odd"], "odd", False),
        (["Unknown operator", "5"], "unknown", True),
        (["hi hi", "hi"], "hi", False),
        ([" *\n***", "*"], "*\n***", False),
        (["[]", "[1]"], "Primes: []", True),
        (["ANN", "BO"], "Ann", False),
        (["Hello world"], "Hello", False),
        (["Hello world"], "hello, World!", True),
    ],
)
def test_answers_count_and_wording_does_not(outputs, got, agrees):
    source = "'Sum: It is even odd Unknown operator hi Hello world'"
    telling = telling_words(source, outputs)[0]
    assert (answers_closeness(got, outputs[0], telling) == 1) == agrees


def test_a_program_comes_back_from_being_a_function_unchanged():
    text = 'from math import *\n\nif 1:\n\tprint("""a\n  b""", f"""{1}\n""")\n  \n# End\n'
    assert as_program(as_function(text)) == text
    assert '"""a\n  b"""' in as_function(text)
