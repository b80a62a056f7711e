"""`scrubjay doctor`: check the installation. The status is 1 if something is broken."""

import argparse

from scrubjay.errors import ScrubjayError
from scrubjay_app.checkup import CHECKS, run_check
from scrubjay_app.cli.printing import add_json_flag, print_json, print_text


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--only", choices=CHECKS, action="append", help="run just this check")
    add_json_flag(parser)


def run(arguments: argparse.Namespace) -> int:
    broken = []
    for name in arguments.only or CHECKS:
        heading = name
        for finding in run_check(name):
            if finding.status == "problem" and name not in broken:
                broken.append(name)
            if arguments.json:
                print_json({"check": name, "status": finding.status, "text": finding.text})
            else:
                print_text(f"{heading:<10} {finding.status:<8} {finding.text}")
            heading = ""
    if broken:
        raise ScrubjayError(f"There are problems to mend, under: {', '.join(broken)}.")
    return 0
