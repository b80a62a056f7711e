"""Ranking the lines that may be at fault."""

import ast
import math
from collections import Counter
from collections.abc import Container, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import PurePath

from scrubjay.assistant.fixing.case import Case
from scrubjay.assistant.fixing.diagnosis.clues import Clues
from scrubjay.assistant.fixing.judging.outcome import NEVER_ENDS, CheckResults, Fault, FileLine
from scrubjay.assistant.fixing.workspace.project import Texts
from scrubjay.source.parsing import SYNTAX_ERRORS, parse_quietly
from scrubjay.source.statements import lines_of

_FLOOR = 0.15
_RARITY = 0.5
_SAME_FUNCTION = 0.55
_MOST_UNWATCHED_FILES = 30


@dataclass(frozen=True)
class Suspect:
    file: str
    line: int
    source: str
    score: float
    """1 for the likeliest line."""
    reasons: tuple[str, ...]


def rank_suspects(
    case: Case, outcome: CheckResults, clues: Clues, texts: Texts | None = None
) -> list[Suspect]:
    texts = texts or {}
    ran = {name for name, _ in outcome.lines} | {n for f in outcome.faults for n, _ in f.places}
    files = [name for name in sorted(ran) if case.editable_lines(name, texts)]
    watched = any(name in files for name, _ in outcome.lines)
    if not watched:  # The program ran in a process of its own, or could not be read.
        others = [name for name in case.project.sources if name not in files]
        files += sorted(others, key=lambda name: name != case.goal.name)[:_MOST_UNWATCHED_FILES]
    script = [] if case.launch.module else [PurePath(word).name for word in case.launch.words[:1]]
    sources = {name: case.project.text(name, texts) for name in files}
    editable = {name: case.editable_lines(name, texts) for name in files}
    for fault in outcome.faults[:1]:
        if fault.kind in SYNTAX_ERRORS and fault.places and fault.places[-1][0] in editable:
            return _unparsed_lines(fault, sources, editable)
    if case.passing_elsewhere:
        more = case.passing_elsewhere
        lines = {at: (bad, max(good, more.get(at, 0))) for at, (bad, good) in outcome.lines.items()}
        outcome = replace(outcome, lines=lines)
    return rank_lines(sources, editable, outcome, clues, script)


def _unparsed_lines(
    fault: Fault, texts: Mapping[str, str], editable: Mapping[str, Sequence[int]]
) -> list[Suspect]:
    """Nothing in a file with a syntax error has run."""
    name, blamed = fault.places[-1]
    lines = texts[name].split("\n")
    nearest = [line for line in editable[name] if line <= blamed][:-3:-1]
    reasons = (f"{fault.kind} here", "Python often notices a slip one line late")
    return [
        Suspect(name, line, lines[line - 1].strip(), 1 / (1 + rank), (reasons[rank],))
        for rank, line in enumerate(nearest)
    ]


def rank_lines(
    texts: Mapping[str, str],
    editable: Mapping[str, Iterable[int]],
    outcome: CheckResults,
    clues: Clues,
    script: Container[str],
) -> list[Suspect]:
    """`script` holds the name, without its folder, of the file that was run and not imported."""
    watched = any(name in editable for name, _ in outcome.lines)
    suspects = []
    for name, numbers in editable.items():
        text = texts[name]
        lines = text.split("\n")
        shape = _Shape(text)
        is_imported = PurePath(name).name not in script
        for line in numbers:
            counts = [outcome.lines.get((name, n)) for n in shape.statement_lines(line)]
            ran_by = max((c for c in counts if c), default=None if watched else (0, 0))
            on_import = is_imported and line not in shape.functions
            if ran_by and on_import and (name, line) not in clues.distances:
                ran_by = (0, 0)  # It ran before any check, and tells nothing about them.
            room = shape.room_for_error(line)
            score, reasons = _evidence((name, line), room, ran_by, outcome, clues)
            if score:
                suspects.append(Suspect(name, line, lines[line - 1].strip(), score, reasons))
    return _normalised(suspects)


def with_trials(suspects: Sequence[Suspect], helped: Mapping[FileLine, float]) -> list[Suspect]:
    """A line is likelier once an edit of it has cured some of the failing checks."""

    def updated(suspect: Suspect) -> Suspect:
        share = helped.get((suspect.file, suspect.line), 0)
        if share <= 0:
            return suspect
        reason = f"an edit here cures {share:.0%} of the failing checks"
        return replace(suspect, score=suspect.score + share, reasons=(reason, *suspect.reasons))

    return _normalised([updated(suspect) for suspect in suspects])


