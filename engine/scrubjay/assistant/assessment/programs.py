"""Holding a program that reads and prints to what the solution prints for the same input."""

import ast
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from scrubjay.assistant.assessment.typed_input import Typist, is_plain_number
from scrubjay.assistant.assessment.wording import telling_words
from scrubjay.assistant.calls.caller import Caller
from scrubjay.assistant.calls.differences import Counterexample, first_difference
from scrubjay.assistant.calls.inputs import Inputs, size_of
from scrubjay.assistant.calls.messages import ExampleCall
from scrubjay.assistant.calls.specification import EXAMPLES, Specification
from scrubjay.assistant.calls.whole_program import HEADER, PROGRAM
from scrubjay.assistant.prompting import capped
from scrubjay.errors import ScrubjayError
from scrubjay.source.parsing import parse_literal, parse_module

_INDENT = "    "
_MOST_PRINTED = 10_000
_LINES_SHOWN = 4


def as_function(text: str) -> str:
    """Each line moves down by one."""
    body = _with_lines_changed(text, lambda line: _INDENT * bool(line.strip()) + line)
    return HEADER + (body if parse_module(text).body else f"{_INDENT}pass")


def as_program(text: str) -> str:
    body = _with_lines_changed(text, lambda line: line.removeprefix(_INDENT * bool(line.strip())))
    return body.partition("\n")[2]


def _with_lines_changed(text: str, change: Callable[[str], str]) -> str:
    """All but those that begin inside a string, where a space is part of the value."""
    strings = (
        n for n in ast.walk(parse_module(text)) if isinstance(n, ast.Constant | ast.JoinedStr)
    )
    inside = {line for n in strings for line in range(n.lineno + 1, (n.end_lineno or 0) + 1)}
    numbered = enumerate(text.split("\n"), 1)
    return "\n".join(line if number in inside else change(line) for number, line in numbered)


@dataclass(frozen=True)
class InputCounterexample(Counterexample):
    @property
    def typed(self) -> list[str]:
        return list(parse_literal(self.example.arguments))

    @property
    def call(self) -> str:
        """The input, with a line end after each line."""
        return "".join(f"{line}\n" for line in self.typed)

    @property
    def did(self) -> str:
        if self.seen.raises == "EOFError":
            return "asks for more input"
        return super().did if self.seen.raises else f"prints {self._shown(self.seen.prints)}"

    @property
    def should(self) -> str:
        return f"print {self._shown(self.example.prints or '')}"

    def _shown(self, output: str) -> str:
        """Of a long output, the lines from about where the two first differ."""
        pairs = zip(_lines(self.seen.prints), _lines(self.example.prints or ""), strict=False)
        same = next((at for at, (a, b) in enumerate([*pairs, ("", "-")]) if a != b), 0)
        lines = _lines(output)
        start = max(0, min(same - 1, len(lines) - _LINES_SHOWN))
        shown = [f"`{capped(line, 80)}`" for line in lines[start : start + _LINES_SHOWN]]
        more = ["…"] * (start + _LINES_SHOWN < len(lines))
        return " / ".join(["…"] * bool(start) + shown + more) or "nothing"

    @property
    def given(self) -> str:
        lines = ", ".join(f"`{line}`" if line else "an empty line" for line in self.typed)
        return f"Given {lines}, it" if lines else "It"

    def __str__(self) -> str:
        return f"{self.given} {self.did}, and should {self.should}."


def _lines(output: str) -> list[str]:
    return [line.rstrip().replace("`", "'") for line in output.splitlines() if line.strip()]


def samples_in(text: str) -> list[list[str]]:
    """What is typed in each run. An empty line separates two runs."""
    runs: list[list[str]] = [[]]
    for line in text.split("\n"):
        if line.strip():
            runs[-1].append(line.strip())
        elif runs[-1]:
            runs.append([])
    return [run for run in runs if run]


def specify_program(
    caller: Caller, text: str, samples: Sequence[list[str]], shared_words: Sequence[str]
) -> Specification:
    """`text` is the solution, as a function. There are no examples if it prints nothing."""
    typist = Typist(caller, text, shared_words)
    typist.learn(samples)
    calls = sorted({*map(repr, [*samples, *typist.runs(EXAMPLES)])}, key=size_of) or ["[]"]
    asked = [ExampleCall(PROGRAM, call, steps=2000) for call in calls]
    runs = []
    observed = caller.observe(text, asked, patient=len(asked) == 1)
    for example, seen in zip(asked, observed, strict=False):
        if seen.raises and (sample := parse_literal(example.arguments)) in samples:
            raise ScrubjayError(
                f"Given {', '.join(sample)}, the solution itself ends with {seen.raises} at line "
                f"{seen.line - 1}. Correct it or the sample, where an empty line starts a new run."
            )
        if not seen.raises and len(seen.prints) < _MOST_PRINTED:
            runs.append(example._replace(returns="None", prints=seen.prints, steps=seen.steps))
    outputs = [example.prints or "" for example in runs]
    telling = telling_words(text, outputs)
    examples = [e._replace(telling=words) for e, words in zip(runs, telling, strict=True)]
    assumptions = [_about(line - 1, answers) for line, answers in sorted(typist.answers.items())]
    return Specification(PROGRAM, examples * any(outputs), Inputs([]), assumptions)


def describe_program(specification: Specification) -> str:
    compared = "Its numbers count, and words that depend on the input. Prompts and wording do not."
    if not specification.assumptions:
        return "The output was compared. Labels beside numbers may be worded differently."
    return (
        f"The output was compared on {len(specification.examples)} inputs, where the solution's "
        f"{'; '.join(specification.assumptions)}. {compared} "
        "For other inputs, give a .txt file of what is typed as the checks."
    )


def _about(line: int, answers: Sequence[str]) -> str:
    numbers = sorted(filter(is_plain_number, answers), key=float)
    others = [text for text, _ in Counter(answers).most_common() if text not in numbers]
    said = [f"`{text}`" if text else "an empty line" for text in others[:4]]
    said += [f"numbers from {numbers[0]} to {numbers[-1]}"] if numbers else []
    return f"line {line} reads {', '.join(said)}{' and the like' * (len(others) > 4)}"


def find_input_counterexample(
    caller: Caller, text: str, specification: Specification
) -> InputCounterexample | None:
    """The examples start with the simplest, so the first is the smallest that was tried."""
    examples = list(specification.examples)
    found = first_difference(caller, text, examples[:20]) or first_difference(
        caller, text, examples[20:]
    )
    return InputCounterexample(found.example, found.seen) if found else None


def keeps_most(old: str, new: str) -> bool:
    """A short program can be mended by replacing it, which teaches its author nothing."""
    before, after = (Counter(map(str.strip, _lines(text)[1:])) for text in (old, new))
    changed = max((before - after).total(), (after - before).total())
    return changed <= max(2, before.total() / 2)


def wording_note(caller: Caller, text: str, specification: Specification) -> str:
    """Its answers are right. A course may still want its output to the letter."""
    examples = specification.examples[:40]
    for example, seen in zip(examples, caller.observe(text, examples), strict=False):
        if seen.prints.split() != (example.prints or "").split():
            found = InputCounterexample(example, seen)
            return (
                f"Only its wording differs. {found.given} {found.did}; yours would {found.should}."
            )
    return ""
