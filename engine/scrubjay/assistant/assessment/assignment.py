"""What was asked of the class, worked out from the teacher's solution and checks."""

import ast
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from scrubjay.assistant.assessment.programs import (
    as_function,
    describe_program,
    samples_in,
    specify_program,
)
from scrubjay.assistant.assessment.submissions import Submission, find_submissions, read_source
from scrubjay.assistant.calls.caller import Caller
from scrubjay.assistant.calls.definitions import Definitions, reached_from
from scrubjay.assistant.calls.specification import RightVersion, Specification
from scrubjay.assistant.edits.scope import parameters
from scrubjay.errors import ScrubjayError
from scrubjay.source.names import names_in
from scrubjay.source.parsing import PARSE_ERRORS, parse_module

_MOST_WORDS = 20
_SAMPLE_SUFFIXES = (".txt", ".in")


class Assignment:
    def __init__(self, solution: Path, checks: Path | None) -> None:
        """Reads both files, and runs nothing."""
        self.solution = solution
        self.checks_path = checks
        self._whole = _python_in(solution)
        has_samples = checks is not None and checks.suffix.lower() in _SAMPLE_SUFFIXES
        self._samples = samples_in(read_source(checks).text) if checks and has_samples else []
        self.checks = _python_in(checks) if checks and not has_samples else ""
        self.needed_names = frozenset(names_in(parse_module(self.checks)))
        self.definitions = Definitions(self._whole, self.needed_names)
        self.is_program = has_samples
        """Whether whole programs are compared, by what they print. `prepare` settles it."""
        self.right = RightVersion(self.definitions.text)
        self.specifications: list[Specification] = []

    @property
    def module(self) -> str:
        return self.solution.stem

    def submissions_in(self, folder: Path) -> tuple[list[Submission], list[str]]:
        """And the names of archives and notebooks there, which are not read."""
        own = [self.solution, *filter(None, [self.checks_path])]
        return find_submissions(folder, own, self.definitions.functions)

    def prepare(self, caller: Caller, submissions: Sequence[Submission]) -> None:
        """Run the solution, on the checks and on inputs like theirs."""
        self.is_program = self.is_program or self._asks_for_a_program(submissions)
        if self.is_program:
            self._prepare_program(caller, submissions)
        else:
            self._prepare_functions(caller, submissions)

    def _asks_for_a_program(self, submissions: Sequence[Submission]) -> bool:
        """A solution's functions are its own business if it prints, and the class lacks them."""
        if self.checks:
            return False
        used = names_in(parse_module(self._whole))
        functions = {name for name, node in self.definitions.functions.items() if parameters(node)}
        every = self.definitions.functions
        functions -= {n for name in functions for n in reached_from(name, every) if n != name}
        having = sum(
            any(getattr(node, "name", "") in functions for node in submission.tree.body)
            for submission in submissions
        )
        talks = "print" in used and self.definitions.hides_something
        reads = "input" in used or "stdin" in self._whole
        if not functions:
            return talks or not self.definitions.functions
        return talks and reads and 2 * having <= len(submissions)

    def _prepare_program(self, caller: Caller, submissions: Sequence[Submission]) -> None:
        self.right = RightVersion(as_function(self._whole))
        words = _shared_words(submissions)
        specification = specify_program(caller, self.right.text, self._samples, words)
        if not specification.examples:
            raise ScrubjayError(
                f"No input was found on which {self.solution.name} finishes and prints something. "
                "Give checks: a .txt file of what is typed, or asserts that call its functions."
            )
        self.specifications = [specification]

    def _prepare_functions(self, caller: Caller, submissions: Sequence[Submission]) -> None:
        text = self.definitions.text
        self.right = RightVersion(text, _shared_words(submissions))
        run = caller.run_checks(text, self.checks or self._own_trials(), self.module)
        if run.failure and self.checks_path:
            where = f" at line {run.failure[0]}" if run.failure[0] else ""
            raise ScrubjayError(
                f"{self.solution.name} itself fails {self.checks_path.name}{where}: "
                f"{run.failure[1]}. Correct one of them."
            )
        seen: dict[str, list[str]] = {}
        for function, arguments, _ in run.calls:
            seen.setdefault(function, []).extend(filter(None, [arguments]))
        checked = {function for function, _, direct in run.calls if direct}
        names = [n for n in self._asked_for(checked, submissions) if seen.get(n) or n not in seen]
        found = (self.right.specify(caller, name, seen) for name in names)
        self.specifications = [specification for specification in found if specification.examples]
        if not self.specifications and not self.checks:
            raise ScrubjayError(
                f"No arguments were found on which {self.solution.name} works. "
                "Give --checks, with at least one call of it."
            )

    def _own_trials(self) -> str:
        """Without checks, the calls that the solution makes itself show what it is to be given."""
        tree = parse_module(self._whole)
        docstrings = (ast.get_docstring(f) or "" for f in self.definitions.functions.values())
        lines = (line.strip() for text in docstrings for line in text.split("\n"))
        trials = [line[4:] for line in lines if line.startswith(">>> ")]
        trials += [ast.unparse(n) for n in tree.body if not isinstance(n, ast.FunctionDef)]
        return "\n".join(f"try: exec({trial!r})\nexcept Exception: pass" for trial in trials)

    def _asked_for(self, checked: set[str], submissions: Sequence[Submission]) -> list[str]:
        """A helper of the solution's is its own business, unless most students have it too."""
        functions = self.definitions.functions
        helpers = {n for name in functions for n in reached_from(name, functions) if n != name}
        written = Counter(getattr(node, "name", "") for s in submissions for node in s.tree.body)
        asked = [
            name
            for name, node in functions.items()
            if name in checked or (parameters(node) and not name.startswith(("_", "test", "main")))
            if name in checked
            or name not in helpers
            or 2 * written[name] > max(2, len(submissions))
        ]
        drivers = {name for name in functions if name not in asked and name not in helpers}
        driven = {used for name in drivers for used in names_in(functions[name]) & helpers}
        return asked or [name for name in functions if name in driven]

    def description(self) -> str:
        """What the submissions were held to, for the teacher to check."""
        if not self.specifications:
            return "Only the checks were used: they call no function with plain values."
        if self.is_program:
            return describe_program(self.specifications[0])
        said = []
        for one in self.specifications:
            within = f", in which {'; '.join(one.assumptions)}" if one.assumptions else ""
            said.append(f"`{one.function}` was compared on {len(one.examples)} calls{within}.")
        if any(one.assumptions for one in self.specifications):
            said.append("To allow other inputs, add a check that has one.")
        return " ".join(said)


def _python_in(path: Path) -> str:
    text = read_source(path).text
    try:
        parse_module(text)
    except PARSE_ERRORS as error:
        raise ScrubjayError(f"{path} is not valid Python: {error}. Correct it first.") from None
    return text


def _shared_words(submissions: Sequence[Submission]) -> list[str]:
    """Short strings that several students compare with, and so come from the assignment's text."""
    counts = Counter(
        word
        for submission in submissions
        for word in dict.fromkeys(
            side.value
            for node in ast.walk(submission.tree)
            if isinstance(node, ast.Compare)
            for side in node.comparators
            if isinstance(side, ast.Constant) and isinstance(side.value, str)
        )
    )
    common = counts.most_common(_MOST_WORDS)
    return [word for word, count in common if count > 1 and 0 < len(word) < 12 and "_" not in word]
