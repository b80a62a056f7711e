"""A sample lesson, recorded and turned into tasks."""

import pytest

from scrubjay.lessons.file_format.reading import parse_lesson
from scrubjay.lessons.running import trial_run
from scrubjay.lessons.tasks import set_lesson
from tests.helpers.lesson_samples import LESSON

SAMPLE = parse_lesson(LESSON)


@pytest.fixture(scope="module")
def recording():
    with trial_run(SAMPLE) as run:
        yield run


@pytest.fixture
def tasks(recording):
    return set_lesson(SAMPLE, recording)[0]
