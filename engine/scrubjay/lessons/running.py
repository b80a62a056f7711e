"""Puts a lesson's program on disk, and says how to run it the same way everywhere."""

import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from scrubjay.lessons.lesson import Lesson, LessonError, disk_name
from scrubjay.recording.capture.run import record
from scrubjay.recording.recording import Recording
from scrubjay.recording.settings import Limits, RunSettings
from scrubjay.source.source_file import declared_encoding

SECONDS = 30.0


def unpack(lesson: Lesson, folder: Path, keep_edits: bool = False) -> RunSettings:
    folder = folder.resolve()
    try:
        for file in lesson.files:
            path = folder / disk_name(file.name)
            if not (keep_edits and path.exists()):
                path.parent.mkdir(parents=True, exist_ok=True)
                path.write_bytes(file.text.encode(declared_encoding(file.text), "backslashreplace"))
    except OSError as error:
        raise LessonError(
            f"Cannot put the lesson's program in {folder}: {error.strerror}."
        ) from None
    return RunSettings(
        script=folder / disk_name(lesson.files[0].name),
        arguments=lesson.arguments,
        directory=folder,
        input="".join(f"{line}\n" for line in lesson.input),
        hash_seed=lesson.seed,
        random_seed=lesson.seed,
        limits=Limits(steps=lesson.steps, seconds=SECONDS),
    )


@contextmanager
def trial_run(lesson: Lesson) -> Iterator[Recording]:
    """Record the program in a folder that is removed afterward."""
    with tempfile.TemporaryDirectory(prefix="scrubjay-", ignore_cleanup_errors=True) as scratch:
        settings = unpack(lesson, Path(scratch, "program"))
        with record(settings, Path(scratch, "run.jay")) as recording:
            yield recording


def recorded_names(recording: Recording) -> Mapping[str, str]:
    """The recorded files in or under the script's folder, the script first: short name to path."""
    if recording.main_file is None:
        return {}
    folder = Path(recording.main_file).parent
    paths = sorted(recording.sources, key=lambda path: path != recording.main_file)
    return {
        _lesson_name(Path(path).relative_to(folder)): path
        for path in paths
        if Path(path).is_relative_to(folder)
    }


def _lesson_name(path: Path) -> str:
    """The reverse of `disk_name`. The program's Python may have read the name as UTF-8 already."""
    return path.as_posix().encode("utf-8", "surrogateescape").decode("utf-8", "replace")
