"""Python as a beginner believes it to be: one changed rule for the walker at a time.

A rule only changes which operations are done, and on which objects. The model still works out
every result, so the outcome is a prediction like any other.
"""

import ast
import contextlib
from collections.abc import Callable, Mapping
from typing import Any, TypeAlias

from scrubjay.prediction.abstention import Abstention
from scrubjay.prediction.walker.frames import Frame, ReachedLine, Thrown, Walk
from scrubjay.prediction.walker.language.expressions import decide, evaluate_all
from scrubjay.prediction.walker.language.statements import (
    Break,
    choose_handler,
    protect,
    run_block,
)
from scrubjay.prediction.walker.objects import Function, Library, Method, Object
from scrubjay.prediction.walker.values.calls import call
from scrubjay.prediction.walker.values.operators import binary

Usual: TypeAlias = Callable[[Frame, Any], Walk[Object]]


class Rules:
    """For one walk. A subclass changes how one kind of node runs, or what it comes to."""

    def __init__(self) -> None:
        self.applied = False
        """Whether the walk has met anything that the belief is about."""
        self._parents: dict[ast.AST, ast.AST] = {}
        self._values: dict[tuple[Frame, ast.AST], Object] = {}

    def __call__(self, frame: Frame, node: ast.AST, usual: Usual) -> Walk[Object]:
        if frame.routine.outline.is_library:
            return (yield from usual(frame, node))
        if node not in self._parents:
            tree = frame.routine.outline.tree
            self._parents |= {
                c: each for each in ast.walk(tree) for c in ast.iter_child_nodes(each)
            }
        value = yield from self.run(frame, node, usual)
        self._values[frame, node] = value = yield from self.adjust(frame, node, value)
        return value

    def run(self, frame: Frame, node: ast.AST, usual: Usual) -> Walk[Object]:
        return usual(frame, node)

    def adjust(self, frame: Frame, node: ast.AST, value: Object) -> Walk[Object]:
        yield from ()
        return value

    def value_of(self, frame: Frame, node: ast.AST) -> Object:
        """Of a part of the line that has already been worked out."""
        return self._values.get((frame, node))

    def parent(self, node: ast.AST) -> ast.AST | None:
        return self._parents.get(node)


class _Copies(Rules):
    def is_handed_over(self, frame: Frame, node: ast.AST) -> bool:
        raise NotImplementedError

    def adjust(self, frame: Frame, node: ast.AST, value: Object) -> Walk[Object]:
        yield from ()
        exists = isinstance(node, ast.Name | ast.Attribute | ast.Subscript)
        if exists and type(value) in (list, dict, set) and self.is_handed_over(frame, node):
            self.applied = True
            return value.copy()
        return value


class _AssignmentCopies(_Copies):
    def is_handed_over(self, frame: Frame, node: ast.AST) -> bool:
        parent = self.parent(node)
        return isinstance(parent, ast.Assign) and node is parent.value


class _CallCopies(_Copies):
    def is_handed_over(self, frame: Frame, node: ast.AST) -> bool:
        parent = self.parent(node)
        return isinstance(parent, ast.Call) and bool(_function(self.value_of(frame, parent.func)))


class _RepetitionCopies(Rules):
    def adjust(self, frame: Frame, node: ast.AST, value: Object) -> Walk[Object]:
        yield from ()
        repeats = isinstance(node, ast.BinOp) and isinstance(node.op, ast.Mult)
        if repeats and type(value) is list and any(type(item) is list for item in value):
            self.applied = True
            return [item.copy() if type(item) is list else item for item in value]
        return value


def _function(callee: Object) -> Function | None:
    """The program's own."""
    function = callee.function if isinstance(callee, Method) else callee
    return (
        function
        if isinstance(function, Function) and not function.routine.outline.is_library
        else None
    )


class _RangeIncludesEnd(Rules):
    def run(self, frame: Frame, node: ast.AST, usual: Usual) -> Walk[Object]:
        match node:
            case ast.Call(func=ast.Name(id="range"), args=[_, *_], keywords=[]):
                callee, *bounds = yield from evaluate_all(frame, [node.func, *node.args])
                if callee == Library("range") and all(type(bound) is int for bound in bounds):
                    bounds = yield from self.believed(frame, bounds)
                return (yield from call(frame, callee, bounds))
        return (yield from usual(frame, node))

    def believed(self, frame: Frame, bounds: list[Object]) -> Walk[list[Object]]:
        self.applied = True
        end, downward = min(1, len(bounds) - 1), len(bounds) > 2 and bounds[2] < 0
        bounds[end] = yield from binary(frame, "-" if downward else "+", bounds[end], 1)
        return bounds


