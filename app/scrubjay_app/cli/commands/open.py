"""`scrubjay open`: the window."""

import argparse
import os
import re
import sys
from pathlib import Path

from scrubjay.errors import ScrubjayError
from scrubjay_app.qt_requirements import check_libraries, check_screen


def _size(text: str) -> tuple[int, int]:
    if match := re.fullmatch(r"(\d{3,4})[x×](\d{3,4})", text):
        return int(match[1]), int(match[2])
    raise argparse.ArgumentTypeError(f"{text!r} is not a size such as 1280x720")


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "file", nargs="?", metavar="FILE[:LINE]", help="a script, a recording or a lesson"
    )
    parser.add_argument(
        "location",
        nargs="?",
        metavar="SOURCE:LINE",
        help="in a recording, open where this line first ran",
    )
    parser.add_argument("--step", type=int, metavar="N", help="open at this step, counted from 0")
    parser.add_argument("--record", action="store_true", help="record the script at once")
    parser.add_argument(
        "--screenshot",
        type=Path,
        metavar="OUT.png",
        help="save the window once it is drawn, and exit; needs no screen",
    )
    parser.add_argument("--size", type=_size, metavar="WxH", help="the window's size")
    parser.add_argument("--theme", choices=("system", "light", "dark", "contrast"))


def run(arguments: argparse.Namespace) -> int:
    if arguments.file is None and (arguments.step is not None or arguments.record):
        raise ScrubjayError("--step and --record need a file: scrubjay open FILE")
    file, location = _file_and_location(arguments)
    if location and arguments.step is not None:
        raise ScrubjayError("Give a line or --step, not both.")
    if arguments.screenshot and sys.platform == "linux":
        os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    check_screen()
    check_libraries()

    from scrubjay_app.gui.shell.launch import LaunchRequest, launch

    return launch(
        LaunchRequest(
            file=file,
            location=location,
            step=arguments.step,
            record=arguments.record,
            screenshot=arguments.screenshot,
            size=arguments.size,
            scheme=arguments.theme,
        )
    )


def _file_and_location(arguments: argparse.Namespace) -> tuple[Path | None, tuple[str, int] | None]:
    """The location's file is empty if it is the program itself."""
    from scrubjay.session.locations import split_location

    name, location = arguments.file, arguments.location and split_location(arguments.location)
    if name is None:
        return None, None
    # Compilers and linters add a column, and a colon after it.
    if not os.path.exists(name) and (match := re.fullmatch(r"(.+?):(\d{1,9})(:\d*){0,2}", name)):
        name, location = match[1], location or ("", int(match[2]))
    if not os.path.exists(name):
        raise ScrubjayError(f"There is no file at {name}. Check its name and folder.")
    return Path(name), location
