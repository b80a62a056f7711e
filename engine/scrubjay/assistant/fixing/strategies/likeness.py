"""Setting a program beside its right version, call by call."""

import ast
from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path

from scrubjay.assistant.calls.definitions import Definitions, asserted_examples, reached_from
from scrubjay.assistant.calls.differences import Counterexample, find_counterexample
from scrubjay.assistant.calls.imitation import Imitator
from scrubjay.assistant.calls.search import Version
from scrubjay.assistant.calls.specification import RightVersion, Specification
from scrubjay.assistant.edits.scope import parameters
from scrubjay.assistant.fixing.case import Candidate, Case
from scrubjay.assistant.fixing.goals.goal import FixError
from scrubjay.assistant.fixing.judging.guards import objection_to_text
from scrubjay.assistant.fixing.judging.outcome import CheckResults, Fault
from scrubjay.assistant.fixing.report import News, Status
from scrubjay.assistant.fixing.strategies.by_calls import CalledFile, arguments_by_function
from scrubjay.source.names import called_name, names_in
from scrubjay.source.outline import functions_in
from scrubjay.source.parsing import parse_quietly
from scrubjay.source.statements import lines_of

_MOST_FILES_COMPARED = 3


class Likeness:
    """A file of the program beside its right version, as far as calls can compare them."""

    def __init__(self, case: Case, name: str, right_text: str, stack: ExitStack) -> None:
        self._case = case
        self.file = file = CalledFile(case, name, stack)
        self.label = Path(case.goal.like or "").name if self._is_a_file else case.goal.like
        # An assignment's given data and imports may be in the program only.
        own = parse_quietly(file.text) or ast.Module([], [])
        given = [n for n in own.body if isinstance(n, ast.Import | ast.ImportFrom | ast.Assign)]
        defined = {getattr(node, "name", "") for node in own.body}
        given = [node for node in given if not names_in(node) & defined]
        right = Definitions(right_text).text
        prelude = "".join(f"{ast.unparse(node)}\n" for node in given if "__future__" not in right)
        self._right = RightVersion(prelude + right)
        self.specifications = [s for s in self._specifications(right_text) if s.examples]
        self.counterexample = self._counterexample(file.text)

    @property
    def _is_a_file(self) -> bool:
        return Path(self._case.goal.like or "").is_file()

    def _specifications(self, right_text: str) -> Iterator[Specification]:
        case, file, right = self._case, self.file, self._right
        asserted = [e for e in file.asserted()[0] if e.function in right.functions]
        for example, result in zip(
            asserted, file.caller.observe(right.text, asserted, patient=True), strict=False
        ):
            if not result.right and self._is_a_file:
                raise FixError(
                    f"{self.label} is not right by these tests: {Counterexample(example, result)}"
                )
            if not result.right:
                return
        seen = arguments_by_function([*asserted, *asserted_examples(right_text)[0]])
        for key, calls in case.before.calls.items():
            name, _, function = key.rpartition(":")
            if name == file.name and function in self._tested() and function not in seen:
                seen[function] = list(calls)
        own = functions_in(file.text)
        for function in self._tested() or self._outermost():
            changed = function not in own or any(
                name not in own or ast.dump(own[name]) != ast.dump(right.functions[name])
                for name in reached_from(function, right.functions)
            )
            takes_objects = function in seen and not seen[function]
            if not takes_objects and (self._is_a_file or (changed and function in seen)):
                yield right.specify(file.caller, function, seen)

    def _tested(self) -> list[str]:
        """The right version's functions that are named from outside the program's functions."""
        case, name = self._case, self.file.name
        others = [n for n in case.loaded if n != name]
        trees: list[ast.AST] = [
            parse_quietly(case.project.sources[n].text) or ast.Pass() for n in others
        ]
        whole = parse_quietly(self.file.candidate(Version(self.file.text)).texts[name])
        protected = case.protection(name).functions
        trees += [
            node
            for node in (whole.body if whole else ())
            if not isinstance(node, ast.FunctionDef) or lines_of(node).start in protected
        ]
        used = {called_name(node) for tree in trees for node in ast.walk(tree)}
        used = used.union(*map(names_in, trees))
        functions = self._right.functions.items()
        return [n for n, f in functions if n in used and parameters(f) and not _is_test(n)]

    def _outermost(self) -> list[str]:
        functions = self._right.functions
        given = {name: node for name, node in functions.items() if parameters(node)}
        inner = {n for name in given for n in reached_from(name, functions) if n != name}
        return [name for name in given if name not in inner and not _is_test(name)]

    def _counterexample(self, text: str) -> Counterexample | None:
        caller = self.file.caller
        found = (find_counterexample(caller, text, self._right, s) for s in self.specifications)
        return next(filter(None, found), None)

    def difference_in(self, candidate: Candidate) -> Counterexample | None:
        text = self._case.project.text(self.file.name, candidate.texts)
        return self._counterexample(Definitions(text).text)

    def agreement(self) -> str:
        count = sum(len(s.examples) for s in self.specifications)
        kept = "; ".join(text for s in self.specifications for text in s.assumptions)
        within = f", in which {kept}" if kept else ""
        return f"It agrees with {self.label} on {count:,} generated calls{within}."

    def as_checks(self) -> CheckResults:
        """The program as it is, with each generated call as a check, to rank suspects by."""
        examples = [e for s in self.specifications for e in s.examples[:60]]
        seen = self.file.caller.observe(self.file.text, examples)
        counts = Counter((line, one.right) for one in seen for line in one.lines)
        name, first = self.file.name, self.counterexample and self.counterexample.seen
        lines = {(name, line): (counts[line, False], counts[line, True]) for line, _ in counts}
        faults = (
            (Fault(first.raises, first.message, [(name, first.line)]),)
            if first and first.raises
            else ()
        )
        return CheckResults(checks=tuple(one.right for one in seen), faults=faults, lines=lines)

    def with_further_test(self, text: str) -> str:
        """The file's definitions and the counterexample, as a program to record."""
        assert self.counterexample is not None
        return self.counterexample.program(Definitions(text))

    def imitate(self, deadline: float) -> tuple[Candidate | None, int]:
        """And how many versions were tried."""
        case, file = self._case, self.file

        def accepts(text: str) -> bool:
            return objection_to_text(case, file.candidate(Version(text), agrees=True)) is None

        imitator = Imitator(file.caller, self._right, self.specifications, case.clock)
        found = imitator.repair(file.text, deadline, accepts)
        if found.version is None:
            return None, found.tried
        notes = [f"`{name}` had to come mostly from {self.label}." for name in found.supplied]
        return replace(file.candidate(found.version, agrees=True), notes=tuple(notes)), found.tried


def _is_test(name: str) -> bool:
    return name.startswith("test") or name in ("check", "main")


def likeness_of(
    case: Case, right: Mapping[str, str], stack: ExitStack, tell: Callable[[News], None]
) -> Likeness | None:
    """That of the first file whose calls differ from the right version's, or can be compared."""
    found = None
    for name in list(right)[:_MOST_FILES_COMPARED]:
        tell(Status(f"Comparing it with {case.goal.like}"))
        likeness = Likeness(case, name, right[name], stack)
        if likeness.specifications and (found is None or likeness.counterexample):
            found, case.is_compared = likeness, True
        if likeness.counterexample:
            break
    return found
