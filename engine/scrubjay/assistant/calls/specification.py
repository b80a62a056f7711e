"""What a function should do, going by a version that is right: examples, and fair inputs.

A right version answers any input, also those that its author never meant it to be given. A
search of a sorted list returns something for an unsorted one, and a student who returns something
else has made no mistake. So inputs keep to what the checks keep to, wherever the right version
shows that it matters.
"""

import ast
import itertools
import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from scrubjay.assistant.calls.caller import Caller
from scrubjay.assistant.calls.definitions import reached_from
from scrubjay.assistant.calls.inputs import Inputs, parsed_arguments, size_of
from scrubjay.assistant.calls.messages import ExampleCall, Observation
from scrubjay.assistant.calls.shapes import (
    Collection,
    Number,
    RecordPattern,
    has_ties,
    is_sorted,
    shape_of,
)
from scrubjay.assistant.edits.parsed import is_docstring
from scrubjay.source.names import called_name, names_in
from scrubjay.source.outline import functions_in

EXAMPLES = 300
_MOST_GUESSES = 400
_ORDERING = ast.Lt | ast.LtE | ast.Gt | ast.GtE
_USUAL_ARGUMENTS: list[list[Any]] = [
    [3, 10],
    [[3, 1, 2, 1]],
    ["hello", "a Banana split"],
    [[("b", 3), ("a", 5), ("c", 4)]],
    [["pear", "fig", "apple"]],
    [[[1, 2, 3], [6, 5, 4]]],
    [{"a": 1, "b": 2}],
]
"""For a parameter that no check gives a value, these are tried in turn."""


@dataclass(frozen=True)
class Specification:
    function: str
    examples: Sequence[ExampleCall]
    """The simplest first."""
    inputs: Inputs
    assumptions: Sequence[str]
    """What the inputs keep to, in words."""


