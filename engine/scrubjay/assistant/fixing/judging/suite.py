"""The rest of a suite, when the goal runs only a part of it."""

import re
import shlex
from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass, replace

from scrubjay.assistant.fixing.case import Case
from scrubjay.assistant.fixing.goals.launch import Launch
from scrubjay.assistant.fixing.judging.checker import Checker, run_for_real
from scrubjay.assistant.fixing.judging.outcome import FileLine
from scrubjay.assistant.fixing.workspace.project import Texts

_SELECTING = ("-k", "-m", "--maxfail")
"""pytest's options that take a value and leave tests out. `--deselect` is meant, and stays."""
_WITH_A_PATH = ("-c", "--rootdir", "--ignore", "--deselect", "--confcutdir", "--cov", "-p", "-o")
_STOPPING = re.compile(r"-x|--exitfirst|--lf|--last-failed|--sw|--stepwise|-k.+|--maxfail=.*")
_REPORTING = ("-q", "-rfE", "--tb=no", "--color=no", "--continue-on-collection-errors")
_PYTEST_FAILED = re.compile(
    r"^(?:FAILED|ERROR|SUBFAIL\w*[(\[].*?[)\]]) (\S+?(?:\[.*?\])?)(?: - .*)?$", re.M
)
_UNITTEST_FAILED = re.compile(r"^(?:FAIL|ERROR): (\w+) \(([\w.]+?)(?:\.\1)?\)", re.M)
_COUNTED = re.compile(r"(\d+) passed|^Ran (\d+) tests? in ", re.M)


@dataclass(frozen=True)
class SuiteResult:
    note: str
    """What was run, or that it was not."""
    broken: Sequence[str] = ()
    """Tests that passed before the edit, and fail with it."""


def whole_suite(case: Case) -> Launch | None:
    """The goal's command without whatever picks some of the tests. None if nothing does."""
    launch, words = case.launch, case.launch.words
    if launch.python is None or isinstance(launch.command, str) or not case.goal.test:
        return None
    if launch.module == "pytest":
        kept = [
            word
            for before, word in zip(("", *words), words, strict=False)
            if not (before in _SELECTING or word in _SELECTING or _STOPPING.fullmatch(word))
            if before in _WITH_A_PATH or not _names_tests(case, word)
        ]
        picked = [word for word in words if word not in kept]
        is_part = any(word.partition("=")[0] in ("-k", "-m") or "::" in word for word in picked)
        is_part = is_part or any(word.startswith(("-k", "--l")) for word in picked)
    elif launch.module == "unittest":
        kept = ["discover"]
        if (
            case.project.root / "tests"
        ).is_dir() and "tests/__init__.py" not in case.project.sources:
            kept += ["-s", "tests"]
        named = [word for word in words if word[:1] != "-" and word != "discover"]
        is_part = (bool(named) and "discover" not in words) or "-k" in words
    else:
        return None
    unloaded = (name for name in case.project.sources if name not in case.loaded)
    if not is_part and (kept == list(words) or not any(map(case.is_test_file, unloaded))):
        return None
    label = shlex.join(["python", "-m", launch.module, *kept])
    kept += _REPORTING if launch.module == "pytest" else ()
    command = (launch.python, "-m", launch.module, *kept)
    return replace(launch, label=label, command=command, words=tuple(kept))


def _names_tests(case: Case, word: str) -> bool:
    return word[:1] != "-" and (case.project.root / word.partition("::")[0]).exists()


class Suite:
    def __init__(self, case: Case) -> None:
        self._case = case
        self.launch = whole_suite(case)
        self._failed_before: set[str] | None = None

    def passing_counts(self, seconds: float) -> dict[FileLine, int]:
        """How many passing tests run each line, of those that there is time for.

        A goal of one failing test makes every line that it runs look equally guilty.
        """
        if self.launch is None or not self._case.uses_harness:
            return {}
        with closing(Checker(self._case, launch=self.launch)) as checker:
            outcome = checker.check({}, seconds, watch=True, most_seconds=seconds)
        return {line: passing for line, (_, passing) in outcome.lines.items()}

    def check(self, texts: Texts, seconds: float) -> SuiteResult:
        if self.launch is None:
            return SuiteResult(self._note_on_other_tests())
        label = self.launch.label
        after = self._run(texts, seconds)
        if after is None or after[0]:
            before = self._run({}, seconds) if self._failed_before is None else None
            self._failed_before = before[0] if before else self._failed_before
        if after is None and self._failed_before is not None:
            after = self._run(texts, 2 * seconds) or ({"the suite, which no longer ends"}, 0)
        if after is None or (after[0] and self._failed_before is None):
            return SuiteResult(
                f"The rest of the suite was NOT run: `{label}` did not finish in {seconds:.0f} s. "
                "Run it before you trust this fix, or allow more time."
            )
        failed, count = after
        if not count and not failed:
            return SuiteResult(f"The rest of the suite was NOT run: `{label}` found no tests.")
        old = f", but for {len(failed)} that failed before" if failed else ""
        broken = sorted(failed - (self._failed_before or set()))
        return SuiteResult(f"The whole suite passes too{old}: `{label}`.", broken)

    def _run(self, texts: Texts, seconds: float) -> tuple[set[str], int] | None:
        """The tests that failed, and a count that is 0 if none ran. None if it took too long."""
        done = run_for_real(self._case, texts, seconds, self.launch)[1]
        failed = set(_PYTEST_FAILED.findall(done.stdout))
        failed |= {f"{owner}.{name}" for name, owner in _UNITTEST_FAILED.findall(done.stderr)}
        counts = _COUNTED.findall(done.stdout[-2000:] + done.stderr[-2000:])
        return None if done.overrun else (failed, sum(int(a or b) for a, b in counts))

    def _note_on_other_tests(self) -> str:
        case = self._case
        others = [n for n in case.project.sources if n not in case.loaded and n != case.goal.name]
        if case.launch.module in ("pytest", "unittest") or not any(map(case.is_test_file, others)):
            return ""
        if case.uses_harness:
            return "The project's other tests were NOT run."
        return "Any tests that this command leaves out were NOT run."
