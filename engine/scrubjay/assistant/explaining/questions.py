"""A free question: answered exactly from the recording, or else said not to be understood."""

import ast
import contextlib
import itertools
import re
from collections.abc import Callable, Iterator
from pathlib import PurePath

from scrubjay.assistant.explaining import reading
from scrubjay.assistant.explaining.account import Account, Fact, Wish, code, counted
from scrubjay.assistant.explaining.asked import AskedQuestion
from scrubjay.assistant.explaining.errors.plain import closest
from scrubjay.assistant.explaining.events import endless_loop
from scrubjay.assistant.explaining.explainer import Explainer
from scrubjay.assistant.explaining.histories import history_facts, history_query
from scrubjay.assistant.explaining.lines import outcome_of_call
from scrubjay.assistant.explaining.moment import where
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
from scrubjay.recording.steps import Site
from scrubjay.source.outline import outline

_INPUTS_SHOWN = 8
_EXCEPTIONS_TRIED = 2000
_TYPING = r"\b(typed?|input|enter(ed)?|stdin)\b"
_LOOPING = r"\b(loop|iteration|pass(es)?\b|round\b)"
_PRINTING = r"\b(print|output|display|show|say)"


def answer(explainer: Explainer, question: str, index: int | None = None) -> Account:
    """`index` is the step that "here" means. Without one, it is where the run failed or ended."""
    if not question.strip():
        raise ScrubjayError('The question is empty. Try "why did it crash?" or "why is total 0?".')
    if not explainer.stop:
        return explainer.ending()
    asked = AskedQuestion(explainer, question, index)
    answerer = _Answerer(explainer, asked)
    account = explainer.account(capped(" ".join(question.split()), 120), None, answerer.facts())
    step = next(iter(account.steps), asked.index)
    return Account(account.title, account.facts, step, answerer.understood, answerer.wish)


