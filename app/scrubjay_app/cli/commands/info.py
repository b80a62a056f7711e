"""`scrubjay info`: what a recording holds, and how its run ended."""

import argparse
import shlex
from collections import Counter
from collections.abc import Iterator
from dataclasses import asdict
from pathlib import Path

from scrubjay.navigation.flow.children import raised_in_child
from scrubjay.navigation.flow.verdicts import Verdict, verdicts
from scrubjay.recording.recording import Recording
from scrubjay_app.cli.printing import add_json_flag, print_json, print_text

_MOST_TESTS_LISTED = 20


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("recording", type=Path, metavar="REC")
    add_json_flag(parser)


def run(arguments: argparse.Namespace) -> int:
    with Recording.open(arguments.recording) as recording:
        settings, ending = recording.settings, recording.ending
        tests = [dict(note.data, last_step=note.step) for note in recording.notes("test")]
        results = verdicts(recording)
        raised = raised_in_child(recording) if recording.children else None
    program = ["-m", str(settings.module)] if settings.script is None else [str(settings.script)]
    if settings.script is None and settings.module is None:
        program = []
    facts = {
        "format": recording.format,
        "steps": len(recording),
        "dropped": recording.dropped,
        **asdict(ending),
        "command": [*program, *settings.arguments],
        "directory": str(settings.directory),
        "python": settings.python,
        "python_version": recording.python_version,
        "hash_seed": settings.hash_seed,
        "random_seed": settings.random_seed,
        "files": list(recording.sources),
        "threads": list(recording.threads),
        "tests": tests,
        "children": [str(path) for path in recording.children],
    }
    if arguments.json:
        print_json(facts)
        return 0
    step = ending.failure and ending.failure.step
    seeds = f"hash {settings.hash_seed}, random {settings.random_seed}"
    rows = [
        ("Program", shlex.join([*program, *settings.arguments]) or None),
        ("Directory", settings.directory),
        ("Python", f"{recording.python_version} ({settings.python})"),
        ("Steps", f"{len(recording):,} in {ending.seconds:.2f} s"),
        ("Outcome", f"{ending.outcome}. {ending.reason}"),
        ("Raised at", None if step is None else f"step {step}"),
        ("In a child", raised and f"{raised.sentence} Step {raised.step} of {raised.path.name}"),
        ("Exit code", ending.exit_code),
        ("Files", ", ".join(Path(name).name for name in recording.sources) or None),
        ("Threads", ", ".join(recording.threads) if len(recording.threads) > 1 else None),
        ("Children", ", ".join(path.name for path in recording.children) or None),
        ("Not here", recording.missing_steps),
        ("Seeds", None if settings.hash_seed is None else seeds),
        ("Format", recording.format),
        *_test_rows(results),
        ("Our bug", ending.bug),
    ]
    for label, value in rows:
        if value is not None:
            print_text(f"{label:<10} {value}")
    return 0


def _test_rows(tests: list[Verdict]) -> Iterator[tuple[str, str]]:
    """Of a large suite, only the failures are listed."""
    if tests:
        counts = Counter(test.outcome for test in tests)
        yield "Tests", ", ".join(f"{count:,} {outcome}" for outcome, count in counts.items())
    for test in tests:
        if test.failed or len(tests) <= _MOST_TESTS_LISTED:
            problem = f": {test.problem} (step {test.step})" if test.problem else ""
            yield test.outcome.capitalize(), f"{test.name}, from step {test.steps.start}{problem}"
