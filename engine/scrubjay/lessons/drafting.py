"""The start of a lesson, made from a recording."""

from dataclasses import replace
from pathlib import PurePath

from scrubjay.lessons.anchors import DoesNotFit
from scrubjay.lessons.file_format.reading import parse_lesson
from scrubjay.lessons.file_format.writing import lesson_text
from scrubjay.lessons.lesson import Lesson, LessonError, Part, ProgramFile
from scrubjay.lessons.quiz import make_quiz
from scrubjay.lessons.running import recorded_names
from scrubjay.lessons.tasks import anchor_at
from scrubjay.recording.recording import Recording


def program_of(recording: Recording) -> tuple[ProgramFile, ...]:
    names = recorded_names(recording)
    if not names or recording.settings.script is None:
        raise LessonError("A lesson needs a script that runs. Open one, and record it.")
    return tuple(ProgramFile(name, recording.sources[path]) for name, path in names.items())


def empty_lesson(
    files: tuple[ProgramFile, ...], typed: str = "", arguments: tuple[str, ...] = ()
) -> Lesson:
    """Raises `LessonError` if a lesson file could not hold that program."""
    title = PurePath(files[0].name).stem.replace("_", " ").capitalize()
    lesson = Lesson(title, files, input=tuple(typed.splitlines()), arguments=arguments)
    return parse_lesson(lesson_text(lesson), files[0].name)


def draft_questions(lesson: Lesson, recording: Recording) -> tuple[Part, ...]:
    """A quiz, as parts to edit."""
    if not len(recording):
        raise LessonError(f"The program did not run. {recording.ending.reason}")
    parts = []
    for task in make_quiz(recording):
        try:
            parts.append(replace(task.part, at=anchor_at(recording, task.step, lesson)))
        except DoesNotFit:
            continue
    return tuple(parts)
