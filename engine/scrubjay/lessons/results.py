"""What a student answered, as the file that they hand in."""

import json
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, fields
from pathlib import Path
from typing import Any, TypeVar

from scrubjay.files import write_whole
from scrubjay.lessons.file_format.reading import read_text
from scrubjay.lessons.lesson import LessonError

RESULT_SUFFIX = ".jayresult"
RESULT_FORMAT = 2

T = TypeVar("T")


@dataclass
class Response:
    """All that has happened at one question."""

    key: str
    question: str
    truth: list[str] = field(default_factory=list)
    done: bool = False
    answer: list[str] = field(default_factory=list)
    """Empty if the student gave up."""
    right: bool = False
    hints: int = 0
    tries: int = 0
    model_asked: bool = False
    model_answer: list[str] = field(default_factory=list)
    """Empty if the neural debugger abstained."""
    model_right: bool = False
    model_note: str = ""
    model_misconception: str = ""
    """The one that the neural debugger was held to, if it played a beginner."""
    misconception: str = ""
    """The one that gives the student's wrong answer, if any does."""
    marked: bool = True
    """False for an answer in the student's own words, which the teacher reads."""
    code: str = ""
    """For a fix, the student's program as it was last checked."""


@dataclass
class Result:
    lesson: str
    attempt: str
    """The same in every file saved from one sitting."""
    student: str = ""
    saved: str = ""
    position: int = 0
    responses: list[Response] = field(default_factory=list)

    def save(self, path: Path) -> None:
        document = {"scrubjay_result": RESULT_FORMAT, **asdict(self)}
        write_whole(path, json.dumps(document, indent=1).encode())


def read_result(path: Path) -> Result:
    text = read_text(path)
    try:
        document = json.loads(text)
        if (version := document["scrubjay_result"]) > RESULT_FORMAT:
            raise LessonError(
                f"{path.name} is in result format {version}; this version of Scrubjay reads up to "
                f"{RESULT_FORMAT}. Update Scrubjay."
            )
        responses = [_build(Response, entry) for entry in document["responses"]]
        return _build(Result, document | {"responses": responses})
    except (ValueError, KeyError, TypeError, RecursionError):
        raise LessonError(
            f"{path.name} is not a Scrubjay result, or is damaged. Ask for it to be saved again."
        ) from None


def _build(kind: type[T], values: Mapping[str, Any]) -> T:
    known = {f.name: f.type for f in fields(kind)}  # type: ignore[arg-type]
    chosen = {name: values[name] for name in known if name in values}
    for name, value in chosen.items():
        wanted: Any = known[name]
        if type(value) is not getattr(wanted, "__origin__", wanted):
            raise TypeError(name)
        if type(value) is list and any(type(item) is not wanted.__args__[0] for item in value):
            raise TypeError(name)
    return kind(**chosen)
