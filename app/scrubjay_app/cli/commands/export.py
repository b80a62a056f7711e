"""`scrubjay export`: a recording as a web page, a trace table or a worksheet."""

import argparse
from pathlib import Path

from scrubjay.export.extract import ExportError, ExportTooLong, Extract
from scrubjay.recording.recording import Recording
from scrubjay_app.cli.printing import add_json_flag, print_json, print_text
from scrubjay_app.exporting import export, format_of


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("recording", type=Path, metavar="REC")
    parser.add_argument(
        "-o",
        "--output",
        type=Path,
        required=True,
        metavar="OUT",
        help="OUT.html to scrub in a browser, OUT.csv for a trace table, OUT.pdf for a worksheet",
    )
    parser.add_argument("--from", dest="first", type=int, default=0, metavar="N", help="first step")
    parser.add_argument("--to", dest="last", type=int, metavar="N", help="last step")
    for option, purpose in (
        ("--blank", "leave out the values of these variables"),
        ("--columns", "the variables of a table (default: all)"),
    ):
        parser.add_argument(option, action="append", default=[], metavar="A,B", help=purpose)
    add_json_flag(parser)


def run(arguments: argparse.Namespace) -> int:
    blank, columns = (
        [name for names in given for name in names.replace(",", " ").split()]
        for given in (arguments.blank, arguments.columns)
    )
    extract = Extract(arguments.first, arguments.last, frozenset(blank), tuple(columns))
    if format_of(arguments.output) == ".pdf":
        from scrubjay_app.gui.features.lessons.worksheet import start_without_a_screen

        start_without_a_screen()
    with Recording.open(arguments.recording) as recording:
        try:
            exported = export(recording, extract, format_of(arguments.output))
        except ExportTooLong as error:
            options = f"--from {error.fits.start} --to {error.fits.stop - 1}"
            raise ExportError(f"{error} Add: {options}") from None
    exported.save(arguments.output)
    if arguments.json:
        print_json({"file": str(arguments.output), "remains": exported.remains})
    else:
        print_text(" ".join([f"Wrote {arguments.output}.", *exported.remains]))
    return 0