class _RangeFromOne(_RangeIncludesEnd):
    def believed(self, frame: Frame, bounds: list[Object]) -> Walk[list[Object]]:
        if len(bounds) > 1:
            return bounds
        self.applied = True
        return [1, (yield from binary(frame, "+", bounds[0], 1))]


class _IndexFromOne(Rules):
    def indexes_a_sequence(self, frame: Frame, node: ast.AST) -> bool:
        parent = self.parent(node)
        if not isinstance(parent, ast.Subscript) or node is not parent.slice:
            return False
        return isinstance(self.value_of(frame, parent.value), list | tuple | str)

    def adjust(self, frame: Frame, node: ast.AST, value: Object) -> Walk[Object]:
        if type(value) is not int or value < 0 or not self.indexes_a_sequence(frame, node):
            return value
        if value == 0:
            raise Abstention("Someone who counts from 1 would not know what index 0 means.")
        self.applied = True
        return (yield from binary(frame, "-", value, 1))


class _SliceIncludesEnd(_IndexFromOne):
    def adjust(self, frame: Frame, node: ast.AST, value: Object) -> Walk[Object]:
        ends = isinstance(value, slice) and type(value.stop) is int and value.step is None
        if not ends or not self.indexes_a_sequence(frame, node):
            return value
        self.applied = True
        return slice(value.start, (yield from binary(frame, "+", value.stop, 1)) or None)


class _SortReturnsList(Rules):
    def adjust(self, frame: Frame, node: ast.AST, value: Object) -> Walk[Object]:
        yield from ()
        match node:
            case ast.Call(func=ast.Attribute(value=owner, attr="sort" | "reverse" | "append")):
                is_used = not isinstance(self.parent(node), ast.Expr)
                if is_used and type(receiver := self.value_of(frame, owner)) is list:
                    self.applied = True
                    return receiver
        return value


class _SortedChangesList(Rules):
    def adjust(self, frame: Frame, node: ast.AST, value: Object) -> Walk[Object]:
        yield from ()
        match node:
            case ast.Call(func=ast.Name(id="sorted"), args=[ast.Name() as given]):
                if type(items := self.value_of(frame, given)) is type(value) is list:
                    self.applied, items[:] = True, value
        return value


class _DefaultAfresh(Rules):
    def adjust(self, frame: Frame, node: ast.AST, value: Object) -> Walk[Object]:
        yield from ()
        function = _function(value)
        if function and isinstance(definition := function.routine.node, ast.FunctionDef):
            defaults = list(function.defaults)
            for position, source in enumerate(definition.args.defaults[: len(defaults)]):
                if isinstance(source, ast.List | ast.Dict | ast.Set):
                    with contextlib.suppress(ValueError, TypeError):
                        defaults[position], self.applied = ast.literal_eval(source), True
            function.defaults = tuple(defaults)
        return value


class _StringMethodChanges(Rules):
    def adjust(self, frame: Frame, node: ast.AST, value: Object) -> Walk[Object]:
        yield from ()
        match node:
            case ast.Call(func=ast.Attribute(value=ast.Name() as owner, attr=name)):
                is_text = type(self.value_of(frame, owner)) is type(value) is str
                if is_text and name not in ("join", "format"):
                    self.applied = True
                    frame.store(owner.id, value)
        return value


class _ElifTestedAnyway(Rules):
    def run(self, frame: Frame, node: ast.AST, usual: Usual) -> Walk[Object]:
        if not isinstance(node, ast.If) or _next_branch(node) is None:
            return (yield from usual(frame, node))
        self.applied, taken, last = True, False, node
        branch: ast.If | None = node
        while branch:
            if (yield from decide(frame, branch.test, branch.lineno)):
                taken = True
                yield from run_block(frame, branch.body)
            last, branch = branch, _next_branch(branch)
        return (yield from run_block(frame, [] if taken else last.orelse))


