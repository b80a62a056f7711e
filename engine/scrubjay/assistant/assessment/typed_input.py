"""What to type at a solution that reads its input, found by trying it.

How many lines it reads, and of what kind, may depend on the earlier lines: a count, a menu, a
word that ends a list. So each line of the program that asks gets a list of answers, and the
solution is rehearsed with a typist who draws from those until it stops asking.
"""

import ast
import random
import re
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from scrubjay.assistant.calls.caller import Caller
from scrubjay.assistant.calls.messages import ExampleCall
from scrubjay.assistant.calls.whole_program import ANYWHERE, REHEARSE
from scrubjay.source.names import called_name, names_in
from scrubjay.source.parsing import parse_literal, parse_module
from scrubjay.source.statements import lines_of

_TRIALS = 24
_MOST_QUESTIONS = 16
_WORDS = (
    "a",
    "ox",
    "cat",
    "Bob",
    "noon",
    "test",
    "apple",
    "Level",
    "banana",
    "rhythm",
    "Education",
)
_SENTENCES = ("a b", "to be or not", "Ada Lovelace", "The cat sat on the mat")
_OPPOSITES = {"y": "n", "yes": "no", "Y": "N", "Yes": "No", "YES": "NO"}
_NUMBER = re.compile(r"-?\d+(\.\d+)?")


class Rehearsal(NamedTuple):
    ending: str
    typed: Sequence[tuple[int, str]]
    """The line that asked, and what it got."""
    lines: Sequence[int]


