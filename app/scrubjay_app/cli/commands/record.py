"""`scrubjay record`: run a program as Python would, and write a recording of it."""

import argparse
import gc
import os
import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from scrubjay.errors import ScrubjayError
from scrubjay.interpreters import project_python
from scrubjay.recording.capture.run import SupervisedRun
from scrubjay.recording.ending import Ending
from scrubjay.recording.settings import MEGABYTE, Limits, RunSettings, default_limits

_DEFAULT = Limits()


def configure(parser: argparse.ArgumentParser) -> None:
    parser.usage = "scrubjay record [OPTION…] (SCRIPT | -m MODULE) [ARG…]"
    add = parser.add_argument
    add("-q", "--quiet", action="store_true", help="add nothing to the program's own output")
    add("-o", "--output", type=Path, metavar="OUT.jay", help="default: the program's name + .jay")
    add("--python", metavar="EXE", help="the interpreter or virtual environment (3.9 or later)")
    add("--directory", type=Path, metavar="DIR", help="the working directory")
    add("--seed", type=int, metavar="N", help="the seed of the `random` module")
    add = parser.add_argument_group("what is recorded (by default, your own code)").add_argument
    patterns = "a module, package, file or folder; wildcards work; repeatable"
    add("--include", action="append", default=[], metavar="PATTERN", help=patterns)
    add("--exclude", action="append", default=[], metavar="PATTERN", help="likewise")
    add("--start-at", metavar="FUNCTION", help="only calls of this function, and all within them")
    add("--children", action="store_true", help="Python child processes too, each in its own file")
    add = parser.add_argument_group("limits").add_argument
    shown = "default: %(default)s"
    keep = "keep only the last N to 2N steps, and lift the default limits on steps and time"
    add("--keep-last", type=int, metavar="N", help=keep)
    steps = f"default: {_DEFAULT.steps}, and {default_limits('pytest').steps} for a test suite"
    add("--max-steps", type=int, metavar="N", help=steps)
    add("--timeout", type=float, metavar="S", help=f"default: {_DEFAULT.seconds:g}")
    for name in ("memory", "output", "file"):
        default = getattr(_DEFAULT, f"{name}_bytes") // MEGABYTE
        add(f"--max-{name}", type=float, default=default, metavar="MB", help=shown)
    add(
        "--max-items", type=int, default=_DEFAULT.items, metavar="N", help=f"per container; {shown}"
    )
    parser.add_argument("-m", dest="module", nargs=argparse.REMAINDER, help="run a module")
    parser.add_argument("program", nargs=argparse.REMAINDER, help=argparse.SUPPRESS)


def run(arguments: argparse.Namespace) -> int:
    words = [*(arguments.module or ()), *arguments.program]
    if words[:1] == ["--"]:
        del words[0]
    if not words:
        raise ScrubjayError("Say what to record: `scrubjay record SCRIPT` or `record -m MODULE`.")
    settings = _settings(arguments, words)
    name = settings.module or Path(os.path.abspath(settings.script or "")).stem
    destination = arguments.output or Path(f"{name}.jay")
    recording = SupervisedRun(settings, destination, "inherit", script_as_typed=words[0])
    _forward_signals(recording)
    gc.disable()  # Writing makes millions of small containers, and no cycles.
    ending = recording.wait()
    lost_to_the_disk = ending.outcome == "cut-short" and (ending.exit_code or 0) >= 0
    if not arguments.quiet or lost_to_the_disk:
        reason = "" if ending.outcome == "finished" and recording.steps else f"{ending.reason} "
        steps = f"{recording.steps:,} step{'s' * (recording.steps != 1)}"
        if recording.dropped:
            steps = f"the last {steps} of {recording.steps + recording.dropped:,}"
        print(f"scrubjay: {reason}Recorded {steps} in {destination}.", file=sys.stderr)
        for sentence in _about_children(recording, ending, settings, destination):
            print(f"scrubjay: {sentence}", file=sys.stderr)
    status = ending.exit_code or int(lost_to_the_disk)
    if status < 0:
        _die_by(-status)
    return status if status >= 0 else 128 - status


