"""`scrubjay dap`: a debug adapter on standard input and output."""

import argparse
import os
import signal
import sys

from scrubjay_app.dap.server import serve


def configure(parser: argparse.ArgumentParser) -> None:
    parser.epilog = "An editor starts this. docs/editors.md has the settings."


def run(arguments: argparse.Namespace) -> int:
    # The protocol gets the two streams to itself. Whatever else writes to standard output, here
    # or in a child process, then reaches standard error, and whatever reads gets nothing.
    requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    # Editors end an adapter this way, and the temporary recording must still be removed.
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    serve(requests, replies)
    return 0
