"""`scrubjay history`: every change of a variable."""

import argparse
from pathlib import Path, PurePath

from scrubjay.errors import ScrubjayError
from scrubjay.navigation.variables.history import history
from scrubjay.navigation.variables.naming import named_place
from scrubjay.recording.recording import Recording
from scrubjay_app.cli.printing import add_json_flag, print_json, print_text


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("recording", type=Path, metavar="REC")
    parser.add_argument("name", metavar="NAME", help="a variable, or a part such as rows[0].total")
    parser.add_argument(
        "--step",
        type=int,
        metavar="N",
        help="what NAME means at this step (default: in the first failing test, or its last use)",
    )
    add_json_flag(parser)


def run(arguments: argparse.Namespace) -> int:
    with Recording.open(arguments.recording) as recording:
        place = named_place(recording, arguments.name, arguments.step)
        found = False
        for change in history(recording, place):
            found = True
            if arguments.json:
                value = change.text if change.bound else None
                row = {"step": change.step, "line": change.line, "value": value}
                print_json(row | {"file": change.file, "cause": change.cause, "note": change.note})
            else:
                where = f"{PurePath(change.file).name}:{change.line}"
                what = f"{place} = {change.text}" if change.bound else f"{place} is deleted"
                note = f"  ({change.note})" if change.note else ""
                print_text(f"{change.step:>7}  {where:<22} {what}{note}")
        if not found:
            raise ScrubjayError(f"{place} never has a value in this run.")
    return 0