class _Answerer:
    def __init__(self, explainer: Explainer, asked: AskedQuestion) -> None:
        self._explainer = explainer
        self._recording = explainer.recording
        self._asked = asked
        self._sees_all = explainer.permission.horizon is None
        self.understood = True
        self.wish: Wish | None = None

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
        for group in [] if self._asked.asks(reading.HYPOTHETICAL) else readings:
            found = False
            for fact in itertools.chain.from_iterable(each() for each in group):
                found = True
                yield fact
            if found:
                return
        self.understood = False
        near = next(
            filter(None, (closest(word, self._asked.names) for word in self._asked.left_over())),
            None,
        )
        yield Fact(reading.NOT_UNDERSTOOD + (f" Did you mean {code(near)}?" if near else ""))
        yield Fact(reading.CAN_ANSWER)

    def _wanted(self) -> Iterator[Fact]:
        """ "It should be 6" is a goal for Fix."""
        match = reading.WANTED.search(self._asked.text) if self._sees_all else None
        target = match and self._wrong_value()
        if not match or not target:
            return
        step, name, guessed = target
        state, literal = self._recording.state(step), match[1]
        place = self._asked.place(name, step) if name else None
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
        named = [word for word in self._asked.words if not reading.is_plain_word(word)]
        named += [
            word for word in self._asked.words if word not in named and word in self._asked.names
        ]
        for word in named:
            if variable := self._asked.variable(word):
                return variable[0], word, False
            if (end := self._asked.last_return(word.rpartition(".")[2])) is not None:
                return end, "", False
        printed = [part for part in self._recording.output if part.stream == "stdout"]
        for step in [part.line_step for part in printed[-1:] if part.line_step >= 0]:
            found = line_inputs(self._recording, step, monitor=self._explainer.monitor)
            results = [item for item in found if item.kind == "returned"]
            if len(results or found) == 1:
                return (results[0].shown_at, "", True) if results else (step, found[0].label, True)
        return None

    def _named_exception(self) -> Iterator[Fact]:
        names = [
            word for word in self._asked.words if re.fullmatch(r"[A-Z]\w+(Error|Exception)", word)
        ]
        if not names:
            return
        recording, explainer = self._recording, self._explainer
        raises = sites_where(recording, lambda site: site.event == "exception")
        steps = each_match(
            recording, lambda c: raises[c.site], 0, explainer.stop, BACKWARD, explainer.monitor
        )
        tried = list(itertools.islice(steps, _EXCEPTIONS_TRIED))
        for step in sorted(tried, key=lambda step: step > self._asked.index):
            if exception_name(recording.state(step)) == names[0]:
                yield from explainer.step_facts(step)
                return
        among = (
            "" if len(tried) < _EXCEPTIONS_TRIED else f", among its last {len(tried):,} exceptions"
        )
        yield Fact(f"The recorded code raised no {code(names[0])}{among}.")

    def _missing_output(self) -> Iterator[Fact]:
        """Why did it not print "done"?"""
        asked = re.search(r"\b(?:print|say|show|output|display)\s+(.+?)\W*$", self._asked.text)
        if not asked or not self._asked.asks(reading.NEGATED):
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
            self._asked.text.strip(),
            re.IGNORECASE,
        )
        if match is None or reading.PLACE.fullmatch(match[1]):
            return
        with contextlib.suppress(ExpressionError):
            text = Expression(match[1]).text_at(self._recording.state(self._asked.index), limit=200)
            yield Fact(f"{code(match[1])} is {code(text)}.", self._asked.index)

    def _step(self) -> Iterator[Fact]:
        if match := re.search(r"\bstep (\d[\d,]{0,12})", self._asked.text, re.IGNORECASE):
            self._asked.index, self._asked.is_pointed = int(match[1].replace(",", "")), True
            yield from list(self._variables()) or self._explainer.step_facts(self._asked.index)

    def _line(self) -> Iterator[Fact]:
        match = re.search(r"(?:\bline |\.py:)(\d{1,9})", self._asked.text, re.IGNORECASE)
        if match is None:
            return
        recording, line = self._recording, int(match[1])
        named = [file for file in recording.sources if PurePath(file).name in self._asked.text]
        here = recording.step(self._asked.index).file
        file = (named or [here if self._asked.is_pointed else recording.main_file or here])[0]
        runs = line_runs(recording, file, line, monitor=self._explainer.monitor)
        runs = runs[runs < self._explainer.stop]
        source, place = outline(recording, file).text(line), where(recording, file, line)
        if len(runs) and self._asked.asks(
            rf"({reading.NEGATED}).*\b(run|ran|reach|execut|happen)|\bskip"
        ):
            yield from self._explainer.why_not_facts(
                file, line, self._asked.index if self._asked.is_pointed else None
            )
        elif len(runs):
            yield Fact(f"{code(source)} at {place} ran {counted(len(runs), 'time')}.", int(runs[0]))
            yield from self._explainer.step_facts(
                max(int(runs[0]), latest(runs.tolist(), self._asked.index))
            )
        else:
            yield from self._explainer.why_not_facts(file, line, self._asked.index)

    def _failed_test(self) -> Iterator[Fact]:
        for test in verdicts(self._recording) if self._sees_all else ():
            function = re.split(r"::|\.", test.name.partition("[")[0])[-1]
            if test.failed and function in self._asked.words:
                yield from self._explainer.failed_test_facts(test)
                return

    def _variables(self) -> Iterator[Fact]:
        shown = 0
        counts = self._asked.asks(r"\b(when|how (many|often|long|much))\b")
        for word in self._asked.words if self._asked.is_simple() and not counts else ():
            if shown < 2 and (found := self._asked.variable(word)):
                shown += 1
                yield from self._explainer.value_facts(*found)

    def _about_a_history(self) -> Iterator[Fact]:
        """Over the call that holds the variable."""
        for word in () if self._asked.asks(r"\bwhy\b") else self._asked.words:
            rest = re.sub(rf"(?<!\w){re.escape(word)}(?!\w)", " ", self._asked.text, count=1)
            query = history_query(rest)
            variable = (
                self._asked.variable(word) if query and not reading.is_plain_word(word) else None
            )
            if (
                query
                and variable
                and not self._asked.left_over(query.pattern, r"^(ever|reach\w*)$")
            ):
                yield from history_facts(self._explainer, query, *variable)
                return

    def _input(self) -> Iterator[Fact]:
        if not self._asked.asks(_TYPING) or self._asked.left_over(_TYPING, "user|read"):
            return
        read = [part for part in self._recording.output if part.stream == "stdin"]
        read = [part for part in read if 0 <= part.step < self._explainer.stop - 1]
        yield Fact(f"It read input {counted(len(read), 'time')}." if read else "It read no input.")
        for part in read[:_INPUTS_SHOWN]:
            step = self._recording.step(max(0, part.line_step))
            text = capped(part.text.removesuffix("\n").replace("\n", "⏎"), 120)
            at = where(self._recording, step.file, step.line)
            yield Fact(f"At {at} it read {code(text) if text else 'an empty line'}.", step.index)

    def _functions(self) -> Iterator[Fact]:
        known = {site.code.name for site in self._recording.sites}
        names = [word.rpartition(".")[2] for word in self._asked.words]
        for name in (
            [name for name in names if name in known][:2] if self._asked.is_simple() else ()
        ):
            yield from self._calls_of(name)
        for name in names if self._asked.asks(r"\b(call|run|ran)") and not known & {*names} else ():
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
        nearest = calls[calls <= self._asked.index][-1:].tolist() or calls[-1:].tolist()
        for call in sorted({*calls[:3].tolist(), *nearest}):
            outcome = outcome_of_call(explainer.moment(call), call)
            yield Fact(f"{code(call_text(recording, call))} {outcome}.", call)
        for call in nearest if self._asked.asks(r"\b(why|return|result|wrong)") else ():
            if end := explainer.moment(call).return_of(call):
                yield from explainer.step_facts(explainer.moment(end.step.index).index)

    def _failure(self) -> Iterator[Fact]:
        if not self._sees_all or not (
            self._asked.asks(reading.FAILING) or self._asked.asks(reading.ENDLESS)
        ):
            return
        if self._asked.left_over(reading.FAILING) and not self._asked.asks(
            r"\b(why|what|where|how (do|can|to))\b"
        ):
            return
        yield from self._explainer.ending_facts()
        ended_well = self._recording.ending.outcome in ("finished", "exited")
        if ended_well and failing_step(self._recording) is None:
            raised = self._asked.latest(lambda site: site.event == "exception")
            if raised is not None and self._asked.asks(r"exception|error|raise|fail"):
                yield from self._explainer.step_facts(raised)
            yield from self._mistakes_in_output()

    def _mistakes_in_output(self) -> Iterator[Fact]:
        steps = dict.fromkeys(part.line_step for part in self._recording.output[-20:])
        for step in [step for step in steps if 0 <= step < self._explainer.stop][-5:]:
            yield from self._explainer.mistakes(step)

    def _loop(self) -> Iterator[Fact]:
        if not self._asked.asks(_LOOPING) or not self._asked.is_simple(_LOOPING, "^(go|while)$"):
            return
        found = endless_loop(self._explainer.moment(self._asked.index))

        def is_loop(site: Site) -> bool:
            return (
                outline(self._recording, site.code.file)
                .text(site.line)
                .startswith(("for ", "while "))
            )

        index = (
            found[0].index
            if found
            else self._asked.latest(lambda s: s.event == "line" and is_loop(s))
        )
        yield from [Fact("No loop ran.")] if index is None else self._explainer.loop_facts(index)

    def _output(self) -> Iterator[Fact]:
        if not self._asked.asks(_PRINTING) or not self._asked.is_simple(_PRINTING):
            return
        written = [p for p in self._recording.output if p.stream == "stdout" and p.text.strip()]
        written = [part for part in written if 0 <= part.step < self._explainer.stop - 1]
        quoted = [text.strip("'\"") for text in reading.LITERAL.findall(self._asked.text)]
        meant = [part for part in written if any(text in part.text for text in quoted)]
        if not written:
            yield Fact("It printed nothing.")
        for step in list(dict.fromkeys(part.line_step for part in meant or written))[-3:]:
            yield from self._explainer.step_facts(step)

    def _literal(self) -> Iterator[Fact]:
        for literal in (
            () if self._asked.left_over() else reading.LITERAL.findall(self._asked.text)[:1]
        ):
            hits = search(self._recording, literal, monitor=self._explainer.monitor)
            for hit in itertools.islice(hits, 1):
                if hit.step < self._explainer.stop:
                    yield Fact(f"{code(literal)} first appears as {code(hit.text)}.", hit.step)
                    yield from self._explainer.step_facts(max(0, hit.step - (hit.kind == "value")))

    def _overview(self) -> Iterator[Fact]:
        if self._asked.left_over() or not (
            self._asked.asks(reading.SUMMARY) or self._asked.asks(r"^\W*why\W*$")
        ):
            return
        if self._asked.is_pointed or not self._sees_all:
            yield from self._explainer.step_facts(self._asked.index)
            return
        yield from self._explainer.ending_facts()
        for part in [p for p in self._recording.output if p.stream == "stdout" and p.text.strip()][
            -3:
        ]:
            yield Fact(
                f"It printed {code(capped(part.text.strip(), 120))}.", max(0, part.line_step)
            )
        yield from self._mistakes_in_output()
