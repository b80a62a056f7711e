"""`TypeError` in plain words: which value was of the wrong kind, and what was wanted."""

import ast

from scrubjay.assistant.explaining.account import code, counted
from scrubjay.assistant.explaining.errors.plain import PlainError, RaisingLine, noun, written
from scrubjay.source.names import called_name

_NUMBERS = {"int", "float", "bool"}
_NONE = "Find where it became `None`: often a function that returns nothing."
_UNCALLED = "To get its result, call it with round brackets."
_TO_A_NUMBER = "Turn the text into a number with `int(…)` or `float(…)`."
_VERBS: dict[type[ast.AST], str] = {
    ast.Add: "added",
    ast.Sub: "subtracted",
    ast.Mult: "multiplied",
    ast.Div: "divided",
    ast.FloorDiv: "divided",
}

# A pattern whose group names the wrong type, what is wrong with it, and what to try by type.
_WRONG_KIND: list[tuple[str, str, dict[str, str]]] = [
    (r"'(\w+)' object is not subscriptable", "which has no items to pick with `[…]`",
     {"set": "A set has no order. Make a list of it first.",
      "int": "For a number's digits, turn it into text with `str(…)`."}),
    (r"'(\w+)' object is not callable", "which cannot be called with `(…)`",
     {"list": "To pick an item, use square brackets.", "dict": "To look up, use square brackets.",
      "int": "To multiply, write `*`. Or a variable may have taken a function's name.",
      "float": "To multiply, write `*`. Or a variable may have taken a function's name.",
      "module": "Call the function in it, as in `module.function(…)`.",
      "NoneType": _NONE, "": "A variable may have taken a function's name, or a `+` is missing."}),
    (r"cannot unpack non-iterable (\w+) object", "which cannot be shared among several names",
     {"int": "For an index and an item together, loop over `enumerate(…)`."}),
    (r"type '(\w+)' is not (?:a container or )?iterable",
     "which has no items for `in` to look through", {}),
    (r"'(\w+)' object is not iterable", "which has no items to go through",
     {"int": "To count up to a number, use `range(…)`. For a single item, put it in a list."}),
    (r"type '(\w+)' has no len", "which has no length",
     {"int": "To count a number's digits, turn it into text with `str(…)`."}),
    (r"indices must be integers.*not '?(\w+)", "but an index must be a whole number",
     {"float": "`/` always gives a decimal number. Use `//`.",
      "str": "`for x in items` gives the items themselves, not their positions. If the text "
      "holds a number, use `int(…)`.",
      "tuple": "For a row and a column, write `grid[row][column]`."}),
    (r"'(\w+)' object cannot be interpreted as an integer", "but a whole number is needed",
     {"float": "`/` always gives a decimal number. Use `//`, or `int(…)`.",
      "str": "Turn the text into a number with `int(…)`.", "list": "Use its length, `len(…)`."}),
    (r"unhashable type: '(\w+)'", "which can change, and so cannot be a key or be in a set",
     {"list": "Use a tuple: `tuple(…)`."}),
    (r"must be (?:a )?real number, not (\w+)|(?:int|float)\(\) argument must be .* not '(\w+)'",
     "but a number is needed", {"str": _TO_A_NUMBER, "list": "Convert each of its items."}),
]  # fmt: skip


def explain_type_error(scene: RaisingLine) -> PlainError | None:
    return _arguments(scene) or _wrong_kind(scene) or _unchangeable(scene) or _mixed(scene)


def _advice_for(kinds: set[str]) -> str:
    if "NoneType" in kinds:
        return _NONE
    uncalled = kinds & {"function", "method", "builtin_function_or_method"}
    return _UNCALLED if uncalled else "Check where that value came from."


def _wrong_kind(scene: RaisingLine) -> PlainError | None:
    for pattern, problem, advice in _WRONG_KIND:
        if match := scene.says(pattern):
            kind, node = match[match.lastindex or 1], scene.node
            culprit = scene.first_of_type(kind)
            if isinstance(node, ast.Subscript) and "indices" in pattern:
                culprit = node.slice
            elif culprit is None and isinstance(node, ast.Assign):
                keys = [t.slice for t in node.targets if isinstance(t, ast.Subscript)]
                culprit = next((key for key in keys if scene.type_of(key) == kind), None)
            subject = scene.being(culprit) if culprit else f"A value here is {noun(kind)}"
            remedy = advice.get(kind) or advice.get("") or _advice_for({kind})
            return PlainError(f"{subject}, {problem}.", remedy, culprit)
    if (match := scene.says(r"item (\d+): expected str instance, (\w+) found")) is not None:
        happened = f"`join` joins text only, and item {match[1]} is {noun(match[2])}."
        return PlainError(happened, "Convert the items: `map(str, items)`.", scene.node)
    return None


