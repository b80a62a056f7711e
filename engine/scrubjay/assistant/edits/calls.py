"""The wrong function or arguments, and calls that are missing or not wanted."""

import ast
import builtins
import itertools
from collections.abc import Iterator

from scrubjay.assistant.edits.edit import Edit
from scrubjay.assistant.edits.operands import is_value
from scrubjay.assistant.edits.parsed import POWER, SUM
from scrubjay.assistant.edits.scope import (
    COLLECTIONS,
    DICT,
    LIST,
    NUMBER,
    SEQUENCES,
    SET,
    TEXT,
    EditScope,
    Function,
)
from scrubjay.source.names import called_name

# Functions and methods that are mistaken for one another.
_FAMILIES = [
    "min max",
    "min max sum len",
    "any all",
    "int float round abs",
    "int float str",
    "sorted reversed list set tuple",
    "ord chr",
    "bin hex oct",
    "floor ceil trunc",
    "sin cos tan",
    "log log2 log10",
    "append extend",
    "append appendleft add",
    "add update",
    "pop popleft",
    "pop remove",
    "remove discard",
    "sort reverse",
    "lower upper",
    "lower upper swapcase capitalize title",
    "strip lstrip rstrip",
    "startswith endswith",
    "find rfind index rindex count",
    "split rsplit splitlines",
    "ljust rjust",
    "islower isupper",
    "isalpha isdigit isalnum isspace islower isupper",
    "keys values items",
    "get setdefault pop",
    "union intersection difference symmetric_difference",
    "issubset issuperset",
    "bisect_left bisect_right",
    "nlargest nsmallest",
    "permutations combinations product",
    "copy deepcopy",
    "randint randrange",
]
# What a value of each kind may have needed around it, the cost, and the exception it would cure.
_WRAPPERS: list[tuple[tuple[str, ...], str, float, str]] = [
    ((NUMBER,), "abs({})", 4.5, ""),
    ((NUMBER, TEXT), "int({})", 5, "TypeError"),
    ((NUMBER, TEXT), "float({})", 5.5, "TypeError"),
    ((NUMBER,), "str({})", 5, "TypeError"),
    ((NUMBER,), "round({})", 6, ""),
    ((NUMBER,), "round({}, 2)", 6.5, ""),
    ((NUMBER,), "max({}, 0)", 6, ""),
    ((NUMBER,), "range({})", 6.5, "TypeError"),
    (COLLECTIONS, "len({})", 5.5, "TypeError"),
    (COLLECTIONS, "sorted({})", 4.5, ""),
    (COLLECTIONS, "list({})", 4.5, "RuntimeError"),
    (COLLECTIONS, "set({})", 5.5, ""),
    (COLLECTIONS, "sorted(set({}))", 7, ""),
    ((LIST,), "sum({})", 6.5, ""),
    ((LIST,), "tuple({})", 6.5, "TypeError"),
    ((LIST,), '"".join({})', 6.5, ""),
    ((LIST, DICT, SET), "{}.copy()", 4.4, ""),
    (SEQUENCES, "{}[::-1]", 5, ""),
    (SEQUENCES, "{}[1:]", 5.5, ""),
    (SEQUENCES, "{}[:-1]", 5.5, ""),
    (SEQUENCES, "{}[0]", 6, ""),
    (SEQUENCES, "{}[-1]", 6.5, ""),
    ((TEXT,), "{}.lower()", 4.5, ""),
    ((TEXT,), "{}.upper()", 5.5, ""),
    ((TEXT,), "{}.strip()", 4.5, ""),
    ((TEXT,), "{}.split()", 6, ""),
    ((DICT,), "{}.items()", 4.5, "ValueError"),
    ((DICT,), "{}.values()", 4.5, ""),
    ((NUMBER, TEXT, LIST), "[{}]", 6, ""),
]
# Optional arguments that are easily forgotten.
_OPTIONS = {
    "popitem": ["last=False"],
    "move_to_end": ["last=False"],
    "enumerate": ["start=1"],
    "split": ["maxsplit=1"],
    "splitlines": ["keepends=True"],
    **{name: ["flags=re.IGNORECASE"] for name in ("match", "search", "findall", "sub")},
}
_IN_PLACE = {"sort": "sorted({whole}{more})", "reverse": "{whole}[::-1]"}


def call_edits(scope: EditScope, node: ast.AST) -> Iterator[Edit]:
    if isinstance(node, ast.Call):
        yield from _other_function(scope, node)
        yield from _arguments(scope, node)
        yield from _heap(scope, node)
        yield from _not_awaited(scope, node)
        if is_value(scope, node):
            yield from _unwrapped(scope, node)
    simple = ast.Constant | ast.Compare | ast.BoolOp | ast.Lambda
    if isinstance(node, ast.expr) and is_value(scope, node) and not isinstance(node, simple):
        yield from _wrapped(scope, node)


