"""The exceptions that beginners meet, in plain words and with the values that caused them."""

import ast
import builtins
import re
import sys
from collections import Counter
from collections.abc import Callable

from scrubjay.assistant.explaining.account import code, counted, listed
from scrubjay.assistant.explaining.conditions import never_set
from scrubjay.assistant.explaining.errors.plain import (
    PlainError,
    RaisingLine,
    closest,
    noun,
    written,
)
from scrubjay.assistant.explaining.errors.type_errors import explain_type_error
from scrubjay.assistant.explaining.moment import BRIEF, UNKNOWN, Moment, shortened
from scrubjay.assistant.prompting import capped
from scrubjay.navigation.flow.calls import call_text, exception_name
from scrubjay.navigation.flow.verdicts import verdicts
from scrubjay.recording.values import Ref
from scrubjay.source.names import called_name

_FOREIGN_NAMES = {"true": "True", "false": "False", "null": "None", "none": "None"}
_USUAL_MODULES = {
    name: module
    for module, names in {
        "math": ("sqrt", "pi", "floor", "ceil", "sin", "cos", "tan", "factorial", "gcd"),
        "random": ("randint", "randrange", "choice", "shuffle", "uniform"),
        "time": ("sleep",),
        "collections": ("Counter", "defaultdict", "deque"),
    }.items()
    for name in names
}
_FOREIGN_METHODS = {
    ("list", "push"): "`.append(item)`",
    ("list", "add"): "`.append(item)`",
    ("list", "find"): "`.index(item)`",
    ("list", "join"): "`separator.join(items)`",
    ("list", "split"): "`.split()` on each piece of text in it",
    ("set", "append"): "`.add(item)`",
    ("dict", "append"): "`d[key] = value`",
    ("dict", "add"): "`d[key] = value`",
    ("dict", "has_key"): "`key in d`",
    ("str", "append"): "`text = text + more`",
    ("str", "reverse"): "`text[::-1]`",
    ("str", "contains"): "`piece in text`",
    ("tuple", "append"): "a list, since a tuple cannot be changed",
}
_MEMBERS = {kind.__name__: dir(kind) for kind in (str, int, float, list, tuple, dict, set)}


def explain_exception(moment: Moment, index: int) -> PlainError | None:
    """`moment` is the line that raised, and `index` its `exception` step."""
    state = moment.recording.state(index)
    scene = RaisingLine(moment.from_its_start(), exception_name(state), message_at(moment, index))
    explain = _EXPLANATIONS.get(scene.type_name)
    on_purpose = isinstance(scene.node, ast.Raise)
    return explain(scene) if explain and not on_purpose else None


def message_at(moment: Moment, index: int) -> str:
    failure, state = moment.recording.ending.failure, moment.recording.state(index)
    if failure and failure.step == index:
        return failure.message
    for test in verdicts(moment.recording):
        if test.step == index and test.failed:
            return test.problem.partition(": ")[2]
    arguments = state.object(state.value).items if isinstance(state.value, Ref) else ()
    quoted = exception_name(state) == "KeyError"
    return ", ".join(a if isinstance(a, str) and not quoted else state.text(a) for a in arguments)


def _suggestion(scene: RaisingLine, name: str, known: list[str]) -> str:
    pythons = scene.says(r"Did you mean:? '(\w+)'")
    meant = pythons[1] if pythons else closest(name, known)
    return f"Did you mean {code(meant)}?" if meant else ""


