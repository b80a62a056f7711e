"""`scrubjay desktop`: the menu entry, the icon and the file types, for this user."""

import argparse

from scrubjay_app.cli.printing import print_text
from scrubjay_app.desktop import set_registered


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--remove", action="store_true", help="take them away again")


def run(arguments: argparse.Namespace) -> int:
    set_registered(not arguments.remove)
    if arguments.remove:
        print_text("The desktop no longer knows Scrubjay.")
    else:
        print_text("The desktop now knows Scrubjay, and opens .jay and .lesson files with it.")
    return 0
