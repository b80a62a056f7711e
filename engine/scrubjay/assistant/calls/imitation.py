"""Making a program agree with a right version, while it stays its author's program."""

import ast
import difflib
import itertools
import re
import time
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace

from scrubjay.assistant.calls.caller import Caller
from scrubjay.assistant.calls.definitions import is_written, reached_from
from scrubjay.assistant.calls.search import CallSearch, Version
from scrubjay.assistant.calls.specification import RightVersion, Specification
from scrubjay.assistant.edits.borrowing import Borrower, Lender
from scrubjay.assistant.edits.edit import Edit
from scrubjay.assistant.edits.flaws import flaw_added
from scrubjay.assistant.edits.minimising import hunks_between, minimised
from scrubjay.assistant.edits.parsed import Parsed, is_docstring
from scrubjay.assistant.edits.scope import parameters, scopes
from scrubjay.source.outline import functions_in
from scrubjay.source.parsing import parse_module, parse_quietly
from scrubjay.source.statements import lines_of

_PASTED = 0.75
"""A fix that brings in this share of the right version is that version, and no longer theirs."""
_WORD = re.compile(r"\w+|[^\w\s]")


@dataclass(frozen=True)
class Imitation:
    version: Version | None
    """None if no fix keeps the program's own approach."""
    tried: int
    supplied: Sequence[str] = ()
    """Functions that had to come mostly from the right version."""


class Imitator:
    def __init__(
        self,
        caller: Caller,
        right: RightVersion,
        specifications: Sequence[Specification],
        clock: Callable[[], float] = time.monotonic,
    ) -> None:
        self.tried = 0
        self._caller = caller
        self._right = right
        self._clock = clock
        order = [n for s in specifications for n in reached_from(s.function, right.functions)]
        self._needed = list(dict.fromkeys(order))
        self._specifications = sorted(specifications, key=lambda s: order.index(s.function))
        caller.observe(right.text, [e for s in specifications for e in s.examples[::8]])
        tree = parse_module(right.text)
        self._lenders = {n: Lender(right.text, tree, n, caller.types) for n in self._needed}

    def repair(
        self, text: str, deadline: float, accepts: Callable[[str], bool] = lambda _: True
    ) -> Imitation:
        """One function at a time, each after those that it uses. `text` only defines things."""
        if parse_quietly(text) is None:
            return Imitation(None, self.tried)
        version, supplied = self._with_their_names(Version(text)), []
        settled: list[str] = []
        for specification in self._specifications:
            name = specification.function
            if not self._agrees(version.text, specification):
                left = sum(not self._agrees(version.text, s) for s in self._specifications)
                until = self._clock() + (deadline - self._clock()) / max(1, left - 0.5)
                better = self._searched(version, specification, settled, until, accepts)
                better = better or self._merged(version, specification)
                if better is None:
                    return Imitation(None, self.tried)
                if self._is_pasted(version.text, better.text, [name]):
                    supplied.append(name)
                version = better
            settled += reached_from(name, functions_in(version.text))
        if self._is_pasted(text, version.text, self._needed) or not accepts(version.text):
            return Imitation(None, self.tried)
        return Imitation(version, self.tried, supplied)

    def _agrees(self, text: str, specification: Specification) -> bool:
        examples = [e._replace(steps=e.steps + 500) for e in specification.examples]
        return not self._caller.score([text], examples, 1, [0.0])[0].loss

    def _with_their_names(self, version: Version) -> Version:
        """A function under a name that is nearly the right one gets the right one."""
        for name in (specification.function for specification in self._specifications):
            own = functions_in(version.text)
            count = len(parameters(self._right.functions[name]))
            spare = [n for n in own if n not in self._right.functions]
            spare = [n for n in spare if len(parameters(own[n])) == count]
            cutoff = 0.0 if len(own) == len(self._specifications) == 1 else 0.7
            for old in difflib.get_close_matches(name, spare, 1, cutoff) if name not in own else ():
                text = re.sub(rf"(?<![\w.]){old}(?=\s*\()", name, version.text)
                version = _changed(version, text, own[old].lineno, "a function had the wrong name")
        return version

    def _searched(
        self,
        version: Version,
        specification: Specification,
        settled: Sequence[str],
        until: float,
        accepts: Callable[[str], bool],
    ) -> Version | None:
        name = specification.function
        own = functions_in(version.text).get(name)
        if own is None or not is_written(own):
            return None

        def is_theirs(text: str) -> bool:
            return not self._is_pasted(version.text, text, [name]) and accepts(text)

        search = CallSearch(
            self._caller,
            version.text,
            specification.examples,
            lenders=list(self._lenders.values()),
            settled=settled,
            accepts=is_theirs,
        )
        found = search.run(lambda: self._clock() > until)
        self.tried += search.tried
        if not found:
            return None
        text = self._least(version.text, found[0].text, specification)
        return Version(text, version.edits + found[0].edits, version.cost + found[0].cost)

    def _merged(self, version: Version, specification: Specification) -> Version | None:
        """From the other end: take the right function, and put back what can stay of theirs."""
        name = specification.function
        needed = reached_from(name, self._right.functions)
        earlier = self._specifications[: self._specifications.index(specification) + 1]
        # Their helper of the same name may do another job, or be where the mistake is.
        for overwritten in ([name], needed):
            text = version.text
            for function in needed:
                text = self._with_function(text, function, overwrite=function in overwritten)
            text = self._with_imports(text)
            if all(self._agrees(text, other) for other in reversed(earlier)):
                break
        else:
            return None
        own = functions_in(version.text).get(name)
        written = own is not None and is_written(own)
        why = "several steps were wrong" if written else "a function was not written"
        text = self._least(version.text, text, specification)
        return _changed(version, text, own.lineno if own else version.text.count("\n"), why)

    def _with_function(self, text: str, name: str, overwrite: bool) -> str:
        tree, right = parse_module(text), self._right.functions[name]
        own = [n for n in tree.body if isinstance(n, ast.FunctionDef) and n.name == name][-1:]
        if not own:
            lines = self._right.text.split("\n")[lines_of(right).start - 1 : right.end_lineno]
            first = next((node for node in tree.body if isinstance(node, ast.FunctionDef)), None)
            at = Parsed(text, tree).line_start(lines_of(first).start) if first else 0
            return text[:at] + "\n".join(lines) + "\n\n" + text[at:]
        if not overwrite:
            return text
        if len(parameters(own[0])) != len(parameters(right)):
            start, end = Parsed(text, tree).whole_lines(own[0])
            return f"{text[:start]}{ast.unparse(right)}\n{text[end:]}"
        scope = next(s for s in scopes(Parsed(text, tree), {}) if s.owner is own[0])
        return Borrower(scope, self._lenders[name]).rewritten()

    def _with_imports(self, text: str) -> str:
        body = parse_module(self._right.text).body
        imports = (ast.unparse(n) for n in body if isinstance(n, ast.Import | ast.ImportFrom))
        return "".join(f"{line}\n" for line in imports if line not in text.split("\n")) + text

    def _least(self, old: str, new: str, specification: Specification) -> str:
        before = parse_module(old)
        earlier = self._specifications[: self._specifications.index(specification) + 1]

        def works(texts: dict[str, str]) -> bool:
            self.tried += 1
            tree = parse_quietly(texts[""])
            if tree is None or flaw_added(before, tree):
                return False
            return all(self._agrees(texts[""], other) for other in reversed(earlier))

        return minimised({"": old}, hunks_between("", old, new), works).get("", new)

    def _is_pasted(self, old: str, new: str, names: Sequence[str]) -> bool:
        """Whether the change brings in most statements, and most words, of those functions."""
        functions = [self._right.functions[name] for name in names]
        theirs = Counter(outline for f in functions for outline in _outlines(f))
        before, after = (
            [outline for f in functions_in(text).values() for outline in _outlines(f)]
            for text in (old, new)
        )
        brought = ((Counter(after) - Counter(before)) & theirs).total() / max(1, theirs.total())
        lost = (Counter(before) - Counter(after)).total()
        old_words, new_words, words = (
            Counter(_WORD.findall(" ".join(outlines)))
            for outlines in (before, after, theirs.elements())
        )
        gained = ((new_words - old_words) & words).total() / max(1, words.total())
        # Any new line shares brackets and names with a short solution. Pairs of words tell more.
        pairs, new_pairs = (
            {pair for outline in outlines for pair in itertools.pairwise(outline.split())}
            for outlines in (theirs, after)
        )
        if len(pairs & new_pairs) < _PASTED * len(pairs):
            return False
        if _is_only_corrected(old, new, names, words.total()):
            return False
        if brought >= _PASTED and (gained > 0.5 or lost > 2):
            return True
        return gained >= _PASTED or (brought > 0.5 and lost > 2 and not theirs - Counter(after))