def _name(scene: RaisingLine) -> PlainError | None:
    match = scene.says(r"'(\w+)'")
    if match is None:
        return None
    name, moment = match[1], scene.moment
    frame, unset = moment.state.frame, f"{code(match[1])} has no value here"
    if scene.type_name == "UnboundLocalError" and name in frame.globals:
        return PlainError(
            f"{unset}: {code(frame.code.name)} assigns to it, so inside that function it is a "
            "new variable, and not the one outside.",
            f"Pass it in and return it, or begin the function with {code(f'global {name}')}.",
        )
    if found := never_set(moment, name):
        reason, step = found
        advice = f"Give {code(name)} a value beforehand, or handle that case by itself."
        return PlainError(reason, advice, step=step)
    definitions = [
        node
        for node in ast.walk(moment.outline.tree)
        if (getattr(node, "id", "") == name and isinstance(getattr(node, "ctx", None), ast.Store))
        or name in (getattr(node, "arg", ""), getattr(node, "name", ""))
        if not isinstance(node, ast.keyword | ast.alias)
    ]
    owners = [site.code for site in moment.recording.sites if name in site.code.variables]
    owners = [c for c in owners if c != frame.code and c.file == frame.code.file]
    named = [c for c in owners if not c.name.startswith("<")]
    if named and name not in frame.code.variables:
        return PlainError(
            f"{unset}. It belongs to {code(named[0].name)}, and exists only inside that function.",
            "Return it from there and keep the result, or pass it as an argument.",
        )
    this = frame.variables.get("self")
    if isinstance(this, Ref) and name in _fields(moment, this):
        return PlainError(f"{unset}, but the object has one.", f"Write {code(f'self.{name}')}.")
    later = [line for node in definitions if (line := node.lineno) >= moment.step.line]  # type: ignore[attr-defined]
    if later and (name in frame.code.variables or frame.code.kind == "module"):
        how = f"It is first given one at line {min(later)}, which has not run yet."
        if min(later) == moment.step.line:
            how = "This line needs its old value to work out the new one."
        return PlainError(f"{unset}. {how}", "Give it its value before the line that uses it.")
    advice = _suggestion(scene, name, [*frame.variables, *frame.globals, *dir(builtins)])
    if name in _FOREIGN_NAMES:
        advice = f"Python spells it {code(_FOREIGN_NAMES[name])}."
    elif name in sys.stdlib_module_names and any(
        isinstance(node, ast.Attribute) and ast.unparse(node.value) == name for node in moment.nodes
    ):
        advice = f"Put {code(f'import {name}')} at the top of the file."
    elif not advice and name in _USUAL_MODULES:
        wanted = f"from {_USUAL_MODULES[name]} import {name}"
        advice = f"If it is the usual one, put {code(wanted)} at the top of the file."
    usual = f"Give it a value first. If it is meant as text, put it in quotes: {code(repr(name))}."
    return PlainError(f"Nothing is called {code(name)} at this point.", advice or usual)


def _fields(moment: Moment, ref: Ref) -> list[str]:
    item = moment.state.object(ref)
    return [*item.fields, *(moment.state.object(item.cls).fields if item.cls else ())]


def _attribute(scene: RaisingLine) -> PlainError | None:
    match = scene.says(r"has no attribute '(\w+)'")
    owners = [n for n in scene.moment.nodes if match and getattr(n, "attr", "") == match[1]]
    node = scene.node if isinstance(scene.node, ast.Attribute) else next(iter(owners), None)
    if match is None or not isinstance(node, ast.Attribute):
        return None
    name, owner, kind = match[1], node.value, scene.type_of(node.value)
    if kind == "NoneType":
        advice = "Find where it became `None`: often a function that returns nothing."
        return PlainError(f"{scene.being(owner)}, which has no {code(name)}.", advice, owner)
    value = scene.moment.recorded(owner)
    known = _MEMBERS.get(kind) or (_fields(scene.moment, value) if isinstance(value, Ref) else [])
    advice = _suggestion(scene, name, known)
    if name in ("length", "size", "len") and kind in _MEMBERS:
        advice = f"Use {code(f'len({ast.unparse(owner)})')}."
    elif (kind, name) in _FOREIGN_METHODS:
        advice = f"Use {_FOREIGN_METHODS[kind, name]}."
    elif not advice and kind in _MEMBERS:
        others = [noun(other) for other, members in _MEMBERS.items() if name in members]
        advice = f"Check what it holds: {others[0]} has that." if others else ""
    elif not advice and kind and kind != "module":
        advice = f"Set {code(f'self.{name}')} in `__init__`, or define it in the class."
    subject = f"{scene.being(owner)}, which" if kind else written(owner)
    happened = f"{subject} has nothing called {code(name)}."
    return PlainError(happened, advice or "Check its spelling.", owner)


def _division(scene: RaisingLine) -> PlainError | None:
    dividing = (ast.Div, ast.FloorDiv, ast.Mod)
    nodes = [
        n for n in (scene.node, *scene.moment.nodes) if isinstance(getattr(n, "op", 0), dividing)
    ]
    for node in nodes:
        divisor = node.right if isinstance(node, ast.BinOp) else getattr(node, "value", None)
        if divisor is not None and (zero := scene.moment.value(divisor)) == 0:
            filled = scene.moment.filled_in(divisor)
            how = f", that is {code(filled)}," if filled and filled != repr(zero) else ""
            return PlainError(
                f"The divisor {written(divisor)}{how} is {code(zero)}.",
                "Nothing can be divided by zero. Test for that case first, and decide its result.",
                divisor,
            )
    return None


def _subscripts(scene: RaisingLine) -> list[ast.Subscript]:
    """The one that raised; or, if no part did, those that the line stores into."""
    if isinstance(scene.node, ast.Subscript):
        return [scene.node]
    found = [node for node in scene.moment.nodes if isinstance(node, ast.Subscript)]
    stored = [node for node in found if not isinstance(node.ctx, ast.Load)]
    return stored if isinstance(scene.node, ast.stmt) else []


