"""`scrubjay mcp`: a Model Context Protocol server on standard input and output."""

import argparse
from contextlib import closing
from importlib.util import find_spec
from pathlib import Path

from scrubjay.errors import ScrubjayError
from scrubjay_app.mcp.folders import Folders
from scrubjay_app.mcp.garbled_lines import answer_garbled_lines
from scrubjay_app.model_choice import Models


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "folders",
        nargs="*",
        type=Path,
        metavar="FOLDER",
        help="where recordings may be read (default: the current folder)",
    )
    parser.add_argument(
        "--allow-run", action="store_true", help="also offer recording and fixing, which run code"
    )
    parser.epilog = "The recorded program's source and values go to whatever model the client uses."


def run(arguments: argparse.Namespace) -> int:
    if find_spec("mcp") is None:
        raise ScrubjayError(
            'This needs the protocol\'s SDK. Add it with `pip install "mcp>=2.4,<3"`.'
        )
    from scrubjay_app.mcp.server import make_server

    with closing(Folders(arguments.folders or [Path()])) as folders, Models() as models:
        answer_garbled_lines()
        make_server(folders, models, arguments.allow_run).run("stdio")
    return 0
