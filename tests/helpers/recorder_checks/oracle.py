"""A slow, obvious tracer to check the recorder against. It shares no code with it.

`python oracle.py SCRIPT OUT EVERY` runs the script, and at every EVERY-th step copies everything
that any frame of the stack can reach.
"""

import collections
import dis
import inspect
import pickle
import re
import sys

script, out, every = sys.argv[1], sys.argv[2], int(sys.argv[3])
steps, namespaces = [], {}
SCALARS = (type(None), bool, int, float, complex, str, bytes, range)
SEQUENCES = (list, tuple, set, frozenset, collections.deque)


def copy(value, objects):
    cls = type(value)
    if cls in SCALARS:
        return ("scalar", repr(value))
    if id(value) not in objects:
        objects[id(value)] = None
        if cls in SEQUENCES:
            parts = [copy(item, objects) for item in value]
        elif cls.__module__ in ("builtins", "collections") and isinstance(value, dict):
            parts = [copy(part, objects) for pair in value.items() for part in pair]
        elif cls.__module__ == "__main__" and cls.__base__ is object:
            names = vars(value) if hasattr(value, "__dict__") else cls.__slots__
            parts = {n: copy(getattr(value, n), objects) for n in names if hasattr(value, n)}
        else:
            parts = None
        objects[id(value)] = (cls.__name__, parts)
    return ("object", id(value))


def variables(frame):
    if frame.f_code.co_flags & inspect.CO_NEWLOCALS:
        found = frame.f_locals
    else:
        if frame not in namespaces:
            namespaces[frame] = frame.f_locals
        # Python 3.12 overwrites a comprehension's variables if they are read outside a function.
        hidden = {} if sys.version_info[:2] == (3, 12) else frame.f_locals
        found = {**namespaces[frame], **hidden}
    return {
        name: value for name, value in found.items() if name.isidentifier() and name[:2] != "__"
    }


def is_printable(value, objects, seen):
    """Is it built-in data, with nothing in it that prints an address?"""
    kind, key = value
    if kind == "scalar" or key in seen:
        return True
    seen.add(key)
    parts = objects[key][1]
    return type(parts) is list and all(is_printable(part, objects, seen) for part in parts)


def starts_a_task(frame):
    is_the_loop = frame.f_code.co_name == "_run" and frame.f_globals["__name__"] == "asyncio.events"
    return is_the_loop and sys.modules["asyncio"].current_task() is not None


def trace(frame, event, arg):
    code = frame.f_code
    if code.co_filename != script:
        return None
    if event == "exception" and issubclass(arg[0], (StopIteration, StopAsyncIteration)):
        instruction = dis.opname[code.co_code[frame.f_lasti]]
        if not instruction.startswith(("CALL", "RAISE")):
            return trace
    snapshot = None
    if len(steps) % every == 0:
        objects, stack, outer = {}, [], frame
        while outer is not None:
            if outer.f_code.co_filename == script:
                stack.insert(0, {n: copy(v, objects) for n, v in variables(outer).items()})
            outer = None if starts_a_task(outer) else outer.f_back
        texts = {
            name: re.sub(" at 0x[0-9a-f]+", "", repr(value))
            for name, value in variables(frame).items()
            if is_printable(stack[-1][name], objects, set())
        }
        snapshot = (stack, objects, texts)
    steps.append((event, frame.f_lineno or code.co_firstlineno, code.co_name, snapshot))
    return trace


with open(script, "rb") as source:
    program = compile(source.read(), script, "exec")
sys.setrecursionlimit(20000)
sys.settrace(trace)
try:
    exec(program, {"__name__": "__main__"})
finally:
    sys.settrace(None)
    with open(out, "wb") as file:
        pickle.dump(steps, file, 4)
