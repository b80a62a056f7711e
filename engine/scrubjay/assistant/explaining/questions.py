"""A free question, answered exactly as far as it names something that is in the recording."""

import itertools
import re
from collections.abc import Callable, Iterator
from pathlib import PurePath

from scrubjay.assistant.explaining.account import Account, Fact, code, counted
from scrubjay.assistant.explaining.events import endless_loop
from scrubjay.assistant.explaining.explainer import Explainer
from scrubjay.assistant.explaining.lines import line_facts, outcome_of_call
from scrubjay.assistant.explaining.moment import is_data, where
from scrubjay.assistant.prompting import capped
from scrubjay.errors import ScrubjayError
from scrubjay.navigation.calls import call_text
from scrubjay.navigation.history import history
from scrubjay.navigation.lines import line_runs
from scrubjay.navigation.places import Place, find_place
from scrubjay.navigation.scanning import BACKWARD, all_matches, each_match, latest, sites_where
from scrubjay.navigation.search import search
from scrubjay.navigation.verdicts import failing_step, verdicts
from scrubjay.recording.steps import Site
from scrubjay.source.outline import outline

_FAILING = (
    r"\b(crash|error|exception|fail|raise|traceback|wrong|bug|fix|broke|hang|forever|stuck)|Error"
)
_ENDING = r"\b(never (end|stop|finish)|(not|n't) (end|stop|finish)|infinite|endless)"
_LARGEST = r"\b(largest|biggest|highest|greatest|max(imum)?)\b"
_SMALLEST = r"\b(smallest|lowest|least|min(imum)?)\b"
_INPUTS_SHOWN = 8
_PLACE = re.compile(r"[^\W\d]\w*(?:\.\w+|\[[^\]]+\])*")
_LITERAL = re.compile(r"(?<![\w.])-?\d+(?:\.\d+)?(?![\w])|(?<!\w)'[^']+'|\"[^\"]+\"|\bNone\b")
_PLAIN_WORDS = ("a", "I", "it", "this", "that", "why", "what", "how", "when", "times")


def answer(explainer: Explainer, question: str, index: int | None = None) -> Account:
    """`index` is the step that "here" means. Without one, it is where the run failed or ended."""
    if not question.strip():
        raise ScrubjayError('The question is empty. Try "why did it crash?" or "why is total 0?".')
    if not explainer.stop:
        return explainer.ending()
    asker = _Asker(explainer, question, index)
    account = explainer.account(capped(" ".join(question.split()), 120), None, asker.facts())
    return Account(account.title, account.facts, next(iter(account.steps), asker.index))


