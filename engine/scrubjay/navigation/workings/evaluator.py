"""Goes through a statement in Python's order, and notes the value of each part."""

import ast
import builtins
import contextlib
import itertools
import operator
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

from scrubjay.errors import ScrubjayError
from scrubjay.navigation.workings import objects, pure
from scrubjay.navigation.workings.library_parts import as_a_watch
from scrubjay.navigation.workings.objects import UNRECORDED, ProgramMethod
from scrubjay.navigation.workings.replay import (
    CallRaised,
    LineReplay,
    StandIn,
    Unsettled,
    container_type,
)
from scrubjay.recording.state import State
from scrubjay.recording.values import Cut, Opaque, Ref

TEXT_LIMIT = 1000
_UNARY = {ast.USub: operator.neg, ast.UAdd: operator.pos, ast.Invert: operator.invert}
_FRAME_NAMES = {ast.ListComp: "<listcomp>", ast.SetComp: "<setcomp>", ast.DictComp: "<dictcomp>"}
_SEQUENCES = ("list", "tuple", "deque")


@dataclass
class Evaluated:
    node: ast.expr | ast.AugAssign
    value: Any
    """A recorded value, one that was worked out, or an `Unsettled`."""
    state: State
    text: str | None = None
    unknown: str = ""
    call: int | None = None
    raised: bool = False


class ReachedException(Exception):
    """The part that raised the line's exception has been reached."""