def _is_only_corrected(old: str, new: str, names: Sequence[str], size: int) -> bool:
    """A program that was near the right version ends up like it, with a word changed on each line.

    So count words: half of theirs stay, and few are added beside the right version's `size`.
    """
    before, after = (
        [
            word
            for name, function in functions_in(text).items()
            for statement in function.body
            if name in names and not is_docstring(statement)
            for word in _WORD.findall(ast.unparse(statement))
        ]
        for text in (old, new)
    )
    blocks = difflib.SequenceMatcher(None, before, after, autojunk=False).get_matching_blocks()
    kept = sum(block.size for block in blocks)
    return 2 * kept >= len(before) and len(after) - kept <= size / 3


def _changed(version: Version, text: str, line: int, why: str) -> Version:
    edit = Edit(5, line, 0, len(version.text), text, why)
    return replace(version, text=text, edits=(*version.edits, edit))


def _outlines(function: ast.FunctionDef) -> Iterator[str]:
    """The first line of each of its statements, without the names of its variables."""
    own = {n.id for n in ast.walk(function) if isinstance(n, ast.Name) and type(n.ctx) is ast.Store}
    own |= set(parameters(function))
    for node in ast.walk(function):
        if isinstance(node, ast.stmt) and node is not function and not is_docstring(node):
            words = _WORD.findall(ast.unparse(node).partition("\n")[0])
            yield " ".join("_" if word in own else word for word in words)