def _index(scene: RaisingLine) -> PlainError | None:
    moment = scene.moment
    for node in _subscripts(scene):
        key, size, name = moment.value(node.slice), moment.length(node.value), written(node.value)
        if isinstance(key, int) and size is not None and not -size <= key < size:
            unit = "character" if scene.type_of(node.value) == "str" else "item"
            extent = f"so its last index is {size - 1}" if size else "so it has no indices"
            advice = "Counting starts at 0, so an index must be less than the length."
            if isinstance(scene.node, ast.Assign) and key == size:
                advice = "Assigning cannot make a list longer. To add an item, use `.append(item)`."
            elif not size:
                advice = "Check that it is not empty first, or find out why it is."
            happened = f"The index is {code(key)}, but {name} has {counted(size, unit)}, {extent}."
            return PlainError(happened, advice, node)
    match scene.node:
        case ast.Call(func=ast.Attribute(value=owner, attr="pop" | "popleft")):
            happened = f"{scene.being(owner)}, so there is no such item to take."
            return PlainError(happened, "Check its length before taking from it.", owner)
    return None


def _key(scene: RaisingLine) -> PlainError | None:
    moment = scene.moment
    for node in _subscripts(scene):
        key, whole = moment.value(node.slice), moment.part(node.value)
        if key is UNKNOWN or whole is None or whole.length is None:
            continue
        name, missing = ast.unparse(node.value), capped(repr(key), BRIEF)
        advice = f"Test {code(f'{missing} in {name}')} first, or use {code(f'{name}.get(…)')}."
        keys = {str(other): other for other in whole.data} if isinstance(whole.data, dict) else {}
        near = str(key) if str(key) in keys else isinstance(key, str) and closest(key, keys)
        if near:
            advice = f"It does have the key {code(repr(keys[near]))}, which is not the same."
        held = code(shortened(whole.value or ""))
        return PlainError(f"{code(name)} is {held}, with no key {code(missing)}.", advice, node)
    return None


def _value(scene: RaisingLine) -> PlainError | None:
    node, moment = scene.node, scene.moment
    argument = node.args[0] if isinstance(node, ast.Call) and node.args else None
    if match := scene.says(r"invalid literal for (int)\(\).*?: (.*)|to (float): (.*)"):
        kind, text = match[1] or match[3], match[2] or match[4]
        advice = "Check the text first, or catch the `ValueError` and ask again."
        if re.fullmatch(r"'\s*-?\d*\.\d+\s*'", text):
            advice = "For a number with a decimal point, use `float`."
        elif re.fullmatch(r"'\s*-?\d+,\d+\s*'", text):
            advice = "Python's numbers have a decimal point, and no commas."
        elif re.fullmatch(r"'\s*\d+(\s+\d+)+\s*'", text):
            advice = "For several numbers, `.split()` the text and convert each piece."
        given = "empty text" if text == "''" else f"the text {code(capped(text, BRIEF))}"
        wanted = "a whole number" if kind == "int" else "a number"
        return PlainError(
            f"{code(kind)} was given {given}, which is not {wanted}.", advice, argument
        )
    if match := scene.says(r"(too many|not enough) values to unpack \(expected (\d+)"):
        source = getattr(node, "value", None) or getattr(node, "iter", None)
        size = moment.length(source) if isinstance(node, ast.Assign) and source else None
        got = (
            f"{scene.being(source)}, with {counted(size, 'item')}"
            if source and size is not None
            else ""
        )
        got = got or f"it was given {'more' if match[1] == 'too many' else 'fewer'} values"
        advice = "There must be exactly one name for each value."
        if isinstance(node, ast.For) and scene.type_of(node.iter) == "dict":
            advice = "A loop over a dictionary gives its keys. For pairs, use `.items()`."
        return PlainError(f"The line has {match[2]} names to fill, but {got}.", advice, source)
    if argument is None or not isinstance(node, ast.Call):
        return None
    if scene.says(r"not in (list|tuple)|substring not found") and hasattr(node.func, "value"):
        happened = f"{scene.being(node.func.value)}, and {moment.shown(argument)} is not in it."
        return PlainError(happened, "Test with `in` first.", node)
    if scene.says(r"is an empty sequence|argument is empty"):
        happened = f"{written(argument)} is empty, so {written(node.func)} has nothing to pick."
        return PlainError(happened, "Test for that first, or pass `default=…`.", argument)
    if scene.says(r"math domain error|expected a (nonnegative|positive) input"):
        happened = f"{scene.being(argument)}, for which {written(node.func)} has no answer."
        return PlainError(happened, "Test for that case first.", argument)
    return None


