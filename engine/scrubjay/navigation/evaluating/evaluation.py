"""Works out an expression from one recorded state. Nothing of the program's is run."""

import ast
import builtins
import itertools
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from decimal import Decimal
from numbers import Number
from typing import Any

from scrubjay.navigation.evaluating import members
from scrubjay.navigation.evaluating.allowed import FUNCTIONS, TYPES
from scrubjay.navigation.evaluating.array_operands import Partial
from scrubjay.navigation.evaluating.bounds import UNARY, CannotTell, ExpressionError, check_format
from scrubjay.navigation.evaluating.operands import Held
from scrubjay.navigation.evaluating.recorded_data import CONTAINERS, RecordedData
from scrubjay.navigation.scanning import per_recording
from scrubjay.recording.recording import Recording
from scrubjay.recording.stand_ins import Member
from scrubjay.recording.state import Frame, State
from scrubjay.recording.values import Cut, LibraryValue, Opaque, Ref

_Comprehension = ast.ListComp | ast.SetComp | ast.GeneratorExp | ast.DictComp
_UNANSWERED = object()
_CONVERSIONS: dict[str, Callable[[Any], str]] = {"r": repr, "s": str, "a": ascii}


class NoValue(ExpressionError):
    """A name is not bound at this step."""


@per_recording
def _sets_decimal_context(recording: Recording) -> bool:
    pattern = re.compile(r"\b(get|set|local)context\(")
    return any(map(pattern.search, recording.sources.values()))