class _Asker:
    def __init__(self, explainer: Explainer, question: str, index: int | None) -> None:
        self._explainer = explainer
        self._recording = recording = explainer.recording
        self._question = question
        self._sees_all = explainer.permission.horizon is None
        failing = failing_step(recording) if self._sees_all else None
        ended = len(recording) - 1 if failing is None else failing
        self._pointed = index is not None
        self.index = min(ended, explainer.stop - 1) if index is None else index
        explainer.moment(self.index)
        words = _PLACE.findall(question)
        self._words = [
            w for w in dict.fromkeys(words) if w not in _PLAIN_WORDS or self._is_named(w)
        ]

    def _is_named(self, word: str) -> bool:
        """Whether a word such as `a` is meant as a variable."""
        pattern = rf"`{word}`|\b(is|of|does|did|was|variable|list) {word}\b(?! [a-z]{{4,}} )"
        return len(word) == 1 and re.search(pattern, self._question) is not None

    def _asks(self, pattern: str) -> bool:
        return re.search(pattern, self._question, re.IGNORECASE) is not None

    def facts(self) -> Iterator[Fact]:
        for readings in (
            (self._step, self._line),
            (self._failed_test,),
            (self._extremes,),
            (self._variables, self._functions, self._failure),
            (self._input,),
            (self._loop,),
            (self._output,),
            (self._literal,),
            (self._overview,),
        ):
            found = False
            for fact in itertools.chain.from_iterable(reading() for reading in readings):
                found = True
                yield fact
            if found:
                return

    def _step(self) -> Iterator[Fact]:
        if match := re.search(r"\bstep (\d[\d,]{0,12})", self._question, re.IGNORECASE):
            self.index, self._pointed = int(match[1].replace(",", "")), True
            yield from list(self._variables()) or self._explainer.step_facts(self.index)

    def _line(self) -> Iterator[Fact]:
        match = re.search(r"(?:\bline |\.py:)(\d{1,9})", self._question, re.IGNORECASE)
        if match is None:
            return
        recording, line = self._recording, int(match[1])
        named = [file for file in recording.sources if PurePath(file).name in self._question]
        here = recording.step(self.index).file
        file = (named or [here if self._pointed else recording.main_file or here])[0]
        runs = line_runs(recording, file, line, monitor=self._explainer.monitor)
        runs = runs[runs < self._explainer.stop]
        source, place = outline(recording, file).text(line), where(recording, file, line)
        if len(runs):
            yield Fact(f"{code(source)} at {place} ran {counted(len(runs), 'time')}.", int(runs[0]))
            yield from self._explainer.step_facts(
                max(int(runs[0]), latest(runs.tolist(), self.index))
            )
        elif not source:
            yield Fact(f"There is no code at {place}.")
        else:
            yield Fact(
                f"{code(source)} at {place} {'never ran' if self._sees_all else 'has not run'}."
            )
            above = self._latest(
                lambda s: s.code.file == file and s.line == self._guard(file, line)
            )
            yield from line_facts(self._explainer.moment(above))[:1] if above is not None else ()

    def _failed_test(self) -> Iterator[Fact]:
        for test in verdicts(self._recording) if self._sees_all else ():
            function = re.split(r"::|\.", test.name.partition("[")[0])[-1]
            if test.failed and function in self._words:
                yield from self._explainer.failed_test_facts(test)
                return

    def _guard(self, file: str, line: int) -> int:
        """The nearest line above that decides whether this one runs."""
        lines = outline(self._recording, file).lines[:line]
        depth = len(lines[-1]) - len(lines[-1].lstrip())
        for number in range(line - 1, 0, -1):
            text = lines[number - 1]
            outer = text.strip() and len(text) - len(text.lstrip()) < depth
            if outer and not text.lstrip().startswith("else"):
                return number
        return 0

    def _latest(self, wanted: Callable[[Site], bool]) -> int | None:
        """The last such step up to here, or else the last of all."""
        sites, monitor = sites_where(self._recording, wanted), self._explainer.monitor
        for stop in (self.index + 1, self._explainer.stop) if sites.any() else ():
            for index in each_match(
                self._recording, lambda c: sites[c.site], 0, stop, BACKWARD, monitor
            ):
                return index
        return None

    def _place(self, text: str, index: int) -> Place | None:
        state = self._recording.state(index)
        for frame in state.stack[::-1][:20]:
            try:
                place = find_place(state, text, frame)
                if is_data(state, place.value_at(state)):
                    return place
            except (ScrubjayError, KeyError):
                continue
        return None

    def _variables(self) -> Iterator[Fact]:
        shown = 0
        for word in self._words:
            if shown < 2 and (found := self._variable(word)):
                shown += 1
                yield from self._explainer.value_facts(*found)

    def _variable(self, word: str) -> tuple[int, Place] | None:
        """Here, or else where it last had a value."""
        if (place := self._place(word, self.index)) is not None:
            return self.index, place
        index = self._latest_with(word)
        place = None if index is None else self._place(word, index)
        return None if index is None or place is None else (index, place)

    def _extremes(self) -> Iterator[Fact]:
        """Over the call that holds the variable. It is silent for what is never a number."""
        largest, smallest = self._asks(_LARGEST), self._asks(_SMALLEST)
        if not self._asks(r"\b(value|ever|got|gets?|reach)") or self._asks(r"\bwhy\b"):
            return
        for word in self._words if largest or smallest else ():
            variable = self._variable(word)
            if variable is None or re.fullmatch(f"{_LARGEST}|{_SMALLEST}|value", word):
                continue
            explainer, place = self._explainer, variable[1]
            changes = history(self._recording, place, 0, explainer.stop, monitor=explainer.monitor)
            numbers = [change for change in changes if change.number is not None]
            for wanted, pick, name in ((largest, max, "largest"), (smallest, min, "smallest")):
                if wanted and numbers:
                    found = pick(numbers, key=lambda change: change.number or 0)
                    at = where(self._recording, found.file, found.line)
                    text = f"The {name} value of {code(place)} is {code(found.text)}"
                    yield Fact(f"{text}, first set at {at}.", found.cause)

    def _input(self) -> Iterator[Fact]:
        if not self._asks(r"\b(typed?|input|enter(ed)?|stdin)\b") or self._asks(r"\btype of"):
            return
        read = [part for part in self._recording.output if part.stream == "stdin"]
        read = [part for part in read if 0 <= part.step < self._explainer.stop - 1]
        yield Fact(f"It read input {counted(len(read), 'time')}." if read else "It read no input.")
        for part in read[:_INPUTS_SHOWN]:
            step = self._recording.step(max(0, part.line_step))
            text = capped(part.text.removesuffix("\n").replace("\n", "⏎"), 120)
            at = where(self._recording, step.file, step.line)
            yield Fact(f"At {at} it read {code(text) if text else 'an empty line'}.", step.index)

    def _latest_with(self, word: str) -> int | None:
        name = re.split(r"\W", word)[0]
        return self._latest(lambda site: name in site.code.variables)

    def _functions(self) -> Iterator[Fact]:
        known = {site.code.name for site in self._recording.sites}
        names = [word.rpartition(".")[2] for word in self._words]
        for name in [name for name in names if name in known][:2]:
            yield from self._calls_of(name)

    def _calls_of(self, name: str) -> Iterator[Fact]:
        recording, explainer = self._recording, self._explainer
        sites = sites_where(
            recording, lambda s: (s.code.name, s.event, s.detail) == (name, "call", "")
        )
        found = all_matches(
            recording, lambda c: sites[c.site], 0, explainer.stop, explainer.monitor
        )
        calls = found[found >= explainer.permission.first]
        yield Fact(f"{code(name)} was called {counted(len(calls), 'time')}.")
        nearest = calls[calls <= self.index][-1:].tolist() or calls[-1:].tolist()
        for call in sorted({*calls[:3].tolist(), *nearest}):
            outcome = outcome_of_call(explainer.moment(call), call)
            yield Fact(f"{code(call_text(recording, call))} {outcome}.", call)
        for call in nearest if self._asks(r"\b(why|return|result|wrong)") else ():
            if end := explainer.moment(call).return_of(call):
                yield from explainer.step_facts(explainer.moment(end.step.index).index)

    def _failure(self) -> Iterator[Fact]:
        if not self._sees_all or not (self._asks(_FAILING) or self._asks(_ENDING)):
            return
        yield from self._explainer.ending_facts()
        ended_well = self._recording.ending.outcome in ("finished", "exited")
        if ended_well and failing_step(self._recording) is None:
            raised = self._latest(lambda site: site.event == "exception")
            if raised is not None and self._asks(r"exception|error|raise|fail"):
                yield from self._explainer.step_facts(raised)
            yield from self._mistakes_in_output()

    def _mistakes_in_output(self) -> Iterator[Fact]:
        steps = dict.fromkeys(part.line_step for part in self._recording.output[-20:])
        for step in [step for step in steps if 0 <= step < self._explainer.stop][-5:]:
            yield from self._explainer.mistakes(step)

    def _loop(self) -> Iterator[Fact]:
        if not self._asks(r"\b(loop|iteration|pass(es)?\b)"):
            return
        found = endless_loop(self._explainer.moment(self.index))

        def is_loop(site: Site) -> bool:
            return (
                outline(self._recording, site.code.file)
                .text(site.line)
                .startswith(("for ", "while "))
            )

        index = (
            found[0].index if found else self._latest(lambda s: s.event == "line" and is_loop(s))
        )
        yield from [Fact("No loop ran.")] if index is None else self._explainer.loop_facts(index)

    def _output(self) -> Iterator[Fact]:
        if not self._asks(r"\b(print|output|display|show|say)"):
            return
        written = [p for p in self._recording.output if p.stream == "stdout" and p.text.strip()]
        written = [part for part in written if 0 <= part.step < self._explainer.stop - 1]
        quoted = [text.strip("'\"") for text in _LITERAL.findall(self._question)]
        meant = [part for part in written if any(text in part.text for text in quoted)]
        if not written:
            yield Fact("It printed nothing.")
        for step in list(dict.fromkeys(part.line_step for part in meant or written))[-3:]:
            yield from self._explainer.step_facts(step)

    def _literal(self) -> Iterator[Fact]:
        for literal in _LITERAL.findall(self._question)[:1]:
            hits = search(self._recording, literal, monitor=self._explainer.monitor)
            for hit in itertools.islice(hits, 1):
                if hit.step < self._explainer.stop:
                    yield Fact(f"{code(literal)} first appears as {code(hit.text)}.", hit.step)
                    yield from self._explainer.step_facts(max(0, hit.step - (hit.kind == "value")))

    def _overview(self) -> Iterator[Fact]:
        if self._pointed or not self._sees_all:
            yield from self._explainer.step_facts(self.index)
            return
        yield from self._explainer.ending_facts()
        for part in [p for p in self._recording.output if p.stream == "stdout" and p.text.strip()][
            -3:
        ]:
            yield Fact(
                f"It printed {code(capped(part.text.strip(), 120))}.", max(0, part.line_step)
            )
        yield from self._mistakes_in_output()