def _recursion(scene: RaisingLine) -> PlainError | None:
    stack, recording = scene.moment.state.stack, scene.moment.recording
    function, depth = Counter(frame.code for frame in stack).most_common(1)[0]
    if depth < 10:
        return None
    calls = [frame.call_step for frame in stack if frame.code == function]
    first = [call_text(recording, call) for call in calls[:3]]
    last, name = call_text(recording, calls[-1]), code(function.name)
    happened = f"{name} was called {depth:,} calls deep without returning"
    if len({*first, last}) == 1:
        advice = "Each call must be given a smaller problem, and one case must not call again."
        return PlainError(f"{happened}, always as {code(last)}.", advice)
    advice = "Check that there is a case that does not call again, and that these calls reach it."
    return PlainError(f"{happened}: {', '.join(map(code, first))}, … {code(last)}.", advice)


def _import(scene: RaisingLine) -> PlainError | None:
    if match := scene.says(r"No module named '([\w.]+)'"):
        meant = closest(match[1], sys.stdlib_module_names)
        advice = "Check the spelling. If it is a package, install it for the Python that you run."
        happened = f"This Python has no module called {code(match[1])}, and nor has this folder."
        return PlainError(happened, f"Did you mean {code(meant)}?" if meant else advice)
    if match := scene.says(r"cannot import name '(\w+)' from (partially )?.*?'([\w.]+)'"):
        advice = _suggestion(scene, match[1], []) or "Check its spelling."
        if match[2]:
            advice = "Two files import each other, or one of yours has that module's name."
        return PlainError(f"{code(match[3])} has nothing called {code(match[1])}.", advice)
    return None


def _missing_file(scene: RaisingLine) -> PlainError | None:
    calls = [n for n in scene.moment.nodes if isinstance(n, ast.Call) and called_name(n) == "open"]
    opened = [argument for call in calls for argument in call.args[:1]]
    paths = [repr(path) for node in opened if isinstance(path := scene.moment.value(node), str)]
    paths = re.findall(r": ('.*')$", scene.message) or paths
    if len(paths) != 1:
        return None
    happened = f"There is no file or folder {code(paths[0])}"
    if not re.match(r"'([/\\]|\w:)", paths[0]):
        happened += f" in {code(scene.moment.recording.settings.directory)}, where the program ran"
    return PlainError(f"{happened}.", "Check its name, with the ending, or give its whole path.")


def _no_input(scene: RaisingLine) -> PlainError | None:
    if not scene.says("EOF when reading a line"):
        return None
    happened = "`input()` asked for a line, and there was no more input."
    return PlainError(happened, "Give the program a line for each `input()` that it reaches.")


def _changed_size(scene: RaisingLine) -> PlainError | None:
    if not scene.says("changed size during iteration") or not isinstance(scene.node, ast.For):
        return None
    items = scene.node.iter
    return PlainError(
        f"Items were added or removed while the loop was going through {written(items)}.",
        f"Loop over a copy: {code(f'list({ast.unparse(items)})')}.",
        items,
    )


def _assertion(scene: RaisingLine) -> PlainError | None:
    sides = scene.moment.compared
    if sides is None:
        return None
    one = scene.moment.part(sides[0])
    if isinstance(sides[1], ast.Constant) and sides[1].value is None and one and one.value:
        return PlainError(f"{scene.being(sides[0])}.", "", sides[0])
    said = [_side(scene, name, side) for name, side in zip(("left", "right"), sides, strict=True)]
    if not any(
        text for text, side in zip(said, sides, strict=True) if not isinstance(side, ast.Constant)
    ):
        return None
    text = listed([*filter(None, said)]).rstrip(",")
    return PlainError(f"{text[0].upper()}{text[1:]}.", "", ast.Tuple(list(sides)))


def _side(scene: RaisingLine, name: str, node: ast.expr) -> str:
    part = scene.moment.part(node)
    if part and part.value is not None:
        return f"the {name} side is {code(shortened(part.value, 2 * BRIEF))}"
    if isinstance(node, ast.Attribute):  # A library's property is not recorded, but its fields are.
        field = ast.Attribute(node.value, f"_{node.attr}")
        if text := scene.moment.text(field):
            return f"the {name} side was not recorded, but {written(field)} is {code(text)},"
    return ""


_EXPLANATIONS: dict[str, Callable[[RaisingLine], PlainError | None]] = {
    "NameError": _name,
    "UnboundLocalError": _name,
    "AttributeError": _attribute,
    "TypeError": explain_type_error,
    "ZeroDivisionError": _division,
    "IndexError": _index,
    "KeyError": _key,
    "ValueError": _value,
    "RecursionError": _recursion,
    "ImportError": _import,
    "ModuleNotFoundError": _import,
    "FileNotFoundError": _missing_file,
    "EOFError": _no_input,
    "RuntimeError": _changed_size,
    "AssertionError": _assertion,
}