def spread_over_functions(suspects: Sequence[Suspect], texts: Mapping[str, str]) -> list[Suspect]:
    """For a reader, who sees a whole function on opening one of its lines.

    In a program of many functions, each further line of one function counts for less.
    """
    shapes = {name: _Shape(texts[name]) for name in {suspect.file for suspect in suspects}}
    homes = [(s.file, shapes[s.file].functions.get(s.line, 0)) for s in suspects]
    if len(set(homes)) < 6:
        return list(suspects)
    before: Counter[FileLine] = Counter()
    spread = []
    for suspect, home in zip(suspects, homes, strict=True):
        spread.append(
            replace(suspect, score=suspect.score * _SAME_FUNCTION ** min(3, before[home]))
        )
        before[home] += 1
    return _normalised(spread)


def _normalised(suspects: list[Suspect]) -> list[Suspect]:
    top = max((suspect.score for suspect in suspects), default=1.0)
    ranked = sorted(suspects, key=lambda suspect: -suspect.score)
    return [replace(suspect, score=suspect.score / top) for suspect in ranked]


def _evidence(
    place: FileLine,
    room: float,
    ran_by: tuple[int, int] | None,
    outcome: CheckResults,
    clues: Clues,
) -> tuple[float, tuple[str, ...]]:
    score, reasons = 0.0, []
    if ran_by is not None:
        failing, passing = ran_by
        score = _FLOOR
        if failing:  # Ochiai's coefficient, squared to spread it.
            score += failing**2 / (max(outcome.failed, failing) * (failing + passing))
            # Among lines that many tests run, that still leaves an order: by how many.
            score += _RARITY * min(1, failing / max(1, outcome.failed)) / math.log(passing + 3)
        if failing and (passing or len(outcome.checks) > 1):
            reasons.append(f"ran in {failing} failing and {passing} passing checks")
    if place in clues.distances:
        score += 0.4 + 0.1 / (1 + clues.distances[place])
        reasons.insert(0, "the bad value was computed from it")
    score *= room
    for fault in outcome.faults[:1]:
        if place in fault.places[-1:]:
            score += 3 if fault.kind != NEVER_ENDS else 0.5
            stuck = fault.kind == NEVER_ENDS
            reasons.insert(0, "was still running" if stuck else f"{fault.kind} here")
        elif place in fault.places:
            score += 0.2
            reasons.append("made the call that failed")
    if place in clues.mistakes:
        score += 6
        reasons.insert(0, clues.mistakes[place])
    return score, tuple(reasons) or ("ran before the failure" if outcome.lines else "may have run",)


class _Shape:
    """How a file's lines group into statements, and how much each has that could be wrong."""

    def __init__(self, text: str) -> None:
        self._statements: dict[int, range] = {}
        self._parts: Counter[int] = Counter()
        self._plain: set[int] = set()
        self.functions: dict[int, int] = {}
        """For each line inside a function, where that begins."""
        for node in ast.walk(parse_quietly(text) or ast.Module([], [])):
            if isinstance(node, ast.stmt):
                body = getattr(node, "body", None)
                stop = max(body[0].lineno, node.lineno + 1) if body else lines_of(node).stop
                span = range(node.lineno, stop)
                self._statements.update(dict.fromkeys(span, span))
                if isinstance(node, ast.Import | ast.ImportFrom | ast.FunctionDef | ast.ClassDef):
                    self._plain.update(span)
            if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda):
                inside = range(node.lineno, lines_of(node).stop)
                self.functions.update(dict.fromkeys(inside, node.lineno))
            if isinstance(node, ast.BinOp | ast.Compare | ast.BoolOp | ast.AugAssign):
                self._parts[node.lineno] += 2
            elif isinstance(node, ast.Call | ast.Subscript | ast.Constant | ast.UnaryOp):
                self._parts[node.lineno] += 1

    def statement_lines(self, line: int) -> range:
        return self._statements.get(line, range(line, line + 1))

    def room_for_error(self, line: int) -> float:
        room = 0.5 + math.log1p(self._parts[line])
        return 0.4 * room if line in self._plain else room
