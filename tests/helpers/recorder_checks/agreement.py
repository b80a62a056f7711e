"""Hold a recording to what the oracle saw."""

import os
import pickle
import shutil
import subprocess
import sys
from collections import Counter
from pathlib import Path

from scrubjay.recording.capture.run import record
from scrubjay.recording.settings import Limits, RunSettings
from scrubjay.recording.text import CUT, STALE
from scrubjay.recording.values import Cut, Ref

ORACLE = Path(__file__).with_name("oracle.py")
LARGEST_ORDERED_SET = 340


def check_against_oracle(script, python=sys.executable, every=1, items=10_000):
    """Returns how many objects were found exact, cut and stale."""
    seen = script.with_suffix(".pickle")
    environment = {**os.environ, "PYTHONHASHSEED": "1"}
    command = [python, "-B", ORACLE, script, seen, str(every)]
    subprocess.run(command, env=environment, check=True, stdout=subprocess.DEVNULL)
    expected = pickle.loads(seen.read_bytes())
    settings = RunSettings(script=script, python=python, hash_seed=1, limits=Limits(items=items))
    tally = Counter()
    with record(settings, script.with_suffix(".jay")) as recording:
        assert recording.ending.outcome == "finished", recording.ending.reason
        places = [(step.event, step.line, step.function) for step in recording.steps()]
        assert places == [step[:3] for step in expected]
        for index, (*place, snapshot) in enumerate(expected):
            if snapshot is not None:
                _check_state(recording.state(index), *snapshot, tally, f"step {index} {place}")
    return tally


def _check_state(state, stack, objects, texts, tally, where):
    assert len(state.stack) == len(stack), where
    todo = []
    for frame, variables in zip(state.stack, stack, strict=True):
        assert {name for name in frame.variables if name[:2] != "__"} == set(variables), where
        todo += [(frame.variables[name], true, name) for name, true in variables.items()]
    addresses, numbers = {}, {}
    for value, (kind, true), path in todo:
        if kind == "scalar":
            assert isinstance(value, Cut) or repr(value) == true, f"{where}: {path}"
            continue
        type_name, parts = objects[true]
        if parts is None or (isinstance(value, Ref) and addresses.get(value.number) == true):
            continue
        assert isinstance(value, Ref), f"{where}: {path}"
        if type_name != "tuple":
            assert value.number not in addresses, f"{where}: {path} is wrongly an alias"
            assert numbers.setdefault(true, value.number) == value.number, f"{where}: {path}"
        addresses[value.number] = true
        thing = state.object(value)
        assert thing.type_name == type_name, f"{where}: {path}"
        tally["stale" if thing.stale else "cut" if thing.cut else "exact"] += 1
        if not thing.stale:
            todo += _pair_up(thing, parts, f"{where}: {path}", path[-60:])
    for name, text in state.locals().items():
        if name in texts and CUT not in text and not text.endswith(STALE):
            assert text == texts[name], f"{where}: {name}"


def _pair_up(thing, parts, where, path):
    if isinstance(parts, dict):
        assert set(thing.fields) == set(parts), where
        return [(thing.fields[name], part, f"{path}.{name}") for name, part in parts.items()]
    kept = [*thing.items, *(part for entry in thing.entries for part in entry)]
    assert thing.length * (2 if thing.kind == "dict" else 1) == len(parts), where
    if thing.kind == "set" and (thing.length > LARGEST_ORDERED_SET or thing.cut):
        true = {text for kind, text in parts if kind == "scalar"}
        assert {repr(item) for item in kept if not isinstance(item, Ref)} <= true, where
        return []
    return [(value, part, f"{path}[]") for value, part in zip(kept, parts, strict=False)]


def with_witness(environment, seen, every=1):
    """The environment in which a recorded program has the witness beside it."""
    folder = seen.with_suffix(".site")
    folder.mkdir(exist_ok=True)
    shutil.copy(ORACLE.with_name("witness.py"), folder / "sitecustomize.py")
    path = os.pathsep.join(filter(None, [str(folder), environment.get("PYTHONPATH")]))
    witness = {"WITNESS_FILE": str(seen), "WITNESS_EVERY": str(every)}
    return {**environment, **witness, "PYTHONPATH": path}


def check_against_witness(recording, seen):
    """A tally of what was compared, and each value that is false with no mark."""
    tally, faults = Counter(), []
    with seen.open("rb") as file:
        while file.peek(1):
            index, (function, local, named, objects) = pickle.load(file)
            state = recording.state(index)
            assert state.step.function == function, index
            frame = state.frame
            todo = [(frame.variables, name, local[name]) for name in local]
            todo += [(frame.globals, name, named[name]) for name in named]
            shown = [each for each in todo if each[1].isidentifier() and each[1][:2] != "__"]
            where = f"{index} {Path(state.step.file).name}:{state.step.line}"
            faults += [
                f"{where} {name} is missing" for scope, name, _ in shown if name not in scope
            ]
            todo = [(scope[name], true, name) for scope, name, true in shown if name in scope]
            faults += [f"{where} {fault}" for fault in _faults(state, todo, objects, tally)]
            tally["steps"] += 1
    return tally, faults


def _faults(state, todo, objects, tally):
    done = set()
    for value, (kind, true), path in todo:
        if kind == "scalar":
            tally["scalars"] += 1
            if not isinstance(value, Cut) and repr(value)[:5000] != true:
                yield f"{path} is {true[:60]}, not {repr(value)[:60]}"
        elif not isinstance(value, Ref):
            if value is None or type(value) in (bool, int, float, str, bytes):
                yield f"{path} is an object, not {repr(value)[:60]}"
        elif objects[true] is not None and (value.number, true) not in done:
            done.add((value.number, true))
            thing, (type_name, items, length, fields) = state.object(value), objects[true]
            tally["stale" if thing.stale else "objects"] += 1
            if thing.stale or thing.kind in ("other", "method"):
                continue
            if thing.type_name != type_name:
                yield f"{path} is a {type_name}, not a {thing.type_name}"
                continue
            if items is not None and thing.length != length:
                yield f"{path} has {length} items, not {thing.length}"
            elif items is not None and _keeps_its_order(thing):
                kept = [*thing.items, *(part for entry in thing.entries for part in entry)]
                todo += [(*pair, f"{path}[]") for pair in zip(kept, items, strict=False)]
            if thing.kind == "instance" and thing.type_module != "builtins":
                for name in set(thing.fields) ^ set(fields) - {"__class__"}:
                    if name in thing.fields or thing.cls is not None:
                        yield f"{path}.{name} is wrongly there, or wrongly missing"
            shared = [name for name in thing.fields if name in fields]
            todo += [(thing.fields[name], fields[name], f"{path}.{name}") for name in shared]


def _keeps_its_order(thing):
    is_ordered_dict = "collections.OrderedDict" in thing.traits.ancestry
    return not is_ordered_dict and (thing.kind != "set" or thing.length <= LARGEST_ORDERED_SET)
