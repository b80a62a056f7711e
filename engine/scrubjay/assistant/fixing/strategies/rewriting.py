"""Showing a model one function, and merging its rewrite so that comments and layout stay."""

import ast
import contextlib
import difflib
import io
import re
import textwrap
import tokenize
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from scrubjay.assistant.edits.scope import Function
from scrubjay.assistant.fixing.case import Case
from scrubjay.assistant.fixing.diagnosis.suspects import Suspect
from scrubjay.source.parsing import parse_quietly
from scrubjay.source.statements import lines_of

MOST_LINES = 60
_LAYOUT = (tokenize.NL, tokenize.COMMENT, tokenize.INDENT, tokenize.DEDENT, tokenize.ENDMARKER)


@dataclass(frozen=True)
class _Logical:
    """A statement, or the head of one, on however many lines."""

    depth: int
    words: tuple[str, ...]
    lines: range
    comment: str

    @property
    def key(self) -> tuple[int, tuple[str, ...]]:
        return self.depth, self.words


def _logical_lines(code: str) -> list[_Logical]:
    """Without docstrings. Raises `SyntaxError` or `tokenize.TokenError`."""
    found, depth, comment = [], 0, ""
    tokens: list[tokenize.TokenInfo] = []
    for token in tokenize.generate_tokens(io.StringIO(code).readline):
        depth += (token.type == tokenize.INDENT) - (token.type == tokenize.DEDENT)
        if token.type == tokenize.COMMENT and tokens:
            comment = token.line[len(token.line[: token.start[1]].rstrip()) :].rstrip("\n")
        if token.type == tokenize.NEWLINE:
            if tokens and any(part.type != tokenize.STRING for part in tokens):
                lines = range(tokens[0].start[0] - 1, token.start[0])
                found.append(_Logical(depth, tuple(map(_spelling, tokens)), lines, comment))
            tokens, comment = [], ""
        elif token.type not in _LAYOUT:
            tokens.append(token)
    return found


def _spelling(token: tokenize.TokenInfo) -> str:
    return token.string.replace('"', "'") if token.type == tokenize.STRING else token.string


@dataclass(frozen=True)
class Focus:
    """The part of a file that a model is asked to rewrite."""

    file: str
    lines: range
    name: str
    """The function's, or empty for a stretch of the module."""
    purpose: str
    code: str
    """Not indented, and without comments or docstrings: they cost time and come back mangled."""

    def merged(self, text: str, rewrite: str) -> str | None:
        """The whole file with the rewrite in place. None if the rewrite is not usable Python."""
        code = self._own_part(rewrite)
        lines = text.split("\n")
        old = lines[self.lines.start - 1 : self.lines.stop - 1]
        if code is None:
            return None
        try:
            new = _merge(old, code.split("\n"))
        except (SyntaxError, tokenize.TokenError):
            new = code.split("\n")  # The old code could not be read, which is the bug.
        return "\n".join([*lines[: self.lines.start - 1], *new, *lines[self.lines.stop - 1 :]])

    def _own_part(self, rewrite: str) -> str | None:
        """Models add calls and tests of their own after a function."""
        code = textwrap.dedent(rewrite).strip("\n")
        tree = parse_quietly(code)
        if tree is None or not tree.body:
            return None
        if not self.name:
            return code
        own = [n for n in tree.body if isinstance(n, Function) and n.name == self.name]
        return "\n".join(code.split("\n")[own[0].lineno - 1 : own[0].end_lineno]) if own else None


def _indent(line: str) -> str:
    return line[: len(line) - len(line.lstrip())]