def _next_branch(node: ast.If) -> ast.If | None:
    """An `elif` and an `if` alone under `else` differ only in their column."""
    match node.orelse:
        case [ast.If() as branch] if branch.col_offset == node.col_offset:
            return branch
    return None


class _WhileWatches(Rules):
    def adjust(self, frame: Frame, node: ast.AST, value: Object) -> Walk[Object]:
        yield from ()
        loop = self.parent(node)
        if not isinstance(loop, ast.While) or node not in loop.body[:-1]:
            return value
        if not isinstance(loop.test, ast.Compare) or _has_effects(loop.test):
            return value
        self.applied = True
        if not _without_steps(frame, decide(frame, loop.test, loop.lineno)):
            raise Break
        return value


def _has_effects(test: ast.expr) -> bool:
    calls = (node for node in ast.walk(test) if isinstance(node, ast.Call | ast.NamedExpr))
    return any(ast.unparse(getattr(node, "func", node)) != "len" for node in calls)


def _without_steps(frame: Frame, walk: Walk[bool]) -> bool:
    place = frame.line, frame.announced
    try:
        while isinstance(next(walk), ReachedLine):
            pass
    except StopIteration as finished:
        return bool(finished.value)
    except Thrown:
        return True
    finally:
        frame.line, frame.announced = place
    raise Abstention("The loop's condition runs code of its own.")


class _LocalIsGlobal(Rules):
    def adjust(self, frame: Frame, node: ast.AST, value: Object) -> Walk[Object]:
        yield from ()
        match node:
            case ast.Assign(targets=[ast.Name(id=name)]) | ast.AugAssign(target=ast.Name(id=name)):
                is_local = frame.routine.is_function and frame.holder(name) is frame.scope
                if is_local and name in frame.globals.names:
                    self.applied, frame.globals.names[name] = True, frame.load(name)
        return value


class _TryCarriesOn(Rules):
    def run(self, frame: Frame, node: ast.AST, usual: Usual) -> Walk[Object]:
        if not isinstance(node, ast.Try) or not node.handlers or len(node.body) < 2:
            return (yield from usual(frame, node))
        self.applied = True
        yield from frame.at(node.lineno)
        return (yield from protect(frame, node, self._each_statement(frame, node)))

    def _each_statement(self, frame: Frame, node: ast.Try) -> Walk[None]:
        failed = False
        for statement in node.body:
            try:
                yield from run_block(frame, [statement])
            except Thrown as thrown:
                failed = True
                yield from choose_handler(frame, node.handlers, thrown.exception)
        yield from run_block(frame, [] if failed else node.orelse)


class _DivisionIsWhole(Rules):
    def run(self, frame: Frame, node: ast.AST, usual: Usual) -> Walk[Object]:
        if not isinstance(node, ast.BinOp) or not isinstance(node.op, ast.Div):
            return (yield from usual(frame, node))
        left, right = yield from evaluate_all(frame, [node.left, node.right])
        whole = type(left) is type(right) is int
        self.applied |= whole
        return (yield from binary(frame, "//" if whole else "/", left, right))


RULES: Mapping[str, tuple[type[Rules], str]] = {
    "assignment-copies": (_AssignmentCopies, "="),
    "repetition-copies": (_RepetitionCopies, "*"),
    "range-includes-end": (_RangeIncludesEnd, "range"),
    "range-from-one": (_RangeFromOne, "range"),
    "index-from-one": (_IndexFromOne, "["),
    "slice-includes-end": (_SliceIncludesEnd, "["),
    "sort-returns-list": (_SortReturnsList, "."),
    "sorted-changes-list": (_SortedChangesList, "sorted"),
    "default-afresh": (_DefaultAfresh, "def "),
    "string-method-changes": (_StringMethodChanges, "."),
    "elif-tested-anyway": (_ElifTestedAnyway, "elif"),
    "while-watches": (_WhileWatches, "while"),
    "local-is-global": (_LocalIsGlobal, "def "),
    "try-carries-on": (_TryCarriesOn, "try"),
    "division-is-whole": (_DivisionIsWhole, "/"),
    "call-copies": (_CallCopies, "def "),
}
"""By misconception: its rules, and text without which a program cannot show it.
Where two give the same answer, the earlier is named."""
