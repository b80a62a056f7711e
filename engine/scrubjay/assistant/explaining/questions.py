"""A free question: answered exactly from the recording, or else said not to be understood."""

import ast
import builtins
import contextlib
import itertools
import re
from collections.abc import Callable, Iterator
from functools import cached_property
from pathlib import PurePath

from scrubjay.assistant.explaining import reading
from scrubjay.assistant.explaining.account import Account, Fact, Wish, code, counted
from scrubjay.assistant.explaining.errors.plain import closest
from scrubjay.assistant.explaining.events import endless_loop
from scrubjay.assistant.explaining.explainer import Explainer
from scrubjay.assistant.explaining.histories import history_facts, history_query
from scrubjay.assistant.explaining.lines import outcome_of_call
from scrubjay.assistant.explaining.moment import is_data, where
from scrubjay.assistant.explaining.values import origin_facts
from scrubjay.assistant.prompting import capped
from scrubjay.errors import ScrubjayError
from scrubjay.navigation.expressions import Expression, ExpressionError
from scrubjay.navigation.flow.calls import call_text, exception_name
from scrubjay.navigation.flow.lines import line_runs, never_ran
from scrubjay.navigation.flow.verdicts import failing_step, verdicts
from scrubjay.navigation.scanning import BACKWARD, all_matches, each_match, latest, sites_where
from scrubjay.navigation.search import search
from scrubjay.navigation.variables.origins import line_inputs, returned_origin
from scrubjay.navigation.variables.places import Place, find_place
from scrubjay.recording.steps import Site
from scrubjay.source.outline import outline

_INPUTS_SHOWN = 8
_EXCEPTIONS_TRIED = 2000
_TYPING = r"\b(typed?|input|enter(ed)?|stdin)\b"
_LOOPING = r"\b(loop|iteration|pass(es)?\b|round\b)"
_PRINTING = r"\b(print|output|display|show|say)"
_AMBIGUOUS = ("a", "I", "it", "this", "that", "why", "what", "how", "when", "times")


