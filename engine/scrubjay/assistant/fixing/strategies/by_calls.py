"""Searching with calls in place of whole runs, where the tests are only calls and their results."""

import re
from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import PurePosixPath

from scrubjay.assistant.calls.caller import Caller
from scrubjay.assistant.calls.definitions import Definitions, asserted_examples
from scrubjay.assistant.calls.inputs import further_inputs
from scrubjay.assistant.calls.messages import ExampleCall
from scrubjay.assistant.calls.search import CallSearch, Version
from scrubjay.assistant.edits.syntax import edits_until_it_parses
from scrubjay.assistant.fixing.case import Candidate, Case
from scrubjay.assistant.fixing.judging.guards import objection_to_text
from scrubjay.assistant.fixing.workspace.project import ProjectCopy
from scrubjay.source.outline import functions_in

_FURTHER_INPUTS = 100
_MOST_ASSERTS = 40


class CalledFile:
    """One file of the project, with a process that calls its functions."""

    def __init__(self, case: Case, name: str, stack: ExitStack) -> None:
        self.name = name
        self._case = case
        text = case.project.sources[name].text
        self._mended = edits_until_it_parses(text) or []
        for edit in self._mended:
            text = edit.applied(text)
        self._whole = text
        self._definitions = Definitions(text)
        self.text = self._definitions.text
        root = stack.enter_context(ProjectCopy(case.project)).root
        caller = Caller(root, python=case.launch.python or case.goal.python, monitor=case.monitor)
        self.caller = stack.enter_context(caller)
        folders = [
            f for f in PurePosixPath(name).parents if f"{f}/__init__.py" in case.project.sources
        ]
        package = ".".join(folder.name for folder in reversed(folders))
        home = root / (folders[-1] if folders else PurePosixPath(name)).parent
        caller.start_afresh([home, root], package)

    def candidate(self, version: Version, agrees: bool = False) -> Candidate:
        edits = tuple((self.name, edit) for edit in (*self._mended, *version.edits))
        texts = {self.name: self._definitions.restored(version.text)}
        return Candidate(texts, "search", version.cost, edits, agrees=agrees, doubt=version.doubt)

    def asserted(self) -> tuple[list[ExampleCall], bool]:
        return _asserted(self._case, self.name, self._whole)


def _asserted(case: Case, name: str, text: str) -> tuple[list[ExampleCall], bool]:
    """What the tests assert of calls, and whether they check nothing else."""
    files = [n for n in case.loaded if n != name and case.protection(n).judges]
    found = [asserted_examples(case.project.sources[n].text, text) for n in files]
    found.append(asserted_examples(text))
    examples = [example for some, _ in found for example in some]
    return list(dict.fromkeys(examples)), all(complete for _, complete in found)


def arguments_by_function(examples: Sequence[ExampleCall]) -> dict[str, list[str]]:
    found: dict[str, list[str]] = {}
    for example in examples:
        found.setdefault(example.function, []).append(example.arguments)
    return found


def _likely_steps(example: ExampleCall) -> int:
    """No right version says how long a call may take, but a loop often counts up to a number."""
    numbers = re.findall(r"(?<![\d.])\d{1,9}", example.arguments)
    return 100 + min(20_000, 2 * max(map(int, numbers), default=0))


def search_by_asserts(case: Case, stack: ExitStack) -> tuple[CalledFile, CallSearch] | None:
    """If all that the tests do is to compare calls of one file's functions with plain values."""
    goal = case.goal
    if goal.value or goal.doctests or goal.output is not None or case.focus:
        return None
    for name in case.loaded:
        text = case.project.sources[name].text
        examples, complete = _asserted(case, name, text)
        called = {example.function for example in examples}
        defined = called and called <= functions_in(text).keys() and case.editable_lines(name)
        others = [n for n in case.loaded if n != name and not case.is_test_file(n)]
        if not (complete and defined and len(examples) <= _MOST_ASSERTS) or others:
            continue
        file = CalledFile(case, name, stack)
        roomy = [example._replace(steps=4 * _likely_steps(example)) for example in examples]
        seen = file.caller.observe(file.text, roomy, apart=False)
        if all(one.right for one in seen) or not any(one.lines for one in seen):
            return None
        examples = [example._replace(steps=_likely_steps(example)) for example in examples]
        answers = all(example.returns != "None" for example in examples)
        further = [
            ExampleCall(function, arguments, steps=100)
            for function, calls in arguments_by_function(examples).items()
            for arguments in further_inputs(calls, _FURTHER_INPUTS * answers)
        ]

        def accepts(text: str, file: CalledFile = file) -> bool:
            return objection_to_text(case, file.candidate(Version(text))) is None

        return file, CallSearch(file.caller, file.text, examples, further=further, accepts=accepts)
    return None