class Evaluation:
    """Names, fields and items stay recorded values until something computes with them,
    so `len(big)` and `big[3].left is node` cost no more than they do in Python."""

    def __init__(self, state: State, frame: Frame) -> None:
        self.data = RecordedData(state)
        self._frame = frame
        self._bound: Mapping[str, Any] = {}

    def value(self, node: ast.expr) -> Any:
        self.data.budget.spend(1)
        result = HANDLERS[type(node)](self, node)
        return _recorded(result)

    def plain(self, node: ast.expr) -> Any:
        return self.data.plain(self.value(node))

    def truth(self, value: Any) -> bool:
        if isinstance(value, Ref) and (item := self.data.state.object(value)).kind in CONTAINERS:
            self.data.refuse_own(item, "__bool__", "__len__")
            return self.data.object(value).length > 0
        return isinstance(value, Cut) or bool(self.data.plain(value))

    def printed(self, value: Any, convert: Callable[[Any], str] = str) -> str:
        """What `str`, `repr` or `ascii` gives."""
        if isinstance(value, Opaque) and not isinstance(value, LibraryValue):
            # Text that the recorder made up, or that was redacted, is not what Python gave.
            is_true = not value.text.startswith("<") and "REDACTED" not in value.text
            if (convert is repr and is_true) or value.type_name == "type":
                return value.text
        elif isinstance(value, LibraryValue) and isinstance(member := value.python, Member):
            if member.families == ("Enum",) and not member.overrides and convert is not ascii:
                return f"{member.class_name}.{member.name}" if convert is str else value.text
        elif isinstance(value, Ref) and (item := self.data.object(value)).kind == "exception":
            self.data.refuse_own(item, "__repr__", "__str__")
            names = (name.removeprefix("builtins.") for name in item.traits.ancestry)
            base = getattr(builtins, next((name for name in names if name in TYPES), "object"))
            if base.__str__ in (BaseException.__str__, KeyError.__str__) and convert is str:
                return str(base(*map(self.data.plain, self.data.whole(value).items)))
        plain = self.data.plain(value)
        if isinstance(plain, Partial):
            plain.refuse()
        self.data.budget.weigh(plain)
        return convert(plain)

    def _namespace(self, name: str) -> Mapping[str, Any] | None:
        if name in self._bound:
            return self._bound
        if name in self._frame.variables:
            return self._frame.variables
        if name not in self._frame.code.variables and name in self._frame.globals:
            return self._frame.globals
        return None

    def _name(self, node: ast.Name) -> Any:
        namespace = self._namespace(node.id)
        if namespace is not None:
            return namespace[node.id]
        if node.id in TYPES and node.id not in self._frame.code.variables:
            return members.built_in_class(node.id)
        raise NoValue(f"{node.id} has no value at this step.")

    def _attribute(self, node: ast.Attribute) -> Any:
        owner = self.value(node.value)
        return members.attribute(self.data, owner, node.attr, ast.unparse(node.value))

    def _subscript(self, node: ast.Subscript) -> Any:
        return members.item_of(self.data, self.value(node.value), self.value(node.slice))

    def _slice(self, node: ast.Slice) -> slice:
        return slice(*(part and self.plain(part) for part in (node.lower, node.upper, node.step)))

    def _display(self, node: ast.List | ast.Tuple | ast.Set) -> Any:
        items = [self.plain(item) for item in node.elts]
        self.data.budget.weigh(items)
        return CONTAINERS[type(node).__name__.lower()](items)

    def _dict(self, node: ast.Dict) -> dict[Any, Any]:
        pairs = zip(node.keys, node.values, strict=True)
        entries = [(self.plain(key), self.plain(value)) for key, value in pairs if key]
        self.data.budget.weigh(entries)
        return dict(entries)

    def _binary(self, node: ast.BinOp) -> object:
        left, right = self.plain(node.left), self.plain(node.right)
        return self._rounded(self.data.budget.binary(node.op, left, right))

    def _rounded(self, result: object) -> object:
        """Decimal arithmetic rounds by a context that is not recorded."""
        if isinstance(result, Decimal) and _sets_decimal_context(self.data.state.recording):
            raise CannotTell("The program sets its own decimal context, which was not recorded.")
        return result

    def _unary(self, node: ast.UnaryOp) -> object:
        if isinstance(node.op, ast.Not):
            return not self.truth(self.value(node.operand))
        return UNARY[type(node.op)](self.plain(node.operand))

    def _boolean(self, node: ast.BoolOp) -> Any:
        for operand in node.values[:-1]:
            if self.truth(value := self.value(operand)) == isinstance(node.op, ast.Or):
                return value
        return self.value(node.values[-1])

    def _choice(self, node: ast.IfExp) -> Any:
        return self.value(node.body if self.truth(self.value(node.test)) else node.orelse)

    def _compare(self, node: ast.Compare) -> Any:
        left, result = self.value(node.left), True
        for kind, operand in zip(node.ops, node.comparators, strict=True):
            if not self.truth(result):
                break
            right = self.value(operand)
            if isinstance(kind, ast.Is | ast.IsNot):
                result = _is_same(left, right) == isinstance(kind, ast.Is)
            elif isinstance(kind, ast.In | ast.NotIn) and self._holds_itself(right, left):
                result = isinstance(kind, ast.In)
            else:
                result = self.data.budget.binary(kind, *map(self.data.plain, (left, right)))
            left = right
        return result

    def _holds_itself(self, container: Any, member: Any) -> bool:
        """It is there to see, though the container may be cut or its members compare by code."""
        if not isinstance(container, Ref) or not isinstance(member, Ref | int | str):
            return False
        item = self.data.object(container)
        if item.kind not in CONTAINERS or "__contains__" in self.data.own_members(item):
            return False
        self.data.budget.spend(min(item.length, len(item.items) + len(item.entries)) // 4)
        return member in item.items or any(key == member for key, _ in item.entries)

    def _call(self, node: ast.Call) -> object:
        callee, budget = node.func, self.data.budget
        function = None
        if isinstance(callee, ast.Name) and self._namespace(callee.id) is None:
            inspected = _UNANSWERED if node.keywords else self._inspect(callee.id, node.args)
            if inspected is not _UNANSWERED:
                return inspected
            function = FUNCTIONS.get(callee.id)
        elif isinstance(callee, ast.Name):
            function = members.library_function(self.data, self.value(callee))
        elif isinstance(callee, ast.Attribute):
            owner = self.value(callee.value)
            if not (isinstance(owner, Opaque) and owner.name):
                return self._method(owner, callee.attr, node)
            dotted = Opaque("", "", f"{owner.name}.{callee.attr}")
            function = members.library_function(self.data, dotted)
        if function is None:
            raise CannotTell(
                f"{ast.unparse(callee)}() cannot be called here: only recorded values can be read."
            )
        result = budget.call(function, *self._arguments(node))
        return self._rounded(result) if function in (sum, round, divmod) else result

    def _method(self, owner: Any, name: str, node: ast.Call) -> object:
        if isinstance(owner, Ref):
            self.data.refuse_own(self.data.object(owner), name)
        plain = self.data.plain(owner)
        if plain is None:
            raise ExpressionError(f"None has no method {name}.")
        if isinstance(plain, Partial) and (
            name not in plain.usable or node.args[name == "head" :] or node.keywords
        ):
            plain.refuse()
        if not members.is_usable(plain, name):
            raise CannotTell(f"{name}() cannot be used here: it could run code or change data.")
        result = self.data.budget.method(plain, name, *self._arguments(node))
        return self._rounded(result) if isinstance(plain, Decimal) else result

    def _arguments(self, node: ast.Call) -> tuple[list[Any], dict[str, Any]]:
        options = {word.arg or "": self.plain(word.value) for word in node.keywords}
        if any(isinstance(option, Held) and name == "key" for name, option in options.items()):
            raise CannotTell("A key function cannot be called here.")
        return [self.plain(argument) for argument in node.args], options

    def _inspect(self, function: str, arguments: list[ast.expr]) -> object:
        """The built-ins that need no copy of their argument."""
        match function, arguments:
            case "len", [argument]:
                return self._length(self.value(argument))
            case "bool", [argument]:
                return self.truth(self.value(argument))
            case "str" | "repr" | "ascii", [argument]:
                return self.printed(self.value(argument), _CONVERSIONS[function[0]])
            case "type", [argument]:
                return members.class_of(self.data, self.value(argument))
            case "isinstance", [argument, classes]:
                value = self.value(argument)
                nodes = classes.elts if isinstance(classes, ast.Tuple) else [classes]
                return any(members.is_instance(self.data, value, self._class(n)) for n in nodes)
            case "any" | "all", [ast.GeneratorExp() as items]:
                return self._quantified(items, stops_at=function == "any")
        return _UNANSWERED

    def _class(self, node: ast.expr) -> Any:
        """A library's module is not recorded, but the name of a class in it is enough."""
        if isinstance(node, ast.Attribute):
            owner = self._class(node.value)
            if isinstance(owner, Opaque) and owner.name:
                return Opaque("type", "", f"{owner.name}.{node.attr}")
        return self.value(node)

    def _length(self, value: Any) -> int:
        if isinstance(value, Ref):
            self.data.refuse_own(item := self.data.object(value), "__len__")
            if item.kind in CONTAINERS:
                return item.length
            if item.grid is not None and item.grid.shape and item.grid.kind != "memoryview":
                return item.grid.shape[0]
        if isinstance(value, Cut) and value.type_name != "int":
            return value.length
        return len(self.data.plain(value))

    def _quantified(self, node: ast.GeneratorExp, stops_at: bool) -> bool:
        """Like Python, it looks no further than the item that settles it."""
        outer = self._bound
        try:
            truths = (self.truth(self.value(node.elt)) for _ in self._bindings(node.generators))
            return any(truths) if stops_at else all(truths)
        finally:
            self._bound = outer

    def _comprehension(self, node: _Comprehension) -> Any:
        outer = self._bound
        try:
            if isinstance(node, ast.DictComp):
                pair = ast.Tuple([node.key, node.value])
                return dict(self.plain(pair) for _ in self._bindings(node.generators))
            items = [self.plain(node.elt) for _ in self._bindings(node.generators)]
            self.data.budget.weigh(items)
            return set(items) if isinstance(node, ast.SetComp) else items
        finally:
            self._bound = outer

    def _bindings(self, clauses: list[ast.comprehension]) -> Iterator[None]:
        if not clauses:
            yield
            return
        for item in self._items(self.value(clauses[0].iter)):
            self.data.budget.spend(1)
            self._bind(clauses[0].target, item)
            if all(self.truth(self.value(test)) for test in clauses[0].ifs):
                yield from self._bindings(clauses[1:])

    def _items(self, value: Any) -> Iterator[Any]:
        if isinstance(value, Ref) and (item := self.data.object(value)).kind in members.SEQUENCES:
            self.data.refuse_own(item, "__iter__")
            return iter(self.data.whole(value).items)
        items: Iterable[Any] = self.data.plain(value)
        return iter(items)

    def _bind(self, target: ast.expr, value: Any) -> None:
        value = _recorded(value)
        if isinstance(target, ast.Name):
            self._bound = {**self._bound, target.id: value}
        elif isinstance(target, ast.Tuple | ast.List):
            parts = list(itertools.islice(self._items(value), len(target.elts) + 1))
            for part, item in zip(target.elts, parts, strict=True):
                self._bind(part, item)
        else:
            raise CannotTell("A comprehension here can bind plain names only.")

    def _f_string(self, node: ast.JoinedStr) -> str:
        return "".join(self.value(part) for part in node.values)

    def _f_field(self, node: ast.FormattedValue) -> str:
        value = self.value(node.value)
        form = self.value(node.format_spec) if node.format_spec else ""
        check_format([form])
        if node.conversion != -1:
            return format(self.printed(value, _CONVERSIONS[chr(node.conversion)]), form)
        if isinstance(value, Ref):
            self.data.refuse_own(self.data.state.object(value), "__format__")
        is_number = isinstance(value, LibraryValue) and isinstance(value.python, Number)
        if not form and not is_number and not isinstance(value, Number):
            return self.printed(value)
        self.data.budget.weigh(plain := self.data.plain(value))
        return format(plain, form)


def _recorded(value: Any) -> Any:
    return value.recorded if isinstance(value, Held) and value.recorded is not None else value


def _is_same(left: Any, right: Any) -> bool:
    """Only objects on the heap, and values of which there is one each, have a recorded identity."""
    if any(
        isinstance(a, Ref) and members.is_text_only(b) for a, b in ((left, right), (right, left))
    ):
        raise CannotTell("One of those objects is recorded as text only.")
    for value in (left, right):
        is_member = isinstance(value, LibraryValue) and isinstance(value.python, Member)
        is_named = isinstance(value, Opaque) and bool(value.name or value.text == "Ellipsis")
        if value is None or is_member or is_named or isinstance(value, bool | Ref):
            return type(left) is type(right) and bool(left == right)
    if type(left) is type(right) and isinstance(left, int | str | Opaque) and left != right:
        return False
    raise CannotTell("Whether two such values are one object is not recorded. Use == instead.")


HANDLERS: dict[type[ast.expr], Callable[[Evaluation, Any], Any]] = {
    ast.Constant: lambda _, node: node.value,
    ast.Name: Evaluation._name,
    ast.Attribute: Evaluation._attribute,
    ast.Subscript: Evaluation._subscript,
    ast.Slice: Evaluation._slice,
    ast.List: Evaluation._display,
    ast.Tuple: Evaluation._display,
    ast.Set: Evaluation._display,
    ast.Dict: Evaluation._dict,
    ast.BinOp: Evaluation._binary,
    ast.UnaryOp: Evaluation._unary,
    ast.BoolOp: Evaluation._boolean,
    ast.IfExp: Evaluation._choice,
    ast.Compare: Evaluation._compare,
    ast.Call: Evaluation._call,
    ast.ListComp: Evaluation._comprehension,
    ast.SetComp: Evaluation._comprehension,
    ast.GeneratorExp: Evaluation._comprehension,
    ast.DictComp: Evaluation._comprehension,
    ast.JoinedStr: Evaluation._f_string,
    ast.FormattedValue: Evaluation._f_field,
}
