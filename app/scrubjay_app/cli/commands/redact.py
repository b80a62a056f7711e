"""`scrubjay redact`: a copy of a recording without chosen values."""

import argparse
from dataclasses import asdict
from pathlib import Path

from scrubjay.errors import ScrubjayError
from scrubjay.export.redaction.copying import listed, redact
from scrubjay.export.redaction.survey import survey
from scrubjay.recording.recording import Recording
from scrubjay_app.cli.printing import add_json_flag, print_json, print_text


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("recording", type=Path, metavar="REC")
    parser.add_argument(
        "-o",
        "--output",
        type=Path,
        metavar="OUT.jay",
        help="the copy (without it, only list the names that look like secrets)",
    )
    parser.add_argument(
        "--name",
        action="append",
        default=[],
        metavar="PATTERN",
        help="leave out the variables, fields and keys of this name; * stands for any text",
    )
    parser.add_argument("--text", action="append", default=[], help="mask this text everywhere")
    add_json_flag(parser)


def run(arguments: argparse.Namespace) -> int:
    has_choice = bool(arguments.name or arguments.text)
    if has_choice and arguments.output is None:
        raise ScrubjayError("Name the copy with -o OUT.jay. The recording itself is not changed.")
    with Recording.open(arguments.recording) as recording:
        if not has_choice:
            return _suggest(recording, arguments)
        done = redact(recording, arguments.output, arguments.name, arguments.text)
    if arguments.json:
        print_json({"file": str(arguments.output), **asdict(done)})
    else:
        print_text("\n".join([f"Wrote {arguments.output}.", *done.sentences()]))
    return 0


def _suggest(recording: Recording, arguments: argparse.Namespace) -> int:
    suspects = sorted(survey(recording, ()).suspects)
    found = (
        f"Named like secrets: {listed(suspects)}." if suspects else "No name looks like a secret."
    )
    advice = f"{found} Choose what to leave out with --name PATTERN or --text TEXT."
    if arguments.output is not None:
        raise ScrubjayError(f"Nothing was chosen, so no copy was written. {advice}")
    print_json({"suspects": suspects}) if arguments.json else print_text(advice)
    return 0
