"""What unrecorded code changes is shown at once, or marked for just the steps in doubt."""

import json
import os
from pathlib import Path

import pytest

from scrubjay.recording.settings import Limits
from scrubjay.recording.text import STALE
from tests.helpers.recorder_checks.agreement import check_against_witness, with_witness
from tests.helpers.recorder_checks.generated import program_with_libraries

SAMPLES = Path(__file__).parents[1] / "samples"
WARM_UP = "for _ in range(600): pass\n"
LARGE_HEAP = "crowd = [[n] for n in range(9000)]\n"


def sample(record_source, name):
    return record_source((SAMPLES / f"{name}.py").read_text())


def at_line(recording, line):
    """The variables when the line is first about to run."""
    step = next(s for s in recording.steps() if (s.line, s.event) == (line, "line"))
    return recording.state(step.index).locals()


def final(recording):
    return recording.state(len(recording) - 1)


@pytest.mark.parametrize(
    ("name", "line", "variable", "text"),
    [
        ("bound_method_as_field", 7, "rows", r"['1,2\r\n']"),
        ("bound_method_as_field", 11, "parts", "['[1', ']']"),
        ("bound_method_as_field", 13, "parts", r"['[1', ']', 'a', '\n']"),
        ("bound_method_as_hook", 5, "seen", "[{'a': 1}]"),
        ("shared_buffer", 6, "raw", r"bytearray(b'A\x00\x00\x00')"),
        ("shared_buffer", 10, "raw2", r"bytearray(b'B\x00\x00\x00')"),
    ],
)
def test_what_was_handed_out_is_followed(record_source, name, line, variable, text):
    assert at_line(sample(record_source, name), line)[variable] == text


def test_a_buffer_that_was_shared_long_ago_is_followed(record_source):
    shared = "import ctypes\nraw = bytearray(1)\ncell = ctypes.c_byte.from_buffer(raw)\n"
    recording = record_source(f"{shared}{LARGE_HEAP}cell.value = 65\nend = 1\n")
    assert at_line(recording, 6)["raw"] == "bytearray(b'A')"


def test_an_ordered_dict_keeps_its_order_whatever_its_keys(record_source):
    recording = sample(record_source, "ordered_dict_keys")
    states = [recording.state(s.index) for s in recording.steps() if s.line == 14]
    orders = [[value for _, value in s.object(s.lookup("cache")).entries] for s in states]
    assert orders == [[2, 1]] * 10


def test_a_large_counter_that_a_library_fills_is_exact(record_source):
    recording = sample(record_source, "part_of_stale")
    for index, count in ((recording.ending.failure.step, 3000), (9004, 1500)):
        state = recording.state(index)
        counts = state.object(state.lookup("counts"))
        assert not counts.stale and abs(dict(counts.entries)["the"] - count) <= (count < 3000)


def test_a_report_on_a_csv_file_has_plain_values(record_source):
    recording = sample(record_source, "csv_report")
    states = map(recording.state, range(0, len(recording), 97))
    texts = [text for state in states for text in state.locals().values()]
    assert not [text for text in texts if text.endswith(STALE)]
    assert any(text.startswith("DictReader(") and "line_num=" in text for text in texts)


@pytest.fixture
def hidden_change(tmp_path):
    """A library changes a list that nothing nearby leads to."""
    library = tmp_path / "site-packages"
    library.mkdir()
    (library / "keeper.py").write_text("kept = []\ndef poke():\n    kept[0].append('poked')\n")
    source = (
        f"import keeper, os\n{LARGE_HEAP}keeper.kept.append(crowd[8000])\n"
        "def idle(n):\n    for _ in range(n): pass\n"
        "def main():\n    idle(3000)\n    keeper.poke()\n    idle(100)\n    END\nmain()\n"
    )
    return source, {"PYTHONPATH": str(library)}


def test_a_change_found_late_is_marked_for_just_the_steps_in_doubt(record_source, hidden_change):
    source, environment = hidden_change
    recording = record_source(source.replace("END", "row = crowd[8000]"), environment=environment)
    poke, read = (next(s.index for s in recording.steps() if s.line == line) for line in (8, 10))
    row = final(recording).object(final(recording).lookup("crowd")).items[8000]
    doubt = recording.unseen(row.number, poke + 1)
    assert doubt.start <= poke + 1 and doubt.stop == read
    assert recording.state(read - 1).text(row) == f"[8000]{STALE}"
    assert recording.state(read).text(row) == "[8000, 'poked']"
    assert doubt.start in recording.changes(row.number)
    neighbour = final(recording).object(final(recording).lookup("crowd")).items[7999]
    assert recording.state(read - 1).text(neighbour) == "[7999]"


@pytest.mark.parametrize("end", ["os._exit(0)", "getattr(os, '_exit')(0)", "idle(10**9)"])
def test_a_run_that_ends_abruptly_leaves_nothing_false(record_source, hidden_change, end):
    source, environment = hidden_change
    limits = Limits(steps=30_000)
    recording = record_source(source.replace("END", end), environment=environment, limits=limits)
    state = final(recording)
    row = state.object(state.lookup("crowd")).items[8000]
    assert state.text(row) in (f"[8000]{STALE}", "[8000, 'poked']")


