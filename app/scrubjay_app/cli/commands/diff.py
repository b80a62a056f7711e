"""`scrubjay diff`: where two recordings first differ."""

import argparse
from pathlib import Path, PurePath

from scrubjay.navigation.comparing.differences import first_difference
from scrubjay.recording.recording import Recording
from scrubjay.source.outline import outline
from scrubjay_app.cli.printing import add_json_flag, print_json, print_text


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("old", type=Path, metavar="OLD.jay")
    parser.add_argument("new", type=Path, metavar="NEW.jay")
    parser.add_argument(
        "--exit-code", action="store_true", help="exit with status 1 if the runs differ"
    )
    add_json_flag(parser)


def run(arguments: argparse.Namespace) -> int:
    with Recording.open(arguments.old) as old, Recording.open(arguments.new) as new:
        difference = first_difference(old, new)
        if arguments.json:
            fields = ("kind", "old_step", "new_step", "text")
            row = {name: getattr(difference, name, None) for name in fields}
            print_json({"same": difference is None, **row})
        elif difference is None:
            print_text("The runs are the same: their path, values, output and ending.")
        else:
            print_text(difference.text)
            print_text(f"  old  {_place(old, difference.old_step)}")
            print_text(f"  new  {_place(new, difference.new_step)}")
    return int(arguments.exit_code and difference is not None)


def _place(recording: Recording, index: int | None) -> str:
    if index is None:
        return "has no such step"
    step = recording.step(index)
    source = outline(recording, step.file).text(step.line)
    return f"step {index}, {PurePath(step.file).name}:{step.line}  {source}"
