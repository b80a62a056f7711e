"""Which recorded file and line a person means by `lexer.py:120`."""

import difflib
import os
import re
from collections import Counter

from scrubjay.errors import ScrubjayError
from scrubjay.navigation.flow.lines import line_counts
from scrubjay.navigation.scanning import per_recording
from scrubjay.recording.recording import Recording


def split_location(text: str) -> tuple[str, int]:
    """`FILE:LINE` as its two parts."""
    if match := re.fullmatch(r"(.+):(\d{1,9})", text.strip()):
        return match[1], int(match[2])
    raise ScrubjayError(f"{text!r} is not a file and a line, such as shop.py:12.")


def find_file(recording: Recording, name: str) -> str:
    """The recorded file that has this path, or whose path ends in it."""
    if name in recording.sources:
        return name
    ending = "/" + os.path.normpath(name).replace("\\", "/").lstrip("/")
    here = {os.path.normcase(path) for path in (os.path.abspath(name), os.path.realpath(name))}
    found = [file for file in recording.sources if os.path.normcase(file) in here] or [
        file for file in recording.sources if file.replace("\\", "/").endswith(ending)
    ]
    if len(found) == 1:
        return found[0]
    names = short_names(recording)
    if found:
        some = ", ".join(sorted(names[file] for file in found)[:8])
        raise ScrubjayError(f"Several files are called {name}: {some}. Name one of them.")
    close = difflib.get_close_matches(name, names.values(), 1)
    advice = f"Is it {close[0]}?" if close else "`--include` records a library's files."
    raise ScrubjayError(f"No file called {name} ran in this recording. {advice}")


def find_line(recording: Recording, location: str) -> tuple[str, int]:
    """The file and the line of `FILE:LINE`. Raises unless that line ran."""
    name, line = split_location(location)
    file = find_file(recording, name)
    check_line_ran(recording, file, line)
    return file, line


def check_line_ran(recording: Recording, file: str, line: int) -> None:
    ran, name = line_counts(recording).get(file, {}), short_name(recording, file)
    if line in ran:
        return
    nearest = min(ran, key=lambda other: (abs(other - line), -other), default=None)
    advice = f" The nearest that did is line {nearest}." if nearest else ""
    advice += f" {recording.missing_steps}" if recording.missing_steps else ""
    raise ScrubjayError(f"Line {line} of {name} never ran in this recording.{advice}")


@per_recording
def short_names(recording: Recording) -> dict[str, str]:
    """For each recorded file, the shortest end of its path that no other file has."""
    paths = {file: file.replace("\\", "/").split("/") for file in recording.sources}
    endings = Counter(tuple(path[start:]) for path in paths.values() for start in range(len(path)))

    def shortest(path: list[str]) -> str:
        ends = (path[-count:] for count in range(1, len(path)))
        return "/".join(next((end for end in ends if endings[tuple(end)] == 1), path))

    return {file: shortest(path) for file, path in paths.items()}


def short_name(recording: Recording, file: str) -> str:
    return short_names(recording).get(file) or os.path.basename(file)