def test_a_librarys_object_shows_its_fields_to_a_bounded_depth(record_source):
    recording = record_source(
        """
        import argparse, http.client, logging
        log = logging.getLogger("shop")
        log.setLevel(logging.INFO)
        parser = argparse.ArgumentParser()
        parser.add_argument("--size", type=int)
        options = parser.parse_args(["--size", "3"])
        manager = log.manager
        end = 1
        """
    )
    state = recording.state(next(s.index for s in recording.steps() if s.line == 7))
    log = state.object(state.lookup("log"))
    assert (log.fields["name"], log.fields["level"]) == ("shop", 20)
    assert state.locals()["options"] == "Namespace(size=3)"

    def registered(state):
        loggers = state.object(state.object(log.fields["manager"]).fields["loggerDict"])
        return dict(loggers.entries)["shop"], state.object(log.fields["parent"]).fields["name"]

    assert registered(state) == registered(final(recording)) == (state.lookup("log"), "root")


def test_a_library_objects_own_containers_are_followed_in_a_hot_loop(record_source):
    recording = record_source(
        LARGE_HEAP + "import contextlib\nfor n in range(1500):\n"
        "    with contextlib.ExitStack() as later:\n        later.callback(int)\n        pass\n"
    )
    states = [recording.state(step.index) for step in recording.steps() if step.line == 6]
    callbacks = [s.object(s.object(s.lookup("later")).fields["_exit_callbacks"]) for s in states]
    assert {each.length for each in callbacks[::50]} == {1}


@pytest.mark.parametrize("name", ["pop_front", "str_concat", "counter", "own_list"])
def test_a_small_change_to_a_large_object_takes_little_disk(record_source, name):
    source = (Path(__file__).parents[3] / "workloads" / "cliffs" / f"{name}.py").read_text()
    recording = record_source(source, arguments=("4000",))
    assert recording.path.stat().st_size < 40 * len(recording)
    assert not json.dumps(final(recording).locals()).count(STALE)


@pytest.mark.parametrize("seed", [0, 1, 7])
def test_long_programs_with_libraries_callbacks_and_threads(record_source, tmp_path, seed):
    seen = tmp_path / "run.seen"
    environment = with_witness({"PYTHONPATH": os.fspath(tmp_path)}, seen, every=150)
    recording = record_source(program_with_libraries(seed), environment=environment)
    assert recording.ending.outcome == "finished" and len(recording) > 15_000
    tally, faults = check_against_witness(recording, seen)
    assert faults == []
    assert len(recording.threads) > 1 and tally["stale"] < tally["objects"] / 50


@pytest.mark.parametrize(
    "body",
    [
        "with ExitStack() as used:\n        for k in range(n % 7 // 6): used.callback(idle)\n"
        "        idle()",
        "used = Refusal(n)",
        "used = [n]\n    idle()\n    used or 0\n    same(used).append(1)",
        "used = table\n    used[str(isinstance(n, Sized) or n % 70)] = [n]",
    ],
)
def test_what_a_hot_line_reads_is_not_marked(record_source, body):
    recording = record_source(
        f"from collections.abc import Sized\nfrom contextlib import ExitStack\n{LARGE_HEAP}"
        "table = {}\ndef idle():\n    return isinstance(0, Sized)\n"
        "def same(value):\n    return value\n"
        "class Refusal(Exception):\n    def __init__(used, n):\n"
        "        Exception.__init__(used, used.text())\n"
        "    def text(used):\n        return idle() or used.args\n"
        f"def work(n):\n    {body}\nfor n in range(1200): work(n)\n"
    )
    (lines,) = [source.split("\n") for source in recording.sources.values()]
    steps = [s for s in recording.steps() if s.event == "line" and "used" in lines[s.line - 1]]
    texts = [recording.state(step.index).locals().get("used", "") for step in steps[::13]]
    assert len(texts) > 80 and not [text for text in texts if text.endswith(STALE)]


def test_an_edit_that_the_analysis_misses_is_found_in_a_dictionary(record_source):
    """Its version is carried through the line's own edit, which must not hide the other one."""
    recording = record_source(
        f"import abc\n{LARGE_HEAP}class Key(abc.ABC): pass\n"
        "table = dict.fromkeys(range(500))\nsly = abs\n"
        "def work():\n    isinstance(table, Key)\n    table[1] = sly(7)\n"
        "for n in range(50): work()\nsly = table.pop\nwork()\nsly = abs\nwork()\nend = 1\n"
    )
    table = final(recording).object(final(recording).lookup("table"))
    assert table.stale or 7 not in dict(table.entries)


def test_an_object_that_changes_its_class_beside_a_library(record_source):
    recording = record_source(
        LARGE_HEAP + "import copy\nclass Real: pass\nclass Lazy:\n"
        "    def wake(self):\n        copy.copy(1)\n        self.__class__ = Real\n"
        "for n in range(20):\n    lazy = Lazy()\n    lazy.wake()\nend = 1\n"
    )
    assert recording.ending.outcome == "finished"
    assert final(recording).locals()["lazy"] == "Real()"


def test_a_subclass_of_partial_shows_what_it_wraps(record_source):
    recording = record_source(
        "import functools\nclass Bound(functools.partial): pass\nb = Bound(max, 3)\nend = 1\n"
    )
    fields = final(recording).object(final(recording).lookup("b")).fields
    assert set(fields) == {"func", "args", "keywords"}
    assert final(recording).text(fields["args"]) == "(3,)"


@pytest.mark.parametrize("made", ["(float): pass", "(complex): pass"])
def test_a_subclass_of_a_number_does_not_change_by_being_read(record_source, made):
    recording = record_source(
        f"import copy\nclass Number{made}\nnumbers = [Number(t) for t in ('1.5', '0', 'nan')]\n"
        "for _ in range(9): copy.copy(numbers)\nend = 1\n"
    )
    items = final(recording).object(final(recording).lookup("numbers")).items
    assert [len(recording.changes(item.number)) for item in items] == [1, 1, 1]
