"""The entry point: find the command, run it, and turn failures into messages."""

import argparse
import os
import sys
from collections.abc import Sequence
from importlib import import_module

from scrubjay.errors import ScrubjayError
from scrubjay_app.bug_log import log_bug, start_logging

# Only the command that was asked for is imported, so `record` never waits for Qt or NumPy.
COMMANDS = {
    "open": "open the window, on a script, a recording or a lesson",
    "record": "run a program and write a recording",
    "info": "say what a recording holds and how its run ended",
    "show": "print steps with their variables",
    "history": "list every change of a variable",
    "log": "print a message each time that a line ran",
    "diff": "find where two recordings first differ",
    "compare": "set the neural debugger's predictions beside what happened",
    "expect": "guess where a run left what was meant, without running anything",
    "simulate": "predict what a call returns, without running it",
    "find-input": "find arguments that make a function return or raise something",
    "explain": "say what happened at a step",
    "ask": "answer a question about a recording",
    "fix": "find a fix and confirm it by running it",
    "dap": "serve an editor, through the Debug Adapter Protocol",
    "assess": "compare a class's submissions with a solution",
    "mcp": "serve a coding agent, through the Model Context Protocol",
    "export": "write a recording as a web page, a trace table or a worksheet",
    "redact": "copy a recording without its secrets",
    "lesson": "check, pack and mark lessons",
    "models": "list, download, convert and remove models",
    "desktop": "add Scrubjay to the desktop's menu and file types",
    "doctor": "check the installation and say how to mend it",
}


def _overview() -> argparse.ArgumentParser:
    from importlib.metadata import version

    parser = argparse.ArgumentParser(
        prog="scrubjay",
        description="A time-travel debugger for Python. `scrubjay [FILE]` opens the window.",
    )
    parser.add_argument("--version", action="version", version=f"scrubjay {version('scrubjay')}")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND")
    for name, summary in COMMANDS.items():
        commands.add_parser(name, help=summary)
    return parser


def _looks_like_a_command(word: str) -> bool:
    return word.replace("-", "_").isidentifier() and not os.path.exists(word)


def _dispatch(words: list[str]) -> int:
    if words and words[0] in COMMANDS:
        name = words.pop(0)
    elif words and words[0] in ("-h", "--help", "--version"):
        _overview().parse_args(words)
        return 0
    elif words and not words[0].startswith("-") and _looks_like_a_command(words[0]):
        raise ScrubjayError(
            f"There is no command or file {words[0]!r}. `scrubjay --help` lists the commands."
        )
    else:
        name = "open"
    command = import_module(f"{__package__}.commands.{name.replace('-', '_')}")
    summary = COMMANDS[name]
    parser = argparse.ArgumentParser(
        prog=f"scrubjay {name}",
        description=f"{summary[0].upper()}{summary[1:]}.",
        allow_abbrev=False,
    )
    command.configure(parser)
    status: int = command.run(parser.parse_args(words))
    sys.stdout.flush()
    return status


def _prepare_streams() -> None:
    for name, mode in (("stdin", "r"), ("stdout", "w"), ("stderr", "w")):
        stream = getattr(sys, name)
        if stream is None:  # Windows gives a program without a console none.
            setattr(sys, name, open(os.devnull, mode, encoding="utf-8"))  # noqa: SIM115
        elif sys.platform == "win32" and mode == "w" and "PYTHONIOENCODING" not in os.environ:
            # A pipe or a file would get the ANSI code page, which lacks most characters.
            stream.reconfigure(encoding="utf-8", errors=stream.errors)


def main(words: Sequence[str] | None = None) -> int:
    _prepare_streams()
    start_logging()
    try:
        return _dispatch(list(sys.argv[1:] if words is None else words))
    except ScrubjayError as error:
        print(f"scrubjay: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 130
    except BrokenPipeError:
        # The reader has gone, as with `| head`. Python's last flush must not complain about it.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    except Exception as error:
        print(f"scrubjay: {log_bug(error)}", file=sys.stderr)
        return 70
