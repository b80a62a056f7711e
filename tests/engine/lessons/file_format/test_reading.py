import random
from dataclasses import replace

import pytest

from scrubjay.lessons.anchors import with_program
from scrubjay.lessons.file_format.reading import parse_lesson, read_lesson
from scrubjay.lessons.file_format.writing import lesson_text
from scrubjay.lessons.lesson import Anchor, LessonError, Part, ProgramFile
from scrubjay.lessons.review import review, review_text
from tests.helpers.lesson_samples import LESSON, line_with


def test_a_lesson_is_read():
    lesson = parse_lesson(LESSON)
    assert (lesson.title, lesson.assistant, lesson.input) == ("Doubling", "explain", ("3",))
    assert lesson.parts[3] == Part(
        "value",
        at=Anchor("seen.append(double(i))", visit=2),
        of=("seen",),
        explanation="One more item.",
    )
    assert lesson.parts[5].of == ("i", "len(seen)")
    assert review(lesson) == []


def test_what_is_written_reads_back_the_same_however_awkward():
    lesson = parse_lesson(LESSON)
    prose = "hint: not a field\n\n## nor a heading\n\n```\n\n\\ and " + "word " * 17 + "- 1. end"
    program = ProgramFile("a.py", 'text = """\n```\n## read\n"""\n')
    awkward = replace(lesson, introduction=prose, files=(program, ProgramFile("data/b.txt", "x\n")))
    for each in (lesson, awkward):
        assert parse_lesson(lesson_text(each)) == each


def by_hand(text):
    for clean, typed in (
        ("## value", "##Value:"),
        ("## next-line", "### Next line"),
        ("visit: 2", "Visit : 2nd "),
        ("assistant: explain", "  Assistant:\u00a0“Explain”"),
        ('at: print("Seen:", seen)', "at:\tprint(“Seen:”, seen)"),
        ("title: Doubling", "# Doubling"),
        ("```python", "``` Python"),
        ("\n    return", "\n\u00a0\u00a0\u00a0\u00a0return"),
    ):
        text = text.replace(clean, typed)
    return f"\n\n{text}\n\n"


@pytest.mark.parametrize(
    "data",
    [
        LESSON.replace("\n", "\r\n").encode("utf-8-sig"),
        LESSON.replace("\n", "\r\n").encode("utf-16"),
        LESSON.encode("utf-16-be"),
        LESSON.replace("\n", "\r").encode("cp1252"),
        LESSON.rstrip().encode(),
        by_hand(LESSON).encode(),
    ],
    ids=["bom", "utf-16", "utf-16-without-bom", "cp1252", "no-last-newline", "by-hand"],
)
def test_files_saved_on_windows_or_typed_by_hand_load_as_clean_ones_do(tmp_path, data):
    (tmp_path / "a.lesson").write_bytes(data)
    assert read_lesson(tmp_path / "a.lesson") == parse_lesson(LESSON)


@pytest.mark.parametrize(
    ("clean", "wrong", "words"),
    [
        ("## value", "## vlaue", "Is it “value”?"),
        ("of: seen", "of: seen +", "not a Python expression"),
        ("hint: It", "hnit: It", "Is it “hint”?"),
        ("rows: 1", "rows: many", "whole number"),
        ("assistant: explain", "assistant: some", "off, explain, hints or full"),
        ("## program double.py", "## program ../double.py", "plain file name"),
        ("## program double.py", "## program C:\\double.py", "plain file name"),
        ("hint: It is a call.", "rows: 3", "does not belong"),
        ("    return n", "    return n n", "double.py, line 3"),
        ("at: seen = []", "at: seen = [1]", "Is it “seen = []”?"),
        ("at: seen = []", "at: line 5", "as in “seen = []”"),
        ("answer: n = n + n + 1", "answer: gone", "no longer fits"),
        ("check: double(2) == 4", "check: double(2) = 4", "not a Python expression"),
        ("visit: 3", "visit: 9", "runs only 4 times"),
        ("of: seen", "of: unseen", "unseen has no value"),
        ("rows: 1", "rows: 5", "too few"),
    ],
)
def test_a_mistake_is_named_by_its_line(clean, wrong, words):
    text = LESSON.replace(clean, wrong, 1)
    try:
        lesson = parse_lesson(text)
        problems = review_text(lesson) or review(replace(lesson, parts=lesson.parts[:-1]))
    except LessonError as error:
        problems = error.problems
    assert any(p.line == line_with(text, wrong) and words in p.message for p in problems), problems


@pytest.mark.parametrize(
    ("clean", "wrong", "words"),
    [
        ("+     n = n + n\n", "+     n = n * n + 1\n", "The solution fails"),
        (
            'check: double(2) == 4\ncheck: double("a") == "aa"\nprints: Seen: [0, 2, 4]',
            "check: True",
            "nothing to fix",
        ),
        ("input: 3\n", "", "more input"),
        ("at: seen = []", "at: end", "already shown"),
    ],
)
def test_a_lesson_that_would_not_work_in_class_is_reported(clean, wrong, words):
    assert any(words in p.message for p in review(parse_lesson(LESSON.replace(clean, wrong))))


def test_a_damaged_file_is_read_or_refused_but_never_crashes():
    chance, lines, refused = random.Random(0), LESSON.split("\n"), 0
    for _ in range(300):
        damaged = lines[:]
        position = chance.randrange(len(lines))
        damaged[position] = chance.choice([*lines, damaged[position][: chance.randrange(9)]])
        try:
            review_text(parse_lesson("\n".join(damaged)))
        except LessonError as error:
            assert all(0 < problem.line <= len(lines) for problem in error.problems)
            refused += 1
    assert 50 < refused < 250


def test_a_newer_format_and_a_file_that_is_no_text_are_refused(tmp_path):
    with pytest.raises(LessonError, match="format 3; this version"):
        parse_lesson("format: 3\n## something new")
    (tmp_path / "a.lesson").write_bytes(b"PK\3\4\0\0")
    with pytest.raises(LessonError, match="not plain text"):
        read_lesson(tmp_path / "a.lesson")


def test_questions_follow_an_edit_or_say_that_they_came_loose():
    lesson = parse_lesson(LESSON)
    text = lesson.files[0].text.replace("n + n + 1", "2 * n + 1").replace("seen = []\n", "")
    text = text.replace("    return n", "    # Done.\n    return n") + 'print("Seen:", seen)\n'
    edited = with_program(lesson, (ProgramFile("double.py", text),))
    assert edited.parts[2].at == Anchor("n = 2 * n + 1")
    assert edited.parts[4].at == Anchor('print("Seen:", seen)', match=1, visit=2)
    assert edited.parts[7].faults == (Anchor("n = 2 * n + 1"),)
    [loose] = review_text(replace(edited, parts=edited.parts[:-1]))
    assert loose.line == line_with(LESSON, "at: seen = []") and "no longer fits" in loose.message
