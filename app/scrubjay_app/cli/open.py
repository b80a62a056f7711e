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
        "file", nargs="?", type=Path, metavar="FILE", help="a script, a recording or a lesson"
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
    if arguments.file is not None and not os.path.exists(arguments.file):
        raise ScrubjayError(f"There is no file at {arguments.file}. Check its name and folder.")
    if arguments.screenshot and sys.platform == "linux":
        os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    check_screen()
    check_libraries()

    from scrubjay_app.gui.shell.launch import Request, launch

    return launch(
        Request(
            arguments.file,
            arguments.step,
            arguments.record,
            arguments.screenshot,
            arguments.size,
            arguments.theme,
        )
    )