class Evaluator:
    def __init__(self, replay: LineReplay, root: ast.AST, raised: str, typed: list[str]) -> None:
        """`raised` names the exception that the line ended in; `typed` is the input it read."""
        self.results: list[Evaluated] = []
        self.reached = 0
        """How many of the results certainly ran, even if the line raised."""
        self._replay = replay
        self._raised = raised
        self._typed = typed
        self._calls_to_come = [node for node in ast.walk(root) if isinstance(node, ast.Call)]
        self._quiet = False

    def value(self, node: ast.expr) -> Any:
        handler = getattr(self, f"_{type(node).__name__.lower()}", self._unsupported)
        return handler(node) if self._quiet else self.noted(node, lambda: handler(node))

    def noted(self, node: ast.expr | ast.AugAssign, work: Callable[[], Any]) -> Any:
        replay = self._replay
        try:
            value = self._worked_out(node, work)
            replay.note(value)
        except ReachedException:
            raise
        except (Unsettled, ScrubjayError, RecursionError) as problem:
            reason = "it is too much to work out again"
            value = problem if isinstance(problem, Unsettled) else Unsettled(reason)
            replay.lose_track()
        except Exception as error:  # Whatever Python itself objects to.
            if self._is_the_failure(error):
                self.results.append(Evaluated(node, None, replay.state, raised=True))
                self.results[-1].call = replay.last_call if isinstance(error, CallRaised) else None
                raise ReachedException from None
            value = Unsettled("the recording does not show how it was worked out")
            replay.lose_track()
        result = Evaluated(node, value, replay.state)
        if isinstance(node, ast.Call | ast.Attribute | ast.Await):
            result.call = replay.last_call
        replay.last_call = None
        try:
            result.text = replay.text(value, TEXT_LIMIT)
        except (Unsettled, ScrubjayError, ValueError, RecursionError) as problem:
            result.unknown = str(problem) if isinstance(problem, Unsettled) else "it is too large"
        self.results.append(result)
        self.reached = self.reached if replay.lost else len(self.results)
        return value

    def _worked_out(self, node: ast.AST, work: Callable[[], Any]) -> Any:
        try:
            return work()
        except Unsettled:
            if self._replay.uses_libraries and not self._replay.edited:
                known = {r.node: r.value for r in self.results if r.text is not None}
                with contextlib.suppress(Unsettled):
                    return as_a_watch(self._replay, node, known)  # type: ignore[arg-type]
            raise

    def _is_the_failure(self, error: Exception) -> bool:
        name = "UnboundLocalError" if self._raised == "UnboundLocalError" else "NameError"
        name = name if isinstance(error, NameError) else type(error).__name__
        return bool(self._raised) and (isinstance(error, CallRaised) or name == self._raised)

    def real(self, value: Any) -> Any:
        if isinstance(value, Unsettled):
            raise Unsettled("one of its parts is not known")
        return self._replay.real(value)

    def truth(self, value: Any) -> bool:
        length = self._length(value)
        return bool(self.real(value) if length is None else length)

    def _length(self, value: Any) -> int | None:
        """Without copying it. None where that cannot be done."""
        if isinstance(value, Cut):
            return None if value.type_name == "int" else value.length
        if self._is_plain_container(value):
            length = self._replay.read(value, lambda item: item.length)
            return length if isinstance(length, int) else None
        return None

    def _is_plain_container(self, value: Any) -> bool:
        if not isinstance(value, Ref) or self._replay.is_copied(value):
            return False
        item = self._replay.object(value)
        named_tuple = item.kind == "tuple" and bool(item.fields)
        return container_type(item) is not None or named_tuple

    def _unsupported(self, node: ast.expr) -> Any:
        if isinstance(node, ast.Yield | ast.YieldFrom) and node.value:
            self.value(node.value)
        raise Unsettled("what is sent back in is not recorded")

    def _constant(self, node: ast.Constant) -> Any:
        return node.value

    def _name(self, node: ast.Name) -> Any:
        try:
            value = self._replay.variable(node.id)
        except KeyError:
            if node.id.startswith("__"):
                return Unsettled("it was not recorded")
            if not hasattr(builtins, node.id) or node.id in self._replay.local_names:
                raise NameError(node.id) from None
            value = Opaque("builtin", repr(getattr(builtins, node.id)), f"builtins.{node.id}")
        return self._usable(value)

    def _usable(self, value: Any) -> Any:
        name = value.name if isinstance(value, Opaque) else ""
        return (name and pure.library_member(self._replay, name)) or value

    def _namedexpr(self, node: ast.NamedExpr) -> Any:
        value = self._replay.bound[node.target.id] = self.value(node.value)
        return value

    def _attribute(self, node: ast.Attribute) -> Any:
        owner = self.value(node.value)
        owner = owner.recorded if isinstance(owner, StandIn) else owner
        if isinstance(node.value, ast.Call) and ast.unparse(node.value.func) == "super":
            return ProgramMethod(node.attr)
        if isinstance(owner, Opaque):
            found = pure.library_member(self._replay, f"{owner.name}.{node.attr}")
            if found is None and not owner.name:
                raise Unsettled(UNRECORDED)
            return Unsettled(UNRECORDED) if found is None else found
        if isinstance(owner, Ref) and not container_type(self._replay.object(owner)):
            return self._usable(
                objects.field_of(self._replay, owner, self._replay.mangled(node.attr))
            )
        return pure.attribute_of(self._replay, self.real(owner), node.attr)

    def _subscript(self, node: ast.Subscript) -> Any:
        owner, key = self.value(node.value), self.value(node.slice)
        if self._is_plain_container(owner) and type(key) in (int, str):
            item = self._replay.object(owner)
            if item.kind in _SEQUENCES and isinstance(key, int):
                position = range(self._length(owner) or 0)[key]
                if position < len(item.items):
                    return self._replay.read(owner, lambda now: now.items[range(now.length)[key]])
            elif any(other == key for other, _ in item.entries):
                return self._replay.read(owner, lambda now: dict(now.entries)[key])
        owner = self.real(owner)
        self._replay.edited |= isinstance(owner, defaultdict)
        return owner[self.real(key)]

    def _slice(self, node: ast.Slice) -> slice:
        parts = [part and self.value(part) for part in (node.lower, node.upper, node.step)]
        return slice(*map(self.real, parts))

    def _starred(self, node: ast.Starred) -> Any:
        return list(pure.items_of(self._replay, self.real(self.value(node.value))))

    def _spread(self, nodes: list[ast.expr]) -> list[Any]:
        values: list[Any] = []
        for node in nodes:
            value = self.value(node)
            spreads = isinstance(node, ast.Starred) and isinstance(value, list)
            values += value if spreads else [value]
        return values

    def _list(self, node: ast.List | ast.Tuple | ast.Set) -> list[Any]:
        return list(map(self.real, self._spread(node.elts)))

    def _tuple(self, node: ast.Tuple) -> tuple[Any, ...]:
        return tuple(self._list(node))

    def _set(self, node: ast.Set) -> set[Any]:
        return set(self._list(node))

    def _dict(self, node: ast.Dict) -> dict[Any, Any]:
        pairs = zip(node.keys, node.values, strict=True)
        values = [(key, key and self.value(key), self.value(value)) for key, value in pairs]
        result: dict[Any, Any] = {}
        for written, key, value in values:
            result |= {self.real(key): self.real(value)} if written else self.real(value)
        return result

    def _binop(self, node: ast.BinOp) -> Any:
        left, right = self.value(node.left), self.value(node.right)
        return pure.binary(self._replay, node.op, self.real(left), self.real(right))

    def _unaryop(self, node: ast.UnaryOp) -> Any:
        operand = self.value(node.operand)
        if isinstance(node.op, ast.Not):
            return not self.truth(operand)
        return _UNARY[type(node.op)](self.real(operand))  # type: ignore[operator]

    def _boolop(self, node: ast.BoolOp) -> Any:
        for operand in node.values[:-1]:
            if self.truth(value := self.value(operand)) == isinstance(node.op, ast.Or):
                return value
        return self.value(node.values[-1])

    def _ifexp(self, node: ast.IfExp) -> Any:
        return self.value(node.body if self.truth(self.value(node.test)) else node.orelse)

    def _compare(self, node: ast.Compare) -> Any:
        left = self.value(node.left)
        for kind, operand in zip(node.ops, node.comparators, strict=True):
            right = self.value(operand)
            if isinstance(kind, ast.Is | ast.IsNot):
                holds = objects.is_same(self._replay, left, right) == isinstance(kind, ast.Is)
            else:
                holds = pure.binary(self._replay, kind, self.real(left), self.real(right))
            if operand is not node.comparators[-1] and not holds:
                break
            left = right
        return holds

    def _joinedstr(self, node: ast.JoinedStr) -> str:
        pieces = [self.value(part) for part in node.values]
        return "".join(map(self.real, pieces))

    def _formattedvalue(self, node: ast.FormattedValue) -> str:
        value = self.value(node.value)
        form = self.real(self.value(node.format_spec)) if node.format_spec else ""
        value = self.real(value)
        if node.conversion != -1:
            convert = {"r": repr, "s": str, "a": ascii}[chr(node.conversion)]
            value = pure.BuiltinCallable(self._replay, convert)(value)
        return str(pure.BuiltinCallable(self._replay, format)(value, form))

    def _lambda(self, node: ast.Lambda) -> Any:
        return objects.Lambda(self._replay)

    def _await(self, node: ast.Await) -> Any:
        awaited = self.value(node.value)
        if not isinstance(awaited, objects.Coroutine):
            raise Unsettled(UNRECORDED)
        end = self._replay.take(lambda call: call.site.code.first_line == awaited.line, 1)
        call, frame = self._replay.last_call, end.step.frame
        while end.step.detail == "yield":
            end = self._replay.take(lambda resumed: resumed.frame == frame)
        self._replay.last_call = call
        return end.value

    def _generatorexp(self, node: ast.GeneratorExp) -> Any:
        self.value(node.generators[0].iter)
        items = self._replay.yields(lambda call: call.function == "<genexpr>" and not call.detail)
        return pure.Lazy(self._replay, items, "<generator object>")

    def _listcomp(self, node: ast.ListComp | ast.SetComp | ast.DictComp) -> Any:
        replay, first = self._replay, self.value(node.generators[0].iter)
        name = _FRAME_NAMES[type(node)]
        if any(call.function == name for call, _ in replay.calls):  # It has a frame before 3.12.
            return replay.result(name, 1)
        outer, quiet, self._quiet = dict(replay.bound), self._quiet, True
        own = {n.id for c in node.generators for n in ast.walk(c.target) if isinstance(n, ast.Name)}
        pinned, replay.pinned = replay.pinned, replay.pinned | own
        try:
            turns = self._turns(node.generators, first)
            if isinstance(node, ast.DictComp):
                return dict(self._tuple(ast.Tuple([node.key, node.value])) for _ in turns)
            items = [self.real(self.value(node.elt)) for _ in turns]
            return set(items) if isinstance(node, ast.SetComp) else items
        finally:
            self._quiet, replay.pinned = quiet, pinned
            kept = {name: value for name, value in replay.bound.items() if name not in own}
            replay.bound = kept | {name: outer[name] for name in own & outer.keys()}

    _setcomp = _dictcomp = _listcomp

    def _turns(self, clauses: list[ast.comprehension], items: Any) -> Iterator[None]:
        for item in pure.items_of(self._replay, self.real(items)):
            self._replay.budget.spend(20)
            self.bind(clauses[0].target, item)
            if all(self.truth(self.value(test)) for test in clauses[0].ifs):
                rest = clauses[1:]
                yield from self._turns(rest, self.value(rest[0].iter)) if rest else [None]

    def bind(self, target: ast.expr, value: Any) -> None:
        if isinstance(target, ast.Name):
            self._replay.bound[target.id] = value
        elif isinstance(target, ast.Tuple | ast.List):
            items = pure.items_of(self._replay, self.real(value))
            parts = list(itertools.islice(items, len(target.elts) + 1))
            if any(isinstance(part, ast.Starred) for part in target.elts):
                raise Unsettled("it is too much to work out again")
            for part, item in zip(target.elts, parts, strict=True):
                self.bind(part, item)
        else:
            raise Unsettled("it changed at some point during the line")

    def _call(self, node: ast.Call) -> Any:
        function = self.value(node.func)
        arguments = self._spread(node.args)
        options = [(word.arg, self.value(word.value)) for word in node.keywords]
        written = ast.dump(node.func)
        expected = sum(ast.dump(call.func) == written for call in self._calls_to_come)
        self._calls_to_come = [call for call in self._calls_to_come if call is not node]
        function = function.recorded if isinstance(function, StandIn) else function
        if isinstance(function, Ref | ProgramMethod):
            return objects.call_of(self._replay, function, expected, self._raised)
        if isinstance(function, Opaque):
            return self._built_in(function.name.removeprefix("builtins."), arguments)
        if isinstance(function, Unsettled):
            raise Unsettled(UNRECORDED)
        if getattr(function, "function", None) is len and len(arguments) == 1:
            length = self._length(arguments[0])
            return function(self.real(arguments[0])) if length is None else length
        named: dict[str, Any] = {}
        for name, value in options:
            named |= {name: self.real(value)} if name else self.real(value)
        return function(*map(self.real, arguments), **named)

    def _built_in(self, name: str, arguments: list[Any]) -> Any:
        """Those that cannot simply be run again."""
        if name == "input" and self._typed:
            return self._typed.pop(0)
        if name == "super":
            return Unsettled("it is not recorded")
        if name == "print":
            if self._replay.calls:  # Perhaps of `__str__`.
                self._replay.lose_track()
            return None
        if name == "pow" and len(arguments) == 2:
            return pure.binary(self._replay, ast.Pow(), *map(self.real, arguments))
        if name == "isinstance" and len(arguments) == 2:
            return objects.is_instance(self._replay, *arguments)
        raise Unsettled(UNRECORDED)