class Typist:
    def __init__(self, caller: Caller, text: str, shared_words: Sequence[str]) -> None:
        """`text` is the solution, as a function. `shared_words` are those that students expect."""
        self.answers: dict[int, list[str]] = {}
        self._caller = caller
        self._text = text
        self._tree = parse_module(text)
        self._shared_words = shared_words
        self._random = random.Random(0)
        self._numbers = _numbers_for(self._tree)

    def learn(self, samples: Sequence[Sequence[str]]) -> None:
        """`samples` are whole runs' input. Where they say nothing, the kinds are tried in turn."""
        given: dict[int, list[str]] = {}
        for rehearsal in self._rehearse([(sample, {}, 0) for sample in samples]):
            for line, text in rehearsal.typed:
                given.setdefault(line, []).append(text)
        for line, texts in given.items():
            self.answers[line] = self._mixed(self._expected_at(line), self._like(texts, line))
        while len(self.answers) < _MOST_QUESTIONS:
            asked = (line for one in self._try({}, 3 * _TRIALS) for line, _ in one.typed)
            new = next((line for line in asked if line not in self.answers), None)
            if new is None:
                break
            self.answers[new] = self._guessed(new)
        for line, answers in self.answers.items():
            if self._counts_input(line):
                self.answers[line] = [a for a in answers if not re.match("0|-", a)] or answers

    def runs(self, count: int) -> list[list[str]]:
        """Different inputs on which the solution finishes."""
        tried = self._try({}, 2 * count)
        typed = (tuple(text for _, text in one.typed) for one in tried if one.ending == "finished")
        return [list(lines) for lines in dict.fromkeys(typed)][:count]

    def _guessed(self, line: int) -> list[str]:
        """The widest kind that the solution takes about as well as any, and the words it knows."""
        expected = self._expected_at(line)
        kinds = [self._mixed(expected, kind) for kind in self._kinds(line)]
        trials = [self._try({line: answers}, _TRIALS) for answers in kinds]
        marks = [sum(one.ending != "crashed" for one in tried) for tried in trials]
        best = next(at for at, mark in enumerate(marks) if mark >= 0.9 * max(marks))
        # If the known words reach every line, what to do with others was not part of the task.
        if expected and _reached(self._try({line: expected}, _TRIALS)) >= _reached(trials[best]):
            return expected
        return kinds[best]

    def _kinds(self, line: int) -> Iterator[list[str]]:
        whole = list(map(str, self._numbers))
        called = set(map(called_name, ast.walk(self._tree)))
        yield [*_WORDS, *_SENTENCES, *self._made_up_texts()]
        yield [text for n in self._numbers for text in [str(n), f"{n}.5"][: 1 + (n % 3 == 2)]]
        for gap in (" ", ",") if "split" in called else ():
            for sizes in ((1, 2, 2, 3, 3, 4, 5), (2,), (3,), (4,)):
                rows = (self._random.choices(whole, k=sizes[n % len(sizes)]) for n in range(40))
                yield sorted(map(gap.join, rows), key=len)
        yield whole

    def _made_up_texts(self) -> list[str]:
        """Of the characters that the solution looks for, or else of a few letters."""
        tests = [node for node in ast.walk(self._tree) if isinstance(node, ast.Compare)]
        sought = "".join(
            dict.fromkeys("".join(text for text in _texts_in(tests) if len(text) == 1))
        )
        alphabets = [sought or "ab", f"{sought}abeB"]
        texts = (self._random.choices(alphabets[n % 2], k=2 + n // 8) for n in range(40))
        return list(dict.fromkeys(filter(None, ("".join(text).strip() for text in texts))))

    def _like(self, texts: Sequence[str], line: int) -> list[str]:
        """The teacher's own lines, and those with other numbers in them."""

        def other(match: re.Match[str]) -> str:
            sign = "-" * (match[0][0] == "-" and (match.start() > 0 or self._random.random() < 0.5))
            number = self._random.choice(self._numbers[: self._random.choice((6, 99))])
            return f"{sign}{abs(number) if sign else number}{match[1] or ''}"

        made = [_NUMBER.sub(other, texts[n % len(texts)]) for n in range(60)]
        if not any(map(_NUMBER.search, texts)) and not self._expected_at(line):
            made += [*_WORDS, *(_SENTENCES if any(" " in text for text in texts) else ())]
        return sorted(dict.fromkeys([*texts, *made]), key=len)

    def _expected_at(self, line: int) -> list[str]:
        """The words that the solution compares that line's input with, and their fellows."""
        names, found = self._names_set_at(line), []
        for node in ast.walk(self._tree):
            match node:
                case ast.Compare(subject, _, sides) | ast.Match(subject, sides):
                    if node.lineno == line or names & names_in(subject):
                        found += _texts_in([getattr(side, "pattern", side) for side in sides])
        opposites = _OPPOSITES | {no: yes for yes, no in _OPPOSITES.items()}
        fellows = [opposites[word] for word in found if word in opposites]
        fellows += [w for w in self._shared_words if any(_is_like(w, word) for word in found)]
        return list(dict.fromkeys([*found, *fellows]))

    def _counts_input(self, line: int) -> bool:
        """Whether it says how many lines follow. A task seldom says what to do with none."""
        names = self._names_set_at(line)
        for node in ast.walk(self._tree):
            loops = [node] if isinstance(node, ast.For) else getattr(node, "generators", ())
            if any(names & names_in(loop.iter) for loop in loops) and "input" in names_in(node):
                return True
        return False

    def _names_set_at(self, line: int) -> set[str]:
        assignments = (n for n in ast.walk(self._tree) if isinstance(n, ast.Assign))
        return {name for n in assignments if line in lines_of(n) for name in names_in(n.targets[0])}

    def _mixed(self, expected: Sequence[str], others: Sequence[str]) -> list[str]:
        """With one of the `expected` at every third place, so that a list of input does end."""
        mixed = []
        for at in range(0, max(len(others), 2 * len(expected)), 2):
            mixed += [*others[at : at + 2], *expected[at // 2 % max(1, len(expected)) :][:1]]
        return mixed

    def _try(self, instead: Mapping[int, list[str]], count: int) -> list[Rehearsal]:
        answers = {ANYWHERE: list(map(str, self._numbers[1:6])), **self.answers, **instead}
        return self._rehearse([([], answers, seed) for seed in range(count)])

    def _rehearse(self, arguments: Sequence[Sequence[object]]) -> list[Rehearsal]:
        calls = [ExampleCall(REHEARSE, repr(list(one)), steps=1000) for one in arguments]
        seen = self._caller.observe(self._text, calls)
        ends = (parse_literal(one.returns or "('crashed', [])") for one in seen)
        return [
            Rehearsal(how, typed, one.lines) for (how, typed), one in zip(ends, seen, strict=True)
        ]


def is_plain_number(text: str) -> bool:
    return _NUMBER.fullmatch(text) is not None


def _numbers_for(tree: ast.AST) -> list[int]:
    """Small ones, those round the solution's own, and negative ones only if it looks for them."""
    nodes = list(ast.walk(tree))
    constants = (node.value for node in nodes if isinstance(node, ast.Constant))
    own = [value for value in constants if isinstance(value, int | float)]
    near = sorted({int(n) + step for n in own if 1 < n < 1e6 for step in (-1, 0, 1)})
    near += [multiple * n for n in own if type(n) is int and 10 < n < 1000 for multiple in (2, 3)]
    compared = (ast.unparse(node) for node in nodes if isinstance(node, ast.Compare))
    tests = " ".join(compared)
    is_signed = re.search(r"(<|>=) 0\b(?!\.\d*[1-9])|[<>=] -\d", tests) or "abs" in names_in(tree)
    limits = [int(number) for number in re.findall(r"[<>]=? (\d+)", tests)]
    # Marks that are graded up to 90 were not meant to go past 100.
    most = 100 + (100 in limits) if 10 < max(limits, default=0) <= 100 else 10**7
    usual = [0, 1, 2, *([-1, -3] if is_signed else []), *range(3, 11), 12, 15, 25, 47, 64, 99]
    return [number for number in dict.fromkeys([*usual, *near]) if number <= most]


def _texts_in(nodes: Sequence[ast.AST]) -> list[str]:
    constants = (n.value for node in nodes for n in ast.walk(node) if isinstance(n, ast.Constant))
    return [value for value in constants if isinstance(value, str) and "\n" not in value]


def _is_like(word: str, other: str) -> bool:
    """As `F` is like `C`. Another spelling of the same word is not asked for."""
    is_alike = len(word) == len(other) == 1 and word.isupper() == other.isupper()
    return is_alike and word.isalpha() == other.isalpha() and word.lower() != other.lower()


def _reached(rehearsals: Sequence[Rehearsal]) -> set[int]:
    return {line for one in rehearsals if one.ending != "crashed" for line in one.lines}
