"""Results on standard output, for people or as JSON lines."""

import argparse
import json
import re
import sys
from collections.abc import Mapping

_CONTROL_CHARACTERS = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f]")


def add_json_flag(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print one JSON object per line")


def print_json(row: Mapping[str, object]) -> None:
    print(json.dumps(row))


def print_text(text: str = "", end: str = "\n") -> None:
    """Print text that may come from a program: it can neither drive the terminal nor fail."""
    shown = _CONTROL_CHARACTERS.sub(lambda match: ascii(match[0])[1:-1], text.replace("\r\n", "\n"))
    encoding = sys.stdout.encoding or "utf-8"
    print(shown.encode(encoding, "backslashreplace").decode(encoding), end=end, flush=end != "\n")
