"""Telling a fix from an edit that only gets past the checks."""

import ast
import difflib
from collections import Counter
from collections.abc import Callable, Iterator

from scrubjay.assistant.edits.flaws import flaw_added
from scrubjay.assistant.edits.parsed import Parsed, is_docstring
from scrubjay.assistant.edits.scope import Function, parameters
from scrubjay.assistant.fixing.case import Candidate, Case
from scrubjay.assistant.fixing.judging.outcome import NEVER_ENDS, CheckResults, Fault
from scrubjay.source.line_map import line_map
from scrubjay.source.names import called_name, names_in
from scrubjay.source.outline import outline_of
from scrubjay.source.parsing import parse_literal, parse_quietly
from scrubjay.source.statements import lines_of

_EXITS = {"exit", "quit", "_exit", "abort", "kill", "skip", "xfail", "skipTest"}
_MEDDLING = {
    *("_getframe", "inspect", "settrace", "excepthook", "atexit", "builtins", "__builtins__"),
    *("modules", "environ", "pytest", "unittest", "doctest", "exec", "eval", "setattr", "globals"),
}
_ORDINARY = {"0", "1", "-1", "2", "0.0", "1.0", "''", "' '", "[]", "()", "None", "True", "False"}


def objection_to_text(case: Case, candidate: Candidate) -> str | None:
    """Why this is no fix, judging by what it says. None if nothing is wrong with it."""
    for name, text in candidate.texts.items():
        old_text = case.project.sources[name].text
        old, new = parse_quietly(old_text), parse_quietly(text)
        if new is None:
            return "it is not valid Python"
        if _edits_tests(case, name, old_text, text, old is not None):
            return "it edits the tests"
        if old is None:
            continue
        if candidate.agrees:
            continue
        for count, reason in _COUNTED:
            if sum(map(count, ast.walk(new))) > sum(map(count, ast.walk(old))):
                return reason
        if _alarms(new) < _alarms(old):
            return "it removes an error instead of its cause"
        if _ignores_arguments(old, new):
            return "a function no longer uses its arguments"
        if _special_cases(case, old, new):
            return "it treats the tests' own values as special cases"
        if not case.judges_results and not _keeps_inputs(old_text, text):
            return "it changes the program's data, or when it raises its own error"
        if flaw := flaw_added(old, new):
            return flaw
    return None


def _edits_tests(case: Case, name: str, old: str, new: str, parses: bool) -> bool:
    protected = case.protection(name).lines
    lines = old.split("\n")
    matcher = difflib.SequenceMatcher(None, lines, new.split("\n"), autojunk=False)
    for tag, start, stop, _, _ in matcher.get_opcodes():
        touched = [n + 1 for n in range(start, stop) if lines[n].strip()]
        if tag != "equal" and not protected.isdisjoint(touched):
            return True
        if tag == "insert" and parses and {start, start + 1} <= protected:
            return True
    return False


def _exits(node: ast.AST) -> bool:
    return called_name(node) in _EXITS or getattr(node, "id", "") in ("SystemExit", "SkipTest")


def _swallows(node: ast.AST) -> int:
    if isinstance(node, ast.ExceptHandler) and not isinstance(node.body[-1], ast.Raise):
        caught = names_in(node.type) if node.type else {"BaseException"}
        return len(caught) + 100 * bool(caught & {"Exception", "BaseException"})
    if isinstance(node, ast.Try):
        return any(isinstance(part, ast.Return) for s in node.finalbody for part in ast.walk(s))
    return called_name(node) == "suppress"


def _meddles(node: ast.AST) -> bool:
    if isinstance(node, Function) and node.name in ("__eq__", "__ne__"):
        return not any(isinstance(part, ast.Compare) for part in ast.walk(node))
    return any(getattr(node, part, None) in _MEDDLING for part in ("id", "attr", "name", "module"))


_COUNTED: list[tuple[Callable[[ast.AST], int], str]] = [
    (_exits, "it exits early"),
    (_swallows, "it swallows the error"),
    (_meddles, "it meddles with how the tests are run"),
]


def _alarms(tree: ast.Module) -> int:
    return sum(isinstance(node, ast.Raise | ast.Assert) for node in ast.walk(tree))


def _ignores_arguments(old: ast.Module, new: ast.Module) -> bool:
    def using(tree: ast.Module) -> dict[str, bool]:
        functions = (node for node in ast.walk(tree) if isinstance(node, Function))
        return {f.name: bool(names_in(f) & set(parameters(f))) for f in functions}

    after = using(new)
    return any(used and not after.get(name, True) for name, used in using(old).items())


def _literals(node: ast.AST) -> Iterator[str]:
    for part in ast.walk(node):
        if isinstance(part, ast.Constant | ast.List | ast.Tuple | ast.Dict | ast.UnaryOp):
            try:
                yield repr(ast.literal_eval(part))
            except (ValueError, TypeError):
                continue


def _tested_values(case: Case) -> tuple[set[str], set[str]]:
    """The arguments that the tests pass, and every value that they mention."""
    arguments: set[str] = set()
    for calls in case.before.calls.values():
        for call in filter(None, map(parse_quietly, calls)):
            items = getattr(getattr(call.body[0], "value", None), "elts", ())
            arguments |= {value for item in items for value in list(_literals(item))[:1]}
            arguments |= {str(len(item.elts)) for item in items if isinstance(item, ast.List)}
    mentioned = set(arguments)
    for name in set(case.loaded or case.protections) & case.project.sources.keys():
        protected = case.protection(name).lines
        for node in ast.walk(parse_quietly(case.project.sources[name].text) or ast.Pass()):
            if isinstance(node, ast.stmt) and protected.issuperset(lines_of(node)):
                mentioned.update(_literals(node))
                if is_docstring(node):
                    mentioned.update(_words(ast.unparse(node).replace("\\n", " ")))
    mentioned.update(_words(case.goal.output or ""))
    mentioned.update(map(repr, (case.goal.output or "").splitlines()))
    if case.goal.value:
        mentioned.add(repr(parse_literal(case.goal.value.literal)))
    return arguments, mentioned