def _about_children(
    run: SupervisedRun, ending: Ending, settings: RunSettings, path: Path
) -> Iterator[str]:
    if ending.started_children and not settings.children:
        yield "Python child processes ran unrecorded. Add --children to record them too."
    elif settings.children and not run.children:
        yield "No child process ran any of the program's own code."
    elif run.children:
        count = len(run.children)
        names = f"{run.children[0]}" if count == 1 else f"{path.with_suffix('')}.child-*.jay"
        yield f"Recorded {count:,} child process{'es' * (count > 1)} in {names}."
        if ending.failure is not None and path.is_file():
            from scrubjay.navigation.flow.children import (
                raised_in_child,  # NumPy is slow to import.
            )
            from scrubjay.recording.recording import Recording

            with Recording.open(path) as recording:
                if raised := raised_in_child(recording):
                    yield f"{raised.sentence} See step {raised.step} of {raised.path.name}."


def _settings(arguments: argparse.Namespace, words: list[str]) -> RunSettings:
    is_module = arguments.module is not None
    start = Path(arguments.directory or "", "__main__.py") if is_module else words[0]
    usual = default_limits(words[0] if is_module else None, arguments.keep_last)
    return RunSettings(
        script=None if is_module else Path(words[0]),
        module=words[0] if is_module else None,
        arguments=tuple(words[1:]),
        python=arguments.python or project_python(Path(os.path.abspath(start))),
        directory=arguments.directory,
        random_seed=arguments.seed,
        include=tuple(arguments.include),
        exclude=tuple(arguments.exclude),
        start_at=arguments.start_at,
        children=arguments.children,
        keep_last=arguments.keep_last,
        limits=Limits(
            steps=usual.steps if arguments.max_steps is None else arguments.max_steps,
            seconds=usual.seconds if arguments.timeout is None else arguments.timeout,
            memory_bytes=_bytes(arguments.max_memory),
            output_bytes=_bytes(arguments.max_output),
            file_bytes=_bytes(arguments.max_file),
            items=arguments.max_items,
        ),
    )


def _bytes(megabytes: float) -> int:
    return int(min(megabytes, 1e12) * MEGABYTE) if megabytes > 0 else 0


def _forward_signals(recording: SupervisedRun) -> None:
    def pass_on() -> None:
        with suppress(OSError):
            os.kill(recording.pid or os.getpid(), signal.SIGINT)

    def on_interrupt(number: int, frame: object) -> None:
        if recording.pid is None:
            raise KeyboardInterrupt
        recording.interrupted = True
        # Ctrl+C reaches the program by itself. A signal sent to us alone does not.
        if not _is_at_a_terminal():
            timer = threading.Timer(0.5, pass_on)
            timer.daemon = True
            timer.start()

    if signal.getsignal(signal.SIGINT) is not signal.SIG_IGN:
        signal.signal(signal.SIGINT, on_interrupt)
    for name in ("SIGTERM", "SIGHUP"):
        if hasattr(signal, name) and signal.getsignal(getattr(signal, name)) is not signal.SIG_IGN:
            signal.signal(getattr(signal, name), lambda number, frame: recording.stop())


def _is_at_a_terminal() -> bool:
    if sys.platform == "win32":
        return True
    for descriptor in range(3):
        with suppress(OSError):
            return os.tcgetpgrp(descriptor) == os.getpgrp()
    return False


def _die_by(number: int) -> None:
    """End as the program did, so that whoever started us sees the same status."""
    if sys.platform != "win32":
        import resource

        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        sys.stderr.flush()
        if number != signal.SIGKILL:
            signal.signal(number, signal.SIG_DFL)
        os.kill(os.getpid(), number)
