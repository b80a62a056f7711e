"""Works out an expression from one recorded state. Nothing of the program's is run."""

import ast
import itertools
import math
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any

from scrubjay.navigation.bounds import FUNCTIONS, MATH, UNARY, ExpressionError
from scrubjay.navigation.recorded_data import CONTAINERS, Held, RecordedData, type_name
from scrubjay.recording.state import Frame, State
from scrubjay.recording.values import Cut, Opaque, Ref

_Comprehension = ast.ListComp | ast.SetComp | ast.GeneratorExp | ast.DictComp
_SEQUENCES = ("list", "tuple", "deque")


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
        return result.value if isinstance(result, Held) else result

    def plain(self, node: ast.expr) -> Any:
        return self.data.plain(self.value(node))

    def truth(self, value: Any) -> bool:
        if isinstance(value, Ref) and (item := self.data.object(value)).kind in CONTAINERS:
            return item.length > 0
        return isinstance(value, Cut) or bool(self.data.plain(value))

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
        if namespace is None:
            raise ExpressionError(f"{node.id} has no value at this step.")
        return namespace[node.id]

    def _attribute(self, node: ast.Attribute) -> Any:
        owner = self.value(node.value)
        if isinstance(owner, Opaque) and owner.name == "math" and node.attr in MATH:
            constant = getattr(math, node.attr)
            if isinstance(constant, float):
                return constant
        if isinstance(owner, Ref):
            for holder in self.data.lineage(self.data.object(owner)):
                private = f"_{holder.type_name.lstrip('_')}{node.attr}"
                for name in (node.attr, private):
                    if name in holder.fields:
                        return self._refuse_property(holder.fields[name], node.attr)
        raise ExpressionError(f"{ast.unparse(node.value)} has no recorded field {node.attr}.")

    def _refuse_property(self, value: Any, name: str) -> Any:
        if isinstance(value, Ref | Opaque) and type_name(self.data, value).endswith("property"):
            raise ExpressionError(f"{name} is a property: reading it would run the program's code.")
        return value

    def _subscript(self, node: ast.Subscript) -> Any:
        owner, key = self.value(node.value), self.plain(node.slice)
        if isinstance(owner, Ref):
            item = self.data.object(owner)
            self.data.refuse_own(item, "__getitem__")
            if item.kind in _SEQUENCES and isinstance(key, int):
                position = range(item.length)[key]
                return (item if position < len(item.items) else self.data.whole(owner)).items[
                    position
                ]
            if item.kind == "dict":
                for recorded, value in item.entries:
                    if self.data.plain(recorded) == key:
                        return value
                self.data.whole(owner)
                raise KeyError(key)
        return self.data.plain(owner)[key]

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
        return self.data.budget.binary(node.op, self.plain(node.left), self.plain(node.right))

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

    def _compare(self, node: ast.Compare) -> bool:
        left = self.value(node.left)
        for kind, operand in zip(node.ops, node.comparators, strict=True):
            right = self.value(operand)
            if isinstance(kind, ast.Is | ast.IsNot):
                holds = (type(left) is type(right) and left == right) == isinstance(kind, ast.Is)
            else:
                holds = bool(self.data.budget.binary(kind, *map(self.data.plain, (left, right))))
            if not holds:
                return False
            left = right
        return True

    def _call(self, node: ast.Call) -> object:
        function = node.func
        if isinstance(function, ast.Name) and self._namespace(function.id) is None:
            inspected = self._inspect(function.id, node.args)
            if inspected is not None:
                return inspected
            if function.id in FUNCTIONS:
                return self.data.budget.call(FUNCTIONS[function.id], *self._arguments(node))
        elif isinstance(function, ast.Attribute):
            owner = self.value(function.value)
            if isinstance(owner, Opaque) and owner.name == "math" and function.attr in MATH:
                return self.data.budget.call(getattr(math, function.attr), *self._arguments(node))
            if isinstance(owner, Ref):
                self.data.refuse_own(self.data.object(owner), function.attr)
            return self.data.budget.method(
                self.data.plain(owner), function.attr, *self._arguments(node)
            )
        raise ExpressionError(
            f"{ast.unparse(function)}() cannot be called here: only recorded values can be read."
        )

    def _arguments(self, node: ast.Call) -> tuple[list[Any], dict[str, Any]]:
        options = {word.arg or "": self.plain(word.value) for word in node.keywords}
        return [self.plain(argument) for argument in node.args], options

    def _inspect(self, function: str, arguments: list[ast.expr]) -> object:
        """The built-ins that need no copy of their argument. None for the others."""
        if function == "len" and len(arguments) == 1:
            value = self.value(arguments[0])
            if isinstance(value, Ref):
                self.data.refuse_own(item := self.data.object(value), "__len__")
                if item.kind in CONTAINERS:
                    return item.length
            if isinstance(value, Cut) and value.type_name != "int":
                return value.length
            return len(self.data.plain(value))
        if function == "isinstance" and len(arguments) == 2:
            types = arguments[1].elts if isinstance(arguments[1], ast.Tuple) else arguments[1:]
            wanted = {ast.unparse(name).rpartition(".")[2] for name in types}
            return bool(wanted & self._type_names(self.value(arguments[0])))
        return None

    def _type_names(self, value: Any) -> set[str]:
        names = {"object", type_name(self.data, value)}
        if isinstance(value, Ref):
            item = self.data.object(value)
            classes = [owner for owner in self.data.lineage(item) if owner is not item]
            names |= {item.kind, *(owner.label.rpartition(".")[2] for owner in classes)}
        return names | {"int"} if isinstance(value, bool) else names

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
        if isinstance(value, Ref) and self.data.object(value).kind in _SEQUENCES:
            return iter(self.data.whole(value).items)
        items: Iterable[Any] = self.data.plain(value)
        return iter(items)

    def _bind(self, target: ast.expr, value: Any) -> None:
        value = value.value if isinstance(value, Held) else value
        if isinstance(target, ast.Name):
            self._bound = {**self._bound, target.id: value}
        elif isinstance(target, ast.Tuple | ast.List):
            parts = list(itertools.islice(self._items(value), len(target.elts) + 1))
            for part, item in zip(target.elts, parts, strict=True):
                self._bind(part, item)
        else:
            raise ExpressionError("A comprehension here can bind plain names only.")

    def _f_string(self, node: ast.JoinedStr) -> str:
        return "".join(self.value(part) for part in node.values)

    def _f_field(self, node: ast.FormattedValue) -> str:
        value = self.plain(node.value)
        form = self.value(node.format_spec) if node.format_spec else ""
        if re.search(r"\d{4}", form):
            raise ExpressionError("That format is too wide.")
        self.data.budget.weigh(value)
        if node.conversion != -1:
            value = {"r": repr, "s": str, "a": ascii}[chr(node.conversion)](value)
        return format(value, form)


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