def _merge(old: Sequence[str], new: Sequence[str]) -> list[str]:
    before, after = (_logical_lines("\n".join(lines) + "\n") for lines in (old, new))
    if not before:
        return list(new)
    base, margin = before[0].depth, _indent(old[before[0].lines.start])
    deeper = (_indent(old[p.lines.start]) for p in before if p.depth == base + 1)
    unit = next(deeper, margin + "    ").removeprefix(margin)
    keys = [(part.depth - base, part.words) for part in before]
    matcher = difflib.SequenceMatcher(None, keys, [part.key for part in after], autojunk=False)
    result: list[str] = []
    copied = 0
    for tag, i, i_stop, j, j_stop in matcher.get_opcodes():
        if tag == "equal":
            result += old[copied : before[i_stop - 1].lines.stop]
            copied = before[i_stop - 1].lines.stop
            continue
        comments = [part.comment for part in before[i:i_stop]]
        if tag == "insert" and i == 1 < len(before):  # After the docstring, not above it.
            result += old[copied : before[i].lines.start]
            copied = before[i].lines.start
        for part in before[i:i_stop]:
            result += old[copied : part.lines.start]
            copied = part.lines.stop
        for number, part in enumerate(after[j:j_stop]):
            own = _indent(new[part.lines.start])
            lines = [margin + unit * part.depth + new[n].removeprefix(own) for n in part.lines]
            lines[-1] = lines[-1].removesuffix(part.comment) + "".join(
                comments[number : number + 1]
            )
            result += lines
    return [*result, *old[copied:]]


def code_in(reply: str) -> str:
    match = re.search(r"```[a-z]*\n(.*?)(?:```|\Z)", reply, re.DOTALL)
    return match[1] if match else reply


def foci(case: Case, suspects: Sequence[Suspect]) -> list[Focus]:
    """The functions that hold the suspects, likeliest first."""
    found: dict[tuple[str, range], Focus] = {}
    for suspect in suspects[:30]:
        focus = focus_at(case, suspect.file, suspect.line)
        if not focus.code.startswith(("import ", "from ", "class ")) or "\n" in focus.code:
            found.setdefault((focus.file, focus.lines), focus)
    return list(found.values())


def focus_at(case: Case, name: str, line: int) -> Focus:
    text = case.project.sources[name].text
    tree = parse_quietly(text) or ast.Module([], [])
    around = [n for n in ast.walk(tree) if isinstance(n, Function) and line in lines_of(n)]
    short = [node for node in around if len(lines_of(node)) <= MOST_LINES] or around[-1:]
    if short:
        lines = range(short[0].lineno, lines_of(short[0]).stop)
        function, purpose = short[0].name, ast.get_docstring(short[0]) or ""
    else:
        lines = _stretch(tree, line, case.protection(name).lines, text.count("\n") + 1)
        function, purpose = "", ast.get_docstring(tree) or ""
    own = text.split("\n")[lines.start - 1 : lines.stop - 1]
    with contextlib.suppress(SyntaxError, tokenize.TokenError):
        own = list(_bare(own))
    return Focus(name, lines, function, purpose, textwrap.dedent("\n".join(own)))


def _bare(lines: Sequence[str]) -> Iterator[str]:
    for part in _logical_lines("\n".join(lines) + "\n"):
        yield from (lines[number].removesuffix(part.comment) for number in part.lines)


def _stretch(tree: ast.Module, line: int, protected: set[int], count: int) -> range:
    """The statements of the module around a line, up to the nearest definition or test."""
    start, stop = (1, count + 1) if tree.body else (max(1, line - 10), min(count, line + 10) + 1)
    for node in tree.body:
        span = lines_of(node)
        apart = isinstance(node, Function | ast.ClassDef) or span.start in protected
        if line not in span and (apart or abs(span.start - line) > MOST_LINES // 2):
            start = max(start, span.stop) if span.start < line else start
            stop = min(stop, span.start) if span.start > line else stop
    return range(start, stop)


def hunks_undone(old: str, new: str) -> Iterator[str]:
    """`new` with each one of its changes taken back, if it has several."""
    before, after = old.split("\n"), new.split("\n")
    opcodes = difflib.SequenceMatcher(None, before, after, autojunk=False).get_opcodes()
    changes = [opcode[1:] for opcode in opcodes if opcode[0] != "equal"]
    for i, i_stop, j, j_stop in changes if len(changes) > 1 else ():
        yield "\n".join([*after[:j], *before[i:i_stop], *after[j_stop:]])