def _other_function(scope: EditScope, node: ast.Call) -> Iterator[Edit]:
    parsed, name = scope.parsed, called_name(node)
    end = parsed.end(node.func)
    families = [family.split() for family in _FAMILIES if name in family.split()]
    if isinstance(node.func, ast.Name):
        own = [
            other.name
            for other in (*scope.nodes, *scope.module.nodes)
            if isinstance(other, Function) and len(other.args.args) >= len(node.args)
        ]
        if name in scope.defined and not hasattr(builtins, name):
            families.append(own[:12])
    for family in families:
        for other in family:
            if other != name:
                cost = 2 if len(family) == 2 else 3.5
                line = node.func.end_lineno or node.lineno
                why = "the wrong function was called"
                cures = "ValueError" if (name, other) == ("int", "float") else ""
                yield Edit(cost, line, end - len(name), end, other, why, cures)


def _heap(scope: EditScope, node: ast.Call) -> Iterator[Edit]:
    """A list that is used as a heap stays one only if nothing else changes it."""
    parsed = scope.parsed
    function = {"append": "heappush", "pop": "heappop"}.get(called_name(node))
    if function is None or not isinstance(node.func, ast.Attribute):
        return
    given = [node.func.value, *(node.args if function == "heappush" else ())]
    text = f"{function}({', '.join(map(parsed.source, given))})"
    if function in scope.defined or "heapq" in scope.defined:
        text = text if function in scope.defined else f"heapq.{text}"
        yield parsed.replace(node, text, 2.5, "a heap was treated as a plain list")


def _not_awaited(scope: EditScope, node: ast.Call) -> Iterator[Edit]:
    awaited = isinstance(scope.parsed.parents[node], ast.Await)
    if isinstance(scope.owner, ast.AsyncFunctionDef) and not awaited:
        text, why = f"await {scope.parsed.source(node)}", "`await` was missing"
        yield scope.parsed.replace(node, text, 2.5, why, POWER, "TypeError")


def _arguments(scope: EditScope, node: ast.Call) -> Iterator[Edit]:
    parsed, name = scope.parsed, called_name(node)
    if name == "print":
        return
    if name not in ("min", "max"):
        for first, second in itertools.combinations(node.args[:5], 2):
            yield parsed.swap(first, second, 2.5, "two arguments were the wrong way round")
    given = [*map(parsed.source, node.args), *map(parsed.source, node.keywords)]

    def called_with(arguments: list[str], cost: float, why: str, cures: str = "") -> Edit:
        text = f"{parsed.source(node.func)}({', '.join(arguments)})"
        return parsed.replace(node, text, cost, why, cures=cures)

    for index in range(len(given)):
        rest = given[:index] + given[index + 1 :]
        yield called_with(rest, 3.5, "an argument was not wanted")._replace(removes=True)
    why = "an argument was missing"
    if name in ("sorted", "sort"):
        yield called_with([*given, "reverse=True"], 2.5, "the order was the wrong way round")
    for option in _OPTIONS.get(name, ()):
        yield called_with([*given, option], 3.5, why)
    if name in ("sorted", "sort", "min", "max"):
        for key in ("len", "abs", "str.lower", "lambda item: item[1]"):
            yield called_with([*given, f"key={key}"], 5.5, why)
    if name in ("min", "max") and len(given) == 1:
        yield called_with([*given, "default=0"], 6, why, "ValueError")
    if name in ("min", "max") and len(node.args) > 1 and not node.keywords:
        for place in scope.places[:12]:
            if parsed.source(place) not in given and scope.can_use(place, node):
                yield called_with([*given, parsed.source(place)], 4, "a choice was left out")
    if name == "range" and len(given) == 1:
        yield called_with(["1", *given], 2.5, "a loop started in the wrong place")
        end = f"{parsed.operand(node.args[0], SUM)} + 1"
        yield called_with(["1", end], 3, "a count from 1 started at 0")
        for variable in scope.holding(node, NUMBER):
            for start in (variable, f"{variable} + 1"):
                yield called_with([start, *given], 5, "a loop started in the wrong place")
    elif not node.keywords and name not in ("len", "append", "abs", "str", "list", "set"):
        for extra in ("0", "1", "-1", "2"):
            yield called_with([*given, extra], 3 if (name, extra) == ("pop", "0") else 5, why)
        for extra in ('" "', '","') if name in ("split", "strip") and not given else ():
            yield called_with([extra], 4, why)
        for variable in scope.reach(node):
            cost = 3 if variable in scope.unread else 6
            yield called_with([*given, variable], cost, why, "TypeError")
        for field in scope.fields_in_reach(node) if name in scope.module.defined else ():
            if not hasattr(builtins, name):
                yield called_with([*given, field], 5.5, why, "TypeError")
    if name == "append" and isinstance(node.func, ast.Attribute) and given:
        text = f"{parsed.source(node.func.value)}.insert(0, {given[0]})"
        yield parsed.replace(node, text, 4.5, "an item went on the wrong end")


