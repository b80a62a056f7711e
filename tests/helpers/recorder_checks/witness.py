"""An independent look at a program while it is being recorded. It shares no code with the recorder.

The oracle runs a program a second time, which is no use where two runs differ: threads, clocks,
test suites. This file is loaded as `sitecustomize` beside the recorder instead, and takes from it
only the moment of each step. Now and then it copies what the running frame's variables, and the
globals that its code names, lead to.
"""

import collections
import os
import pickle
import random
import sys
import types

IS_RECORDED = any(folder.endswith("tracing") for folder in sys.path_importer_cache)
OUT = IS_RECORDED and os.environ.pop("WITNESS_FILE", None)
EVERY = int(os.environ.get("WITNESS_EVERY", 1))
SCALARS = (type(None), bool, int, float, str, bytes)
SEQUENCES = (list, tuple, set, frozenset, collections.deque)
MOST_OBJECTS, MOST_PARTS = 150, 3000
chance, dumps, get_frame, process = random.Random(1).random, pickle.dumps, sys._getframe, os.getpid
is_subclass, write = issubclass, os.write
del sys.modules["random"]  # The recorder seeds it when the program imports it.


def fields_of(value):
    fields = {}
    for base in type.__getattribute__(type(value), "__mro__"):
        members = type.__getattribute__(base, "__dict__")
        has_fields = "__slots__" in members or "keywords" in members  # The latter: `partial`.
        for name, member in members.items():
            if name == "__dict__" and type(member) is types.GetSetDescriptorType:
                fields.update(member.__get__(value))
            elif type(member) is types.MemberDescriptorType and has_fields and name[:2] != "__":
                try:
                    fields[name] = member.__get__(value)
                except AttributeError:
                    continue
    return fields


def parts_of(value):
    """Its items, in no order where the order is hard to get, and its fields."""
    cls = type(value)
    if is_subclass(cls, dict):
        pairs = list(dict.items(value))
        return [part for pair in pairs[:MOST_PARTS] for part in pair], len(pairs), fields_of(value)
    for base in SEQUENCES:
        if is_subclass(cls, base):
            items = list(base.__iter__(value))
            return items[:MOST_PARTS], len(items), fields_of(value)
    if is_subclass(cls, (type, types.ModuleType, types.FunctionType, BaseException)):
        return None
    return None, 0, fields_of(value)


def snapshot(frame):
    variables = dict(frame.f_locals) if frame.f_code.co_flags & 2 else {}
    names = [name for name in frame.f_code.co_names if name in frame.f_globals]
    todo, objects = [], {}

    def copy(value):
        if any(type(value) is cls for cls in SCALARS):
            is_huge = type(value) is int and value.bit_length() > 4000
            return ("scalar", None if is_huge else repr(value)[:5000])
        if id(value) not in objects:
            objects[id(value)] = None
            todo.append(value)
        return ("object", id(value))

    local = {name: copy(value) for name, value in variables.items()}
    named = {name: copy(frame.f_globals[name]) for name in names}
    for count, value in enumerate(todo):
        parts = parts_of(value) if count < MOST_OBJECTS else None
        if parts is not None:
            items, length, fields = parts
            objects[id(value)] = (
                type.__getattribute__(type(value), "__name__"),
                None if items is None else [copy(item) for item in items],
                length,
                {name: copy(part) for name, part in fields.items() if type(name) is str},
            )
    return frame.f_code.co_name, local, named, objects


def frame_of_a_test_begins(row):
    global latest_test
    test = latest_test if any(row[8:12]) else os.environ.get("PYTEST_CURRENT_TEST")  # By its depth.
    is_new, latest_test = test != latest_test, test
    return is_new


class Rows(bytearray):
    """The recorder adds to this at each step."""

    def __iadd__(self, row):
        global steps, steps_in_test
        steps_in_test += 1
        # Most of a suite's steps are in a few long tests, so look more often early in each.
        if chance() * min(EVERY, steps_in_test + EVERY // 100) < 1 and process() == first_process:
            frame = get_frame(1)
            while "_scrubjay_recorder" in frame.f_globals.get("__name__", ""):
                frame = frame.f_back
            write(file, dumps((steps, snapshot(frame))))
        if frame_of_a_test_begins(row):
            steps_in_test = 0
        steps += 1
        return super().__iadd__(row)


if OUT:
    steps, steps_in_test, latest_test = 0, 0, None
    first_process, file = process(), os.open(OUT, os.O_WRONLY | os.O_CREAT | os.O_TRUNC)
    starter = get_frame()
    while "recorder" not in starter.f_locals:
        starter = starter.f_back
    starter.f_locals["recorder"].journal.rows = Rows()
    del starter
    sys.setswitchinterval(
        0.5
    )  # A thread that was stopped half way through a look would see two moments.