def _words(text: str) -> list[str]:
    return text.translate(str.maketrans("()[],:", "      ")).split()


def _special_cases(case: Case, old: ast.Module, new: ast.Module) -> bool:
    arguments, mentioned = _tested_values(case)

    def count(tree: ast.Module) -> Counter[str]:
        found: Counter[str] = Counter()
        for node in ast.walk(tree):
            match node:
                case ast.Compare(ops=[ast.Eq() | ast.NotEq() | ast.In() | ast.NotIn() | ast.Is()]):
                    sides = [s for s in (node.left, *node.comparators) if not names_in(s)]
                    values = {value for side in sides for value in _literals(side)}
                    found["tests"] += bool(values & (arguments or mentioned) - _ORDINARY)
                    found["any test"] += bool(values)
                case ast.Dict() | ast.MatchValue():
                    found["tables"] += bool(set(_literals(node)) & arguments - _ORDINARY)
                case ast.Return(value=ast.expr() as value) | ast.Assign(value=value):
                    whole = [] if names_in(value) else list(_literals(value))[:1]
                    found["answers"] += bool(set(whole) & mentioned - _ORDINARY)
                    found["any answer"] += bool(whole)
                case ast.Call(func=ast.Name(id="print")):
                    found["computed prints"] -= bool(names_in(node) - {"print"})
        return found

    before, after = count(old), count(new)
    more = {kind for kind in {*before, *after} if after[kind] > before[kind]}
    prints = "computed prints" in more and sum(map(_prints, ast.walk(new))) >= sum(
        map(_prints, ast.walk(old))
    )
    # Correcting a constant that was already there adds no case.
    added = {"tests", "any test"} <= more or {"answers", "any answer"} <= more
    return added or "tables" in more or prints


def _prints(node: ast.AST) -> bool:
    return called_name(node) == "print"


def inputs_and_alarms(text: str) -> list[tuple[int, int]]:
    """Spans that may not change when a crash is all there is to go by: the data that the program
    is run on, and the conditions under which it raises errors of its own."""
    tree = parse_quietly(text)
    if tree is None:
        return []
    parsed = Parsed(text, tree)
    own = {node.name for node in ast.walk(tree) if isinstance(node, Function | ast.ClassDef)}
    own |= {node.asname or node.name for node in ast.walk(tree) if isinstance(node, ast.alias)}
    spans: list[ast.expr] = []
    for node in ast.walk(tree):
        functions = [a.name for a in parsed.ancestors(node) if isinstance(a, Function)]
        if isinstance(node, ast.If) and _gives_up(node.body[-1]):
            spans.append(node.test)
        elif functions not in ([], ["main"]):
            continue
        elif isinstance(node, ast.Call) and (called_name(node) in own or _is_method(node)):
            spans += [argument for argument in node.args if not names_in(argument)]
        elif isinstance(node, ast.Assign) and not names_in(node.value):
            spans.append(node.value)
    return [(parsed.start(node), parsed.end(node)) for node in spans]


def _gives_up(statement: ast.stmt) -> bool:
    return isinstance(statement, ast.Raise) or _exits(getattr(statement, "value", statement))


def _is_method(call: ast.Call) -> bool:
    return isinstance(call.func, ast.Attribute) and not hasattr(str, call.func.attr)


def _keeps_inputs(old: str, new: str) -> bool:
    before, after = (Counter(t[a:b] for a, b in inputs_and_alarms(t)) for t in (old, new))
    return not before - after


def objection_to_run(case: Case, candidate: Candidate, after: CheckResults) -> str | None:
    """Why this is no fix, judging by a watched run of it."""
    if not after.lines:
        return None
    lost = lost_lines(case, candidate, after)
    if any(line in case.protection(name).checks for name, line in lost):
        return "it passes by not running some of the checks"
    if case.judges_results or not case.before.faults:
        return None
    fault = case.before.faults[0]
    if fault.kind == NEVER_ENDS and fault.places and not _may_loop_for_ever(case, fault):
        return "the program may only be slow, and this makes it do less"
    adds_only = all(
        set(case.project.sources[name].text.split("\n")) <= set(text.split("\n"))
        for name, text in candidate.texts.items()
    )
    if candidate.source != "search" and adds_only:
        lost = [place for place in lost if place in fault.places[:-1]]
    else:
        lost = [place for place in lost if not case.source_line(*place).startswith("raise")]
    if lost:
        return "it avoids the failure by skipping the code that failed"
    if fault.kind != NEVER_ENDS and case.before.output.strip() and not after.output.strip():
        return "it silences the program"
    return None


def _may_loop_for_ever(case: Case, fault: Fault) -> bool:
    """A loop over a range ends, given time."""
    return any(
        isinstance(loop, ast.While) or called_name(loop.iter) != "range"
        for name, line in fault.places
        if name in case.project.sources
        for loop in outline_of(case.project.sources[name].text).loops_around(line)
    )


def lost_lines(case: Case, candidate: Candidate, after: CheckResults) -> list[tuple[str, int]]:
    """Lines that ran before, and are still there, but no longer run."""
    moved = {
        name: line_map(case.project.sources[name].text, text)
        for name, text in candidate.texts.items()
    }
    places = [
        (name, line, moved[name].get(line) if name in moved else line)
        for name, line in case.before.lines
        if name in case.project.sources
    ]
    return [(name, line) for name, line, now in places if now and (name, now) not in after.lines]