def _unwrapped(scope: EditScope, node: ast.Call) -> Iterator[Edit]:
    parsed, name = scope.parsed, called_name(node)
    parts = list(node.args[:3])
    if isinstance(node.func, ast.Attribute):
        parts.append(node.func.value)
        if name in _IN_PLACE:
            more = "".join(f", {parsed.source(keyword)}" for keyword in node.keywords)
            text = _IN_PLACE[name].format(whole=parsed.operand(node.func.value), more=more)
            yield parsed.replace(node, text, 0, f"`{name}()` works in place and returns `None`")
    for part in parts:
        if not isinstance(part, ast.Constant | ast.Starred | ast.GeneratorExp):
            edit = parsed.replace_by(node, part, 3.5, "a call was not wanted")
            yield edit._replace(removes=True)
    statement = parsed.parents[node]
    if name == "input" and called_name(statement) not in ("int", "float"):
        for kind, cost in (("int", 1.5), ("float", 2)):
            why = "`input()` gives text, not a number"
            text = f"{kind}({parsed.source(node)})"
            yield parsed.replace(node, text, cost, why, cures="TypeError")


def _wrapped(scope: EditScope, node: ast.expr) -> Iterator[Edit]:
    parsed, known = scope.parsed, scope.kinds(node)
    parent = parsed.parents[node]
    if isinstance(node, ast.Name) and node.id not in scope.reach(node):
        if node.id in scope.module.functions:
            why = "a function was not called"
            yield parsed.replace(node, f"{node.id}()", 3, why, cures="TypeError")
        return
    whole = isinstance(parent, ast.Return | ast.Assign | ast.For | ast.comprehension)
    extra = (0 if known else 0.7) + (0 if whole else 0.5)
    plain, atom = parsed.source(node), parsed.operand(node)
    for kinds, template, cost, cures in _WRAPPERS if whole or scope.thorough else ():
        if not known or not known.isdisjoint(kinds):
            text = template.format(atom if template.startswith("{") else plain)
            yield parsed.replace(node, text, cost + extra, _why(template, parent), cures=cures)
    if isinstance(parent, ast.For) and isinstance(parent.target, ast.Tuple):
        yield parsed.replace(node, f"enumerate({plain})", 4, "a call was missing")
    elif isinstance(parent, ast.For) and scope.may_be(node, *SEQUENCES):
        text = f"range(len({plain}))"
        yield parsed.replace(node, text, 4, "items were taken for indices", cures="TypeError")
    is_used_whole = isinstance(parent, ast.Return) or node is getattr(parent, "iter", None)
    for name in scope.holding(node, NUMBER) if is_used_whole else ():
        if scope.may_be(node, *SEQUENCES) and NUMBER in scope.kinds_of_name(name):
            cost = 3 if name in scope.unread else 6
            yield parsed.replace(node, f"{atom}[:{name}]", cost, "a limit was ignored")
    if not scope.thorough:
        return
    if isinstance(node, ast.Name) and scope.may_be(node, NUMBER, TEXT):
        for name in scope.holding(node, LIST, DICT, TEXT):
            if name != node.id:
                why = "an index was taken for its item"
                yield parsed.replace(node, f"{name}[{plain}]", 5 + extra, why)
    for name in scope.helpers:
        if called_name(node) != name != called_name(parent):
            yield parsed.replace(node, f"{name}({plain})", 5 + extra, "a call was missing")
    if isinstance(parent, ast.Return | ast.Assign | ast.AugAssign):
        yield from _combined(scope, node)


def _why(template: str, parent: ast.AST) -> str:
    if template in ("list({})", "{}.copy()"):
        looping = isinstance(parent, ast.For)
        return "it was changed while being looped over" if looping else "a copy was needed"
    return "a conversion or call was missing"


def _combined(scope: EditScope, node: ast.expr) -> Iterator[Edit]:
    parsed = scope.parsed
    plain = parsed.source(node)
    statement = parsed.parents[node]
    targets = [parsed.source(target) for target in getattr(statement, "targets", ())]
    if scope.may_be(node, NUMBER):
        for name in dict.fromkeys([*targets, *scope.holding(node, NUMBER)]):
            for function in ("max", "min"):
                why = "the best value so far was forgotten"
                cost = 3.5 if name in targets else 7
                yield parsed.replace(node, f"{function}({name}, {plain})", cost, why)
    if scope.may_be(node, *SEQUENCES):
        term = parsed.operand(node, SUM)
        for name in scope.holding(node, *(scope.kinds(node) or SEQUENCES)):
            cost = 3.5 if name in scope.unread else 6.5
            yield parsed.replace(node, f"{term} + {name}", cost, "a part was left out", SUM)
            yield parsed.replace(node, f"{name} + {term}", cost, "a part was left out", SUM)
            for index in scope.holding(node, NUMBER)[:4] if scope.kinds(node) else ():
                text = f"{term} + {name}[{index}:]"
                yield parsed.replace(node, text, 7.5, "a part was left out", SUM)
    for other in scope.ingredients[:20]:
        if scope.may_be(other, *(scope.kinds(node) or (NUMBER, *SEQUENCES))):
            text = f"{parsed.operand(node, SUM)} + {parsed.operand(other, SUM + 1)}"
            yield parsed.replace(node, text, 8, "a part was left out", SUM)
    for name in scope.module.functions[:8]:
        yield parsed.replace(node, f"{name}({plain})", 6.5, "a call was missing")
