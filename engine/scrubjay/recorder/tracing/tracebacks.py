"""Exceptions as the program should see them, and as the recording describes them."""

from __future__ import annotations

from sys import modules
from types import ModuleType

from ..heap.classes import find_member, inherits, is_written_in_python, module_of, mro_of, name_of
from ..heap.scalars import LONGEST_TEXT, is_basic, short_text
from ..paths import abspath
from ..selection import RECORDER_FOLDER, is_in_standard_library, module_name
from .frames import Frame

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from types import FrameType, TracebackType
    from typing import Any

_TRACEBACK: Any = vars(BaseException)["__traceback__"]
_ARGUMENTS: Any = vars(BaseException)["args"]
_BRACKETS = {id(list): "[]", id(tuple): "()", id(set): "{}", id(dict): "{}"}
_ITEMS_SHOWN = 30
_OUR_LAUNCHER = ("startup/isolated.py", "startup\\isolated.py")


def entries(error: BaseException) -> Iterator[TracebackType]:
    entry = _TRACEBACK.__get__(error)
    while entry is not None:
        yield entry
        entry = entry.tb_next


def is_ours(frame: FrameType) -> bool:
    """The recorder's, or one of its private copies of a standard module."""
    file = frame.f_code.co_filename
    module = modules.get(module_name(frame))
    is_private = is_in_standard_library(file) and (
        module is None or (type(module) is ModuleType and vars(module) is not frame.f_globals)
    )
    return is_private or file.startswith(RECORDER_FOLDER)


def hide_our_frames(entry: TracebackType | None, refused: FrameType | None, thorough: bool) -> None:
    """Also hide a frame that was `refused` entry, and a double entry that a failing trace function
    left. Unless `thorough`, look only just past `entry`: unwinding calls this for every frame."""
    while entry is not None:
        following = entry.tb_next
        while following is not None and (
            is_ours(following.tb_frame)
            or following.tb_frame is refused
            or (following.tb_frame is entry.tb_frame and _leads_to_ours(following))
        ):
            following = entry.tb_next = following.tb_next
        entry = following if thorough else None


def _leads_to_ours(entry: TracebackType) -> bool:
    return entry.tb_next is not None and is_ours(entry.tb_next.tb_frame)


def follower(frame: FrameType) -> Frame | None:
    owner = getattr(frame.f_trace, "__self__", None)
    return owner if type(owner) is Frame else None


def report(error: BaseException) -> str:
    """One of our own failures, for a bug report. It names no value of the program's."""
    lines = ["Traceback (most recent call last):"]
    for entry in entries(error):
        code = entry.tb_frame.f_code
        lines.append(f'  File "{code.co_filename}", line {entry.tb_lineno}, in {code.co_name}')
    return "\n".join([*lines, f"{name_of(type(error))}: {_message(error)[:200]}"])


def was_uncaught(error: Any) -> bool:
    """Test runners and consoles also leave an exception in `sys.last_value`."""
    outermost = next(entries(error), None)
    caller = outermost and outermost.tb_frame.f_back
    return caller is None or caller.f_code.co_filename.endswith(_OUR_LAUNCHER)


def describe(error: Any) -> dict[str, object]:
    """The fields of the recording's `Failure`."""
    step = file = line = library = None
    for entry in entries(error):
        followed = follower(entry.tb_frame)
        library = _library_function(entry.tb_frame) if followed is None else None
        if followed is not None and followed.raised and id(error) in followed.raised:
            step = followed.raised[id(error)]
            file, line = abspath(entry.tb_frame.f_code.co_filename), entry.tb_lineno
    cls = type(error)
    message = _message(error)
    if module_of(cls) == "builtins" and inherits(cls, SyntaxError) and is_basic(error.msg):
        message = str(error.msg)
        if step is None and type(error.filename) is str and type(error.lineno) is int:
            file, line = abspath(error.filename), error.lineno
    place = {"step": step, "file": file, "line": line, "library": library}
    return {"type_name": name_of(cls), "message": message, **place}


def _library_function(frame: FrameType) -> str | None:
    """None for the frames that a traceback would hide: imports, and test runners' own checks."""
    module, code = module_name(frame), frame.f_code
    hidden = dict.get(frame.f_globals, "__unittest") or "__tracebackhide__" in code.co_varnames
    if hidden or code.co_filename.startswith("<") or is_ours(frame):
        return None
    return f"{module}:{code.co_name}" if module else None


def _message(error: BaseException) -> str:
    """`str(error)`, unless that would run the program's code."""
    arguments = _ARGUMENTS.__get__(error)
    built_in = next(base for base in mro_of(type(error)) if not is_written_in_python(base))
    if all(is_basic(part) and short_text(part) != "…" for part in arguments):
        return str(find_member(built_in, "__str__")(error))[:LONGEST_TEXT]
    texts = (part[:LONGEST_TEXT] if type(part) is str else safe_repr(part) for part in arguments)
    return ", ".join(texts)[:LONGEST_TEXT]


def safe_repr(value: Any, depth: int = 3) -> str:
    """The start of a `repr`, as far as it needs none of the program's code."""
    cls = type(value)
    brackets = _BRACKETS.get(id(cls))
    if brackets is None or not depth:
        return short_text(value)
    if not value:
        return repr(value)
    if cls is dict:
        pairs = list(value.items())[:_ITEMS_SHOWN]
        parts = [f"{safe_repr(key, 1)}: {safe_repr(item, depth - 1)}" for key, item in pairs]
    else:
        parts = [safe_repr(item, depth - 1) for item in list(value)[:_ITEMS_SHOWN]]
    end = ", …" if len(value) > _ITEMS_SHOWN else "," * (cls is tuple and len(value) == 1)
    return brackets[0] + ", ".join(parts) + end + brackets[1]