def _unchangeable(scene: RaisingLine) -> PlainError | None:
    match = scene.says(r"'(\w+)' object does(?:n't| not) support item (assignment|deletion)")
    stores = [n for n in scene.moment.nodes if isinstance(n, ast.Subscript)]
    owners = [n.value for n in stores if not isinstance(n.ctx, ast.Load)]
    if match is None or not owners:
        return None
    advice = {
        "str": "Build new text from slices, as in `text[:i] + 'x' + text[i + 1:]`.",
        "tuple": "Use a list, or build a new tuple.",
    }.get(match[1], _advice_for({match[1]}))
    return PlainError(f"{scene.being(owners[0])}, which cannot be changed.", advice, owners[0])


def _mixed(scene: RaisingLine) -> PlainError | None:
    match scene.node:
        case ast.BinOp(left=left, op=op, right=right) | ast.AugAssign(left, op, right):
            verb = _VERBS.get(type(op), "combined that way")
        case ast.Compare(left=left, ops=[op], comparators=[right]):
            verb = "compared that way"
        case ast.Call(args=[argument, *_]) if found := scene.says(
            r": '(\w+)' and '(\w+)'|of '(\w+)' and '(\w+)'"
        ):
            one, other = filter(None, found.groups())
            happened = (
                f"{scene.being(argument)}. Working on it mixes {noun(one)} with {noun(other)}."
            )
            advice = _TO_A_NUMBER if "str" in (one, other) else _advice_for({one, other})
            return PlainError(happened, advice, argument)
        case _:
            return None
    kinds = {scene.type_of(left), scene.type_of(right)}
    if "" in kinds:
        return None
    advice = _advice_for(kinds)
    if "str" in kinds and kinds <= {"str", *_NUMBERS}:
        text = scene.moment.value(left if scene.type_of(left) == "str" else right)
        is_numeral = isinstance(text, str) and text.strip().replace(".", "", 1).isdigit()
        joins = isinstance(op, ast.Add) and not is_numeral
        advice = (
            "Turn the number into text with `str(…)`, or use an f-string."
            if joins
            else _TO_A_NUMBER
        )
    elif "list" in kinds and isinstance(op, ast.Add) and not kinds & {"NoneType", "method"}:
        advice = "To add one item to a list, use `.append(item)`, or put the item in `[…]`."
    elif kinds & {"list", "tuple"} and kinds & _NUMBERS:
        advice = "Use one of its items, or its length, in place of the whole."
    happened = f"{scene.being(left)} and {scene.being(right)}, and those cannot be {verb}."
    return PlainError(happened, advice, scene.node)


def _arguments(scene: RaisingLine) -> PlainError | None:
    called = scene.says(r"(\w+)\(\)")
    calls = (n for n in scene.moment.nodes if called and called_name(n) == called[1])
    node = scene.node if isinstance(scene.node, ast.Call) else next(calls, None)
    given = len(node.args) + len(node.keywords) if isinstance(node, ast.Call) else None
    if match := scene.says(r"(\w+)\(\) missing \d+ required [\w-]+ arguments?: (.*)"):
        names = match[2].replace("'", "`")
        advice = "Pass a value for each parameter in its `def`."
        if match[2] == "'self'":
            advice = "Call it on an object, not on the class: make one first, with brackets."
        return PlainError(f"{code(match[1])} was called without a value for {names}.", advice)
    if match := scene.says(r"(\w+)\(\) takes (?:from \d+ to )?(\d+) positional .* but (\d+)"):
        most, passed = int(match[2]), int(match[3])
        happened = f"{code(match[1])} takes {counted(most, 'argument')}, and was given {passed}"
        if given == passed - 1 or match[1] == "__init__":
            advice = "A method's first parameter receives the object. Is `self` in its `def`?"
            return PlainError(f"{happened}, counting the object itself.", advice)
        return PlainError(f"{happened}.", "Make the call and the `def` agree.")
    if match := scene.says(r"(\w+)\(\) got an unexpected keyword argument '(\w+)'"):
        happened = f"{code(match[1])} has no parameter called {code(match[2])}."
        return PlainError(happened, "Check the names in its `def`.")
    if (match := scene.says(r"^(\w+)\(\) takes no arguments$")) and isinstance(node, ast.Call):
        happened = f"{written(node.func)} was given arguments, but has no `__init__` to take them."
        return PlainError(happened, "Check its spelling: two underscores on each side of `init`.")
    return None