class RightVersion:
    def __init__(self, text: str, hints: Sequence[Any] = ()) -> None:
        """`text` only defines things. `hints` are further words that inputs may hold."""
        self.text = text
        self.functions = functions_in(text)
        self._hints = hints
        tree = ast.Module(list(self.functions.values()), [])
        self._raising = {node.lineno for node in ast.walk(tree) if isinstance(node, ast.Raise)}

    def examples(self, caller: Caller, function: str, calls: Sequence[str]) -> list[ExampleCall]:
        """Without the calls that crash it. An error that it raises on purpose is an answer."""
        asked = [ExampleCall(function, call, steps=1000) for call in calls]
        answered = [
            (example, seen)
            for example, seen in zip(asked, caller.observe(self.text, asked), strict=False)
            if seen.raises is None or seen.line in self._raising
        ]
        # Where it returns something, what it prints or does to its arguments is not the point.
        silent = all(seen.returns in (None, "None") for _, seen in answered)
        prints = silent and any(seen.prints for _, seen in answered)
        return [_expecting(example, seen, silent, prints) for example, seen in answered]

    def specify(
        self, caller: Caller, function: str, seen: Mapping[str, Sequence[str]]
    ) -> Specification:
        """`seen` has the calls that checks made, of this function or of others."""
        calls = list(seen.get(function, ()))
        assumptions = []
        if not calls or _only_empty(calls):
            calls += self._guessed_calls(caller, function, seen)
            if calls and not any(seen.values()):
                assumptions.append(f"the arguments are a guess, like `{calls[-1][1:-1]}`")
        inputs = Inputs(calls, self._hints_for(function))
        assumptions += self._restrict(caller, function, inputs)
        made = sorted({*inputs.made(EXAMPLES), *seen.get(function, ())}, key=size_of)
        return Specification(function, self.examples(caller, function, made), inputs, assumptions)

    def _nodes(self, function: str) -> Iterator[ast.AST]:
        for name in reached_from(function, self.functions):
            for statement in self.functions[name].body:
                yield from () if is_docstring(statement) else ast.walk(statement)

    def _hints_for(self, function: str) -> list[Any]:
        nodes = list(self._nodes(function))
        constants: list[Any] = [node.value for node in nodes if isinstance(node, ast.Constant)]
        usable = [v for v in constants if type(v) is str or (type(v) in (int, float) and v < 1e6)]
        cases = [name for name in map(called_name, nodes) if name in ("lower", "upper")]
        return [*dict.fromkeys([*usable, *cases, *self._hints])]

    def _restrict(self, caller: Caller, function: str, inputs: Inputs) -> Iterator[str]:
        node = self.functions[function]
        names = [argument.arg for argument in (*node.args.posonlyargs, *node.args.args)]
        names += [f"argument {at + 1}" for at in range(len(names), len(inputs.shapes))]
        if inputs.same_length:
            yield " and ".join(f"`{names[at]}`" for at in inputs.same_length) + " have one length"
        for at, shape in inputs.collections():
            for other in self._counts_of(function, inputs, at, names):
                inputs.counts[other] = at
                yield f"`{names[other]}` is at most the length of `{names[at]}`"
            matters, never = self._where_order_matters(caller, function, inputs, at)
            if (position := _tied_field(shape, matters, never)) is not None:
                shape.distinct_field = position
                yield f"no two items of `{names[at]}` are equal at index {position}"
            elif matters and _were_sorted(shape) and _compares_items(list(self._nodes(function))):
                shape.stays_sorted = True
                yield f"`{names[at]}` is sorted"
            if shape.has_no_repeats and shape.distinct_field is None:
                yield f"no item of `{names[at]}` is repeated"
            if shape.kinds == [tuple] and self._takes_lists(caller, function, inputs, at):
                shape.kinds.append(list)

    def _counts_of(self, function: str, inputs: Inputs, at: int, names: Sequence[str]) -> list[int]:
        positions: set[str] = set()
        for node in self._nodes(function):
            if isinstance(node, ast.Subscript) or called_name(node) == "range":
                positions |= names_in(getattr(node, "slice", node))
        return [
            other
            for other, shape in enumerate(inputs.shapes)
            if isinstance(shape, Number) and names[other] in positions
            if all(
                type(row[other]) is int and 0 <= row[other] <= len(row[at])
                for row in inputs.known
                if len(row) > max(at, other)
            )
        ]

    def _results_with(
        self, caller: Caller, function: str, rows: Sequence[list[Any]], at: int, change: Any
    ) -> list[tuple[object, ...]]:
        calls = [repr([*row[:at], change(row[at]), *row[at + 1 :]]) for row in rows]
        found = {e.arguments: e[2:6] for e in self.examples(caller, function, calls)}
        return [found.get(call, ()) for call in calls]

    def _where_order_matters(
        self, caller: Caller, function: str, inputs: Inputs, at: int
    ) -> tuple[list[Any], list[Any]]:
        """Values of that argument whose order changes the result, and the other values."""
        rows = [row for row in parsed_arguments(inputs.made(80)) if row[at:] and len(row[at]) > 1]
        rows = [row for row in rows if not isinstance(row[at], set)]
        orders = (lambda v: v, lambda v: v[::-1], lambda v: v[1:] + v[:1])
        results = zip(
            *(self._results_with(caller, function, rows, at, o) for o in orders), strict=True
        )
        differs = [len(set(alike)) > 1 for alike in results]
        values = [row[at] for row in rows]
        return list(itertools.compress(values, differs)), [
            value for value, other in zip(values, differs, strict=True) if not other
        ]

    def _takes_lists(self, caller: Caller, function: str, inputs: Inputs, at: int) -> bool:
        """Whether a list in place of the tuple makes no difference to it."""
        rows = [row for row in parsed_arguments(inputs.made(40)) if row[at:]]
        first, second = (self._results_with(caller, function, rows, at, k) for k in (tuple, list))
        return first == second and not isinstance(inputs.shapes[at].parts()[0], RecordPattern)

    def _guessed_calls(
        self, caller: Caller, function: str, seen: Mapping[str, Sequence[str]]
    ) -> list[str]:
        """Arguments on which it works, runs most of its lines, and varies its answer."""
        node = self.functions[function]
        given = [*node.args.posonlyargs, *node.args.args]
        options = [
            self._options_for(function, at, argument, seen)
            for at, argument in enumerate(given[: len(given) - len(node.args.defaults)])
        ]
        best: list[str] = []
        best_mark = (0, 0, False)
        for columns in itertools.islice(itertools.product(*options), _MOST_GUESSES):
            rows = range(max(map(len, columns), default=1))
            calls = [repr([column[n % len(column)] for column in columns]) for n in rows]
            made = [*calls, *Inputs(calls, self._hints_for(function)).made(16)]
            tried = caller.observe(self.text, [ExampleCall(function, call) for call in made])
            worked = [one for one in tried if one.raises is None or one.line in self._raising]
            lines = set().union(*(one.lines for one in worked))
            varies = len({(one.returns, one.leaves, one.prints) for one in worked}) > 1
            mark = (min(2, math.floor(3 * len(worked) / len(made))), len(lines), varies)
            if mark > best_mark and mark[0]:
                best, best_mark = calls, mark
        return best

    def _options_for(
        self, function: str, at: int, parameter: ast.arg, seen: Mapping[str, Sequence[str]]
    ) -> list[list[Any]]:
        known: list[list[Any]] = []
        for name, calls in seen.items():
            others = self.functions[name].args.args if name in self.functions else []
            for position, other in enumerate(others):
                values = [row[position] for row in parsed_arguments(calls) if row[position:]]
                if values and not _only_empty([repr([value]) for value in values]):
                    if other.arg == parameter.arg:
                        return [values]
                    known += [values, *(leaf.seen[:12] for leaf in shape_of(values).leaves())]
        options = [*known, *_USUAL_ARGUMENTS]
        kinds = {type(row[at]).__name__ for row in parsed_arguments(seen.get(function, ()))}
        hint = ast.unparse(parameter.annotation).lower() if parameter.annotation else ""
        kinds = kinds or {hint.partition("[")[0].replace("float", "int")}
        return [values for values in options if type(values[0]).__name__ in kinds] or options


