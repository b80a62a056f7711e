"""`scrubjay log`: a print statement, added after the run."""

import argparse
import sys
from pathlib import Path

from scrubjay.navigation.breakpoints import why_never_tested
from scrubjay.navigation.log_points import LogPoint, log_lines
from scrubjay.recording.recording import Recording
from scrubjay.session.locations import find_line
from scrubjay_app.cli.printing import add_json_flag, print_json, print_text


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("recording", type=Path, metavar="REC")
    parser.add_argument("location", metavar="FILE:LINE", help="it prints just before this line")
    parser.add_argument("message", metavar="MESSAGE", help='as in an f-string: "total={total}"')
    parser.add_argument(
        "--when", default="", metavar="CONDITION", help="only where this holds, such as total < 0"
    )
    add_json_flag(parser)


def run(arguments: argparse.Namespace) -> int:
    with Recording.open(arguments.recording) as recording:
        file, line = find_line(recording, arguments.location)
        point = LogPoint(file, line, arguments.message, arguments.when)
        for printed in log_lines(recording, [point]):
            if arguments.json:
                print_json({"step": printed.step, "text": printed.text})
            else:
                print_text(f"{printed.step:>7}  {printed.text}")
        if problem := why_never_tested(recording, point.breakpoint):
            print(f"scrubjay: {problem}", file=sys.stderr)
    return 0