def answer(explainer: Explainer, question: str, index: int | None = None) -> Account:
    """`index` is the step that "here" means. Without one, it is where the run failed or ended."""
    if not question.strip():
        raise ScrubjayError('The question is empty. Try "why did it crash?" or "why is total 0?".')
    if not explainer.stop:
        return explainer.ending()
    asker = _Asker(explainer, question, index)
    account = explainer.account(capped(" ".join(question.split()), 120), None, asker.facts())
    step = next(iter(account.steps), asker.index)
    return Account(account.title, account.facts, step, asker.understood, asker.wish)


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
        self.understood = True
        self.wish: Wish | None = None
        words = reading.PLACE.findall(question)
        self._words = [w for w in dict.fromkeys(words) if w not in _AMBIGUOUS or self._is_named(w)]

    def _is_named(self, word: str) -> bool:
        """Whether a word such as `a` is meant as a variable."""
        pattern = rf"`{word}`|\b(is|of|does|did|was|variable|list) {word}\b(?! [a-z]{{4,}} )"
        return len(word) == 1 and re.search(pattern, self._question) is not None

    def _asks(self, pattern: str) -> bool:
        return re.search(pattern, self._question, re.IGNORECASE) is not None

    def facts(self) -> Iterator[Fact]:
        """The first reading that fits. Each checks that the question asks what it would answer."""
        readings: list[tuple[Callable[[], Iterator[Fact]], ...]] = [
            (self._wanted,),
            (self._line,),
            (self._step,),
            (self._failed_test,),
            (self._named_exception,),
            (self._missing_output,),
            (self._about_a_history,),
            (self._expression,),
            (self._variables, self._functions, self._failure),
            (self._input,),
            (self._loop,),
            (self._output,),
            (self._literal,),
            (self._overview,),
        ]
        for group in [] if self._asks(reading.HYPOTHETICAL) else readings:
            found = False
            for fact in itertools.chain.from_iterable(each() for each in group):
                found = True
                yield fact
            if found:
                return
        self.understood = False
        near = next(filter(None, (closest(word, self._names) for word in self._left_over())), None)
        yield Fact(reading.NOT_UNDERSTOOD + (f" Did you mean {code(near)}?" if near else ""))
        yield Fact(reading.CAN_ANSWER)

    @cached_property
    def _names(self) -> set[str]:
        """Of the program's variables and functions."""
        recording = self._recording
        codes = {site.code for site in recording.sites}
        frame = recording.state(self.index).frame
        files = {frame.code.file, recording.main_file or ""}
        names = {name for file in files for name in outline(recording, file).global_names}
        names -= set(dir(builtins)) - {*frame.globals}
        return names | {name for each in codes for name in (each.name, *each.variables)}

    def _left_over(self, *patterns: str) -> list[str]:
        """The words that neither name something in the run, nor belong to the reading in hand."""
        return [
            word
            for word in self._words
            if not reading.is_plain_word(word) and re.split(r"\W", word)[0] not in self._names
            if not any(re.search(pattern, word, re.IGNORECASE) for pattern in patterns)
            if not any(word in literal for literal in reading.LITERAL.findall(self._question))
        ]

    def _is_simple(self, *patterns: str) -> bool:
        """Asking why may come with any description. Other questions must hold nothing more."""
        return self._asks(reading.CAUSAL) or not self._left_over(*patterns)

    def _wanted(self) -> Iterator[Fact]:
        """ "It should be 6" is a goal for Fix."""
        match = reading.WANTED.search(self._question) if self._sees_all else None
        target = match and self._wrong_value()
        if not match or not target:
            return
        step, name, guessed = target
        state, literal = self._recording.state(step), match[1]
        place = self._place(name, step) if name else None
        now = place.text_at(state, 120) if place else state.text(state.value, 120)
        subject = code(name) if name else f"what {code(state.step.function)} returned"
        yield from [Fact(f"Taking that to mean {subject}, which was printed last:")] * guessed
        if now.replace(" ", "").removesuffix(".0") == literal.replace(" ", "").removesuffix(".0"):
            yield Fact(f"But {subject} is {code(now)} there.", step)
            return
        if place:
            yield from self._explainer.value_facts(step, place)
        else:
            yield from self._explainer.step_facts(self._explainer.moment(step).index)
            made = returned_origin(self._recording, step, monitor=self._explainer.monitor)
            yield from origin_facts(self._explainer.moment(step), made.inputs(), 4)
            yield from self._explainer.mistakes(step, [made])
        if self._explainer.permission.allows("hints"):
            self.wish = Wish(step, name, literal)
            yield Fact(
                f"The goal, then: {subject} should be {code(literal)}, not {code(now)}.", step
            )

    def _wrong_value(self) -> tuple[int, str, bool] | None:
        """A step, a variable or "" for the call's result, and whether the question left it open."""
        named = [word for word in self._words if not reading.is_plain_word(word)]
        named += [word for word in self._words if word not in named and word in self._names]
        for word in named:
            if variable := self._variable(word):
                return variable[0], word, False
            if (end := self._last_return(word.rpartition(".")[2])) is not None:
                return end, "", False
        printed = [part for part in self._recording.output if part.stream == "stdout"]
        for step in [part.line_step for part in printed[-1:] if part.line_step >= 0]:
            found = line_inputs(self._recording, step, monitor=self._explainer.monitor)
            results = [item for item in found if item.kind == "returned"]
            if len(results or found) == 1:
                return (results[0].shown_at, "", True) if results else (step, found[0].label, True)
        return None

    def _last_return(self, function: str) -> int | None:
        """Of the outermost call, where it is recursive: that one returns last."""
        return self._latest(lambda s: (s.code.name, s.event, s.detail) == (function, "return", ""))

    def _named_exception(self) -> Iterator[Fact]:
        names = [word for word in self._words if re.fullmatch(r"[A-Z]\w+(Error|Exception)", word)]
        if not names:
            return
        recording, explainer = self._recording, self._explainer
        raises = sites_where(recording, lambda site: site.event == "exception")
        steps = each_match(
            recording, lambda c: raises[c.site], 0, explainer.stop, BACKWARD, explainer.monitor
        )
        tried = list(itertools.islice(steps, _EXCEPTIONS_TRIED))
        for step in sorted(tried, key=lambda step: step > self.index):
            if exception_name(recording.state(step)) == names[0]:
                yield from explainer.step_facts(step)
                return
        among = (
            "" if len(tried) < _EXCEPTIONS_TRIED else f", among its last {len(tried):,} exceptions"
        )
        yield Fact(f"The recorded code raised no {code(names[0])}{among}.")

    def _missing_output(self) -> Iterator[Fact]:
        """Why did it not print "done"?"""
        asked = re.search(r"\b(?:print|say|show|output|display)\s+(.+?)\W*$", self._question)
        if not asked or not self._asks(reading.NEGATED):
            return
        wanted = asked[1].strip("'\"`").lower()
        for file, text in self._recording.sources.items():
            for line in sorted(never_ran(self._recording, file)) if wanted in text.lower() else ():
                if wanted in outline(self._recording, file).text(line).lower():
                    yield from self._explainer.why_not_facts(file, line, None)
                    return

    def _expression(self) -> Iterator[Fact]:
        match = re.fullmatch(
            r"what(?:'s| is| was) `?(.+?)`?(?: here| now)?\s*\??",
            self._question.strip(),
            re.IGNORECASE,
        )
        if match is None or reading.PLACE.fullmatch(match[1]):
            return
        with contextlib.suppress(ExpressionError):
            text = Expression(match[1]).text_at(self._recording.state(self.index), limit=200)
            yield Fact(f"{code(match[1])} is {code(text)}.", self.index)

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
        if len(runs) and self._asks(
            rf"({reading.NEGATED}).*\b(run|ran|reach|execut|happen)|\bskip"
        ):
            yield from self._explainer.why_not_facts(
                file, line, self.index if self._pointed else None
            )
        elif len(runs):
            yield Fact(f"{code(source)} at {place} ran {counted(len(runs), 'time')}.", int(runs[0]))
            yield from self._explainer.step_facts(
                max(int(runs[0]), latest(runs.tolist(), self.index))
            )
        else:
            yield from self._explainer.why_not_facts(file, line, self.index)

    def _failed_test(self) -> Iterator[Fact]:
        for test in verdicts(self._recording) if self._sees_all else ():
            function = re.split(r"::|\.", test.name.partition("[")[0])[-1]
            if test.failed and function in self._words:
                yield from self._explainer.failed_test_facts(test)
                return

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
        counts = self._asks(r"\b(when|how (many|often|long|much))\b")
        for word in self._words if self._is_simple() and not counts else ():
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

    def _about_a_history(self) -> Iterator[Fact]:
        """Over the call that holds the variable."""
        for word in () if self._asks(r"\bwhy\b") else self._words:
            rest = re.sub(rf"(?<!\w){re.escape(word)}(?!\w)", " ", self._question, count=1)
            query = history_query(rest)
            variable = self._variable(word) if query and not reading.is_plain_word(word) else None
            if query and variable and not self._left_over(query.pattern, r"^(ever|reach\w*)$"):
                yield from history_facts(self._explainer, query, *variable)
                return

    def _input(self) -> Iterator[Fact]:
        if not self._asks(_TYPING) or self._left_over(_TYPING, "user|read"):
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
        for name in [name for name in names if name in known][:2] if self._is_simple() else ():
            yield from self._calls_of(name)
        for name in names if self._asks(r"\b(call|run|ran)") and not known & {*names} else ():
            for file in (
                f for f, text in self._recording.sources.items() if f"def {name}(" in text
            ):
                nodes = ast.walk(outline(self._recording, file).tree)
                bodies = [
                    n.body for n in nodes if isinstance(n, ast.FunctionDef) and n.name == name
                ]
                for body in bodies[:1]:
                    yield from list(self._explainer.why_not_facts(file, body[-1].lineno, None))[1:]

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
        if not self._sees_all or not (self._asks(reading.FAILING) or self._asks(reading.ENDLESS)):
            return
        if self._left_over(reading.FAILING) and not self._asks(
            r"\b(why|what|where|how (do|can|to))\b"
        ):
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
        if not self._asks(_LOOPING) or not self._is_simple(_LOOPING, "^(go|while)$"):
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
        if not self._asks(_PRINTING) or not self._is_simple(_PRINTING):
            return
        written = [p for p in self._recording.output if p.stream == "stdout" and p.text.strip()]
        written = [part for part in written if 0 <= part.step < self._explainer.stop - 1]
        quoted = [text.strip("'\"") for text in reading.LITERAL.findall(self._question)]
        meant = [part for part in written if any(text in part.text for text in quoted)]
        if not written:
            yield Fact("It printed nothing.")
        for step in list(dict.fromkeys(part.line_step for part in meant or written))[-3:]:
            yield from self._explainer.step_facts(step)

    def _literal(self) -> Iterator[Fact]:
        for literal in () if self._left_over() else reading.LITERAL.findall(self._question)[:1]:
            hits = search(self._recording, literal, monitor=self._explainer.monitor)
            for hit in itertools.islice(hits, 1):
                if hit.step < self._explainer.stop:
                    yield Fact(f"{code(literal)} first appears as {code(hit.text)}.", hit.step)
                    yield from self._explainer.step_facts(max(0, hit.step - (hit.kind == "value")))

    def _overview(self) -> Iterator[Fact]:
        if self._left_over() or not (self._asks(reading.SUMMARY) or self._asks(r"^\W*why\W*$")):
            return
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