def _expecting(example: ExampleCall, seen: Observation, silent: bool, prints: bool) -> ExampleCall:
    if seen.raises:
        return example._replace(raises=seen.raises, steps=seen.steps)
    return example._replace(
        returns=seen.returns,
        leaves=(seen.leaves or example.arguments) if silent and not prints else None,
        prints=seen.prints if prints else None,
        steps=seen.steps,
    )


def _only_empty(calls: Sequence[str]) -> bool:
    """Whether some argument is an empty collection in every call, so that its items are unknown."""
    columns = zip(*parsed_arguments(calls), strict=False)
    return any(all(value in ([], (), {}, "") for value in column) for column in columns)


def _were_sorted(shape: Collection) -> bool:
    return all(map(is_sorted, shape.seen)) and max(map(len, shape.seen)) > 1


def _tied_field(shape: Collection, matters: Sequence[Any], never: Sequence[Any]) -> int | None:
    """The field whose ties alone make the order matter, if no check says how to break them."""
    for position in range(len(shape.item.parts()) if isinstance(shape.item, RecordPattern) else 0):
        explains = bool(matters) and all(has_ties(value, position) for value in matters)
        untested = not any(has_ties(value, position) for value in shape.seen)
        if explains and untested and not all(has_ties(value, position) for value in never):
            return position
    return None


def _compares_items(nodes: Sequence[ast.AST]) -> bool:
    """Only code that asks which of two items is larger can rely on their being sorted."""
    loops = (n for n in nodes if isinstance(n, ast.For | ast.comprehension))
    items = {name for n in loops if called_name(n.iter) != "range" for name in names_in(n.target)}
    for node in nodes:
        if isinstance(node, ast.Assign) and isinstance(node.value, ast.Subscript):
            items |= names_in(node.targets[0])
    return any(called_name(node).startswith(("bisect", "merge")) for node in nodes) or any(
        isinstance(side, ast.Subscript) or getattr(side, "id", "") in items
        for node in nodes
        if isinstance(node, ast.Compare) and isinstance(node.ops[0], _ORDERING)
        if not any(isinstance(side, ast.Constant) for side in (node.left, *node.comparators))
        for side in (node.left, *node.comparators)
    )
