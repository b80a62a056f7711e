"""Library values and arrays: read without harm to the program, and decoded safely from any file."""

import json
import random
import textwrap

import numpy as np
import pytest

from scrubjay.errors import RecordingError
from scrubjay.recorder.heap.arrays import array_reader, element_cell
from scrubjay.recording.format.grid_cells import decode_grid
from scrubjay.recording.format.value_cells import decode
from scrubjay.recording.grid_text import change_text, grid_text
from scrubjay.recording.values import Ref
from tests.helpers.fuzzing import mutate

AWKWARD = """
import array, mmap, numpy as np, pandas as pd
from multiprocessing import shared_memory
class Nosy(np.ndarray):
    def __array_finalize__(self, other): print("finalize")
    def __getattribute__(self, name): print(name); return super().__getattribute__(name)
shm = shared_memory.SharedMemory(create=True, size=32)
shm.unlink()
shared = np.ndarray((4,), np.int64, shm.buf)
shm.close()
mapped = np.memmap("data", "u1", "w+", shape=8192)
open("data", "w").close()
memory = mmap.mmap(-1, 10)
view = memoryview(memory)
view.release()
memory.close()
raw = bytearray(1 << 20)
moved = np.ndarray((1 << 20,), "u1", raw)
raw.clear()
typed = array.array("i", [1])
typed.extend([2] * 3)
nosy = np.ndarray.view(np.zeros(2), Nosy)
endless = np.broadcast_to(1.0, (10**6, 10**6))
masked = np.ma.array([1, 2], mask=[0, 1])
odd = [np.zeros((0, 3)), np.array(7), np.zeros(1, "i4,f4"), np.array([[1, 2], [3, 4]]).T]
frame = pd.DataFrame({
    "n": pd.array([1, None]), "c": pd.Categorical(["x", None]), "o": [[1], None],
    "t": pd.to_datetime(["2024-01-01", None], utc=True), "p": pd.period_range("2024", periods=2),
}, index=pd.MultiIndex.from_tuples([("a", 1), ("b", 2)]))
series = pd.Series([1.5], ["k"], name="s")
print("done")
"""
SCALARS = """
import datetime as dt, decimal, fractions, http, ipaddress, pathlib, re, uuid
scalars = [
    decimal.Decimal(1), fractions.Fraction(1, 2), dt.date.min, dt.datetime.now(dt.UTC), dt.time(1),
    dt.timedelta(1), pathlib.Path("a/b"), uuid.UUID(int=1), ipaddress.ip_address(1),
    re.compile("a"), re.match("(?P<a>a)(b)?", "a"),
    http.HTTPStatus.OK, np.float32(1), np.str_("a"),
    np.datetime64("2024-01-01"), pd.Timestamp("2024-01-01 01:02:03.000004", tz="UTC"),
]
print(scalars)
"""


@pytest.fixture
def state(record_source):
    recording = record_source(textwrap.dedent(AWKWARD + SCALARS))
    assert recording.ending.outcome == "finished", recording.ending.reason
    return recording.state(len(recording) - 1)


def test_what_c_holds_is_not_shown_as_empty(record_source):
    recording = record_source(
        "import ctypes, numpy as np\nrows = np.rec.array([(1, 2.5)])\n"
        "hidden = [rows[0], np.asarray(rows)[0], ctypes.c_int(3)]\nend = 1\n"
    )
    assert recording.state(len(recording) - 1).locals()["hidden"] == (
        "[record(…), record(…), c_int(…)]"
    )


def test_looking_neither_crashes_nor_alters_the_program(state):
    texts, printed = state.locals(), "".join(piece.text for piece in state.recording.output)
    assert printed == f"finalize\ndone\n{texts['scalars']}\n"
    assert texts["shared"] == "array(…, shape=(4,), not read: its memory is mapped)"
    assert texts["mapped"].endswith("not read: its memory is mapped)")
    assert texts["view"] == "memoryview(…, not read: it has been released)"
    assert texts["moved"].endswith("not read: its memory is gone)")
    assert (texts["typed"], texts["nosy"]) == ("array('i', [1, 2, 2, 2])", "Nosy([0.0, 0.0])")
    assert texts["endless"].endswith("1.0, …], shape=(1000000, 1000000))")
    assert texts["masked"] == "MaskedArray([1, <NA>])"
    assert texts["odd"] == (
        "[array([], shape=(0, 3)), array(7), array([(0, 0.0)], dtype=|V8), array([[1, 3], [2, 4]])]"
    )
    assert texts["frame"] == (
        "DataFrame({'n': [1, <NA>], 'c': ['x', nan], 'o': [<list object>, None], "
        "'t': [2024-01-01T00:00:00+00:00, NaT], 'p': […]}, index=[('a', 1), ('b', 2)])"
    )


def test_one_changed_element_is_one_changed_cell():
    generator, read = random.Random(1), array_reader(np.ndarray)
    for _ in range(200):
        shape = [generator.randint(1, 90) for _ in range(generator.randint(1, 2))]
        array, most = np.zeros(shape, generator.choice("?bhfdD")), generator.choice([7, 100, 9000])
        key = tuple(generator.randrange(-size, size) for size in shape)
        cells, _ = read(array, most)
        array[key] = 1
        position, cell = element_cell(array, key, most)
        assert cells[position] != cell
        cells[position] = cell
        assert cells == read(array, most)[0]


def read_grid(text, ancestry):
    grid = decode_grid([text], ancestry)
    return grid, grid_text(grid, "array")


def test_nonsense_in_the_cells_is_refused_or_reads_without_a_traceback(state):
    store, step, generator = state.recording.store, state.step.index, random.Random(2)
    scalars = store.cells(state.lookup("scalars").number, step).cells
    refs = [value for value in state.frame.variables.values() if isinstance(value, Ref)]
    grids = [item for item in map(state.object, refs) if item.grid and item.grid.height < 100]
    refused = 0
    for _ in range(4000):
        item = generator.choice(grids)
        stored = json.loads("".join(store.cells(item.number, step).cells))
        try:
            decode(mutate(json.loads(json.dumps(generator.choice(scalars))), generator))
        except RecordingError:
            refused += 1
        try:
            grid, _ = read_grid(json.dumps(mutate(stored, generator)), item.traits.ancestry)
        except RecordingError:
            refused += 1
            continue
        rows, width = grid.kept
        for row, column in np.argwhere(np.ones((rows, width))).tolist():
            assert isinstance(grid.text(row, column) + grid.column(column).dtype, str)
            assert isinstance(grid.row_label(row) + grid.column_label(column), str)
        assert grid.changed_since(item.grid).shape == (rows, width)
        assert isinstance(change_text(item.grid, grid) + change_text(grid, item.grid), str)
    assert 2000 < refused < 8000
