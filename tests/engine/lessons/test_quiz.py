import itertools

import pytest

from scrubjay.lessons.lesson import LessonError
from scrubjay.lessons.marking import mark
from scrubjay.lessons.quiz import make_quiz
from tests.helpers.lesson_samples import right_answer


def test_a_quiz_asks_about_what_is_worth_noticing(record_source):
    run = record_source("""
        import random
        luck = random.randrange(100)
        plain = [3, 1]
        other = plain
        name = 'x'
        other.append(2)
        nothing = plain.sort()
        for n in plain:
            if n > 2:
                print('big', n)
    """)
    for seed in range(4):
        quiz = make_quiz(run, 5, seed)
        asked = {(run.step(task.step).line, task.part.kind, task.part.of) for task in quiz}
        assert len(quiz) == 5 and (6, "value", ("plain",)) in asked
        assert not {line for line, _, _ in asked} & {1, 2, 3, 4, 5}
        assert all(a.reveal <= b.step for a, b in itertools.pairwise(quiz))
        assert all(mark(task, right_answer(task)).right for task in quiz)
    with pytest.raises(LessonError, match="fair question"):
        make_quiz(record_source("x = 1"))
