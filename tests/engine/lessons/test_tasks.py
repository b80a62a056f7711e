from scrubjay.interpreters import default_python
from scrubjay.lessons.checks import run_checks
from scrubjay.lessons.file_format.reading import parse_lesson
from scrubjay.lessons.running import trial_run, unpack
from scrubjay.lessons.tasks import set_lesson
from tests.helpers.lesson_samples import TRUTHS


def test_right_answers_come_from_the_run(tasks):
    assert [task.truth for task in tasks] == TRUTHS


def test_what_follows_a_prompt_is_on_its_own_line_as_on_the_screen(tmp_path):
    lesson = parse_lesson(
        "title: T\ninput: ab\n## program p.py\n```\nword = input('Word? ')\nprint(len(word))\n```\n"
        "## output\nat: start\nuntil: end\n## fix\nprints: 2"
    )
    with trial_run(lesson) as run:
        assert set_lesson(lesson, run)[0][0].truth == ("Word? ab\n2",)
    unpack(lesson, tmp_path)
    assert all(v.passed for v in run_checks(lesson, lesson.parts[1], tmp_path, default_python()))
