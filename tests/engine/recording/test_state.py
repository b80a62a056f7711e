"""What a recording holds besides raw variables, and how its values read."""

import random
import sys
from dataclasses import replace

import pytest

from scrubjay.recording.capture.run import record
from scrubjay.recording.recording import Recording
from scrubjay.recording.settings import Limits, RunSettings, VariableEdit
from scrubjay.recording.state import NotPlainData

PRELUDE = """
import array, collections, dataclasses, datetime, decimal, enum, fractions, pathlib, types
Point = collections.namedtuple("Point", "x y")
@dataclasses.dataclass(slots=True)
class Box:
    size: object
class Colour(enum.Enum):
    RED = 1
class Missing(KeyError):
    pass
ring = {}
ring["self"] = [ring]
"""
AS_REPR = """
Point(1, [2])
Box(Box({1: (2,)}))
Colour.RED
Missing("key", 2)
ValueError()
ring
[[[[[[["deep"]]]]]]]
[set(), frozenset(), frozenset({1}), (), {8, 1, 64}, 1e100, float("nan"), -0.0, 1 + 2j, ...]
["it's", '"', "\\ud83d\\udc26", "\\U0001f426", b"\\x00\\xff", bytearray(b"ab"), range(1, 9, 2)]
"x" * 900
10**900
collections.deque([1, 2], maxlen=5)
collections.Counter("abbccc")
collections.OrderedDict(b=1, a=2)
collections.defaultdict(int, a=1)
[collections.ChainMap({1: 2}, {}), collections.UserList([1]), collections.UserDict(a=1)]
[{1: 2}.keys(), {1: 2}.values(), {1: 2}.items(), slice(1, None), int, len]
types.SimpleNamespace(a=1)
array.array("i", [1, 2])
datetime.datetime(2020, 1, 2, 3, 4, tzinfo=datetime.timezone.utc)
[datetime.timedelta(1), decimal.Decimal("1.10"), fractions.Fraction(1, 3)]
pathlib.PurePosixPath("a/b")
""".strip().split("\n")


def final(recording):
    return recording.state(len(recording) - 1)


def printed(recording):
    return "".join(piece.text for piece in recording.output if piece.stream == "stdout")


def test_values_read_as_repr_gave_them(record_source):
    lines = [f"v{n} = {text}\nprint(ascii(repr(v{n})))" for n, text in enumerate(AS_REPR)]
    recording = record_source(PRELUDE + "\n".join(lines))
    texts = final(recording).locals()
    assert [ascii(texts[f"v{n}"]) for n in range(len(AS_REPR))] == printed(recording).splitlines()


def test_arrays_and_frames_read_well_and_follow_changes(record_source):
    recording = record_source(
        """
        import numpy, pandas
        a = numpy.zeros((2, 2), "int32")
        view = a[0]
        view += 7
        big, number = numpy.arange(1000.0), numpy.float64(2)
        frame = pandas.DataFrame({"name": ["x", "y"], "mark": [1.5, 2.0]})
        frame.loc[0, "mark"] = 9
        column = frame.set_index("name")["mark"]
        """
    )
    texts = final(recording).locals()
    assert texts["a"] == "array([[7, 7], [0, 0]], dtype=int32)"
    assert texts["big"].startswith("array([0.0, 1.0, ") and texts["big"].endswith(
        "…], shape=(1000,))"
    )
    assert "2.0" in texts["number"]
    assert texts["frame"] == "DataFrame({'name': ['x', 'y'], 'mark': [9.0, 2.0]})"
    assert texts["column"] == "Series([9.0, 2.0], index=['x', 'y'], name='mark')"


def test_what_is_too_large_is_marked_as_cut(record_source):
    source = "text, number, items = 'x' * 10**6, 7**9000, [[0] * 9]"
    state = final(record_source(source, limits=Limits(items=3)))
    assert state.locals()["items"] == "[[0, 0, 0, …]]"
    for name, text in state.locals().items():
        assert "…" in text and len(text) < 1100
        with pytest.raises(NotPlainData):
            state.python(state.lookup(name))


def test_seeking_equals_replaying(record_source):
    path = record_source(
        """
        def main():
            wide, log = [0] * 3000, []
            for n in range(9000):
                wide[n * 7 % 30] = n
                log.append(n)
        main()
        """,
        limits=Limits(items=2500),
    ).path

    def look(recording, step):
        state = recording.state(step)
        things = [state.object(state.lookup(name)) for name in ("wide", "log")]
        return state.locals(), [(thing.length, thing.items[-1:]) for thing in things]

    with Recording.open(path) as in_order, Recording.open(path) as shuffled:
        steps = list(range(7, len(in_order) - 1, 211))
        expected = {step: look(in_order, step) for step in steps}
        random.Random(1).shuffle(steps)
        assert {step: look(shuffled, step) for step in steps} == expected
        assert expected[max(steps)][1][1][0] > 8900


def test_a_generator_keeps_its_frame_and_says_how_it_leaves(record_source):
    recording = record_source(
        "def g():\n    yield 1\n    yield 2\nit = g()\nnext(it)\nit.throw(KeyError)"
    )
    inner = [step for step in recording.steps() if step.function == "g" and step.event != "line"]
    assert len({step.frame for step in inner}) == 1
    assert [step.detail or step.event for step in inner] == [
        "call",
        "yield",
        "resume",
        "exception",
        "unwind",
    ]
    assert recording.ending.failure.step == inner[3].index


def test_a_generator_that_resumes_unannounced_is_followed(record_source):
    recording = record_source(
        """
        def inner():
            try:
                yield
            except KeyError:
                return 5
        def outer():
            got = yield from inner()
            yield got
        it = outer()
        next(it)
        result = it.throw(KeyError)
        """
    )
    step = next(step for step in recording.steps() if step.line == 8)
    assert recording.state(step.index).locals() == {"got": "5"}
    assert [frame.code.name for frame in recording.state(step.index).stack] == ["<module>", "outer"]


def test_threads_are_told_apart(record_source):
    recording = record_source(
        """
        import threading
        def work(n):
            done.append(n)
        done = []
        for n in range(2):
            thread = threading.Thread(target=work, args=[n], name=f"worker {n}")
            thread.start()
            thread.join()
        """
    )
    assert list(recording.threads) == ["MainThread", "worker 0", "worker 1"]
    returns = [s for s in recording.steps() if (s.function, s.event) == ("work", "return")]
    states = [recording.state(step.index) for step in returns]
    assert [(s.step.thread, s.text(s.lookup("done"))) for s in states] == [
        (1, "[0]"),
        (2, "[0, 1]"),
    ]


def test_output_belongs_to_the_line_that_wrote_it(record_source):
    recording = record_source("def f():\n    return 1\nprint(f())\n")
    piece = recording.output[0]
    assert (recording.step(piece.step).event, recording.step(piece.line_step).line) == ("return", 3)


def test_a_run_can_be_repeated_from_its_settings(record_source, tmp_path):
    source = "import random\nprint(random.random(), hash('a'), input())"
    first, other = record_source(source, input="é\n"), record_source(source, input="é\n")
    assert printed(first).endswith("é\n")
    assert (
        printed(record(first.settings, tmp_path / "again.jay")) == printed(first) != printed(other)
    )


def test_an_edit_takes_effect_at_its_step(record_source, tmp_path):
    first = record_source("def f(n):\n    n += 1\n    return n\nprint(f(1))")
    step = next(step for step in first.steps() if step.line == 2)
    edit = VariableEdit(step.index, "n", "40", line=2)
    edited = record(replace(first.settings, edit=edit), tmp_path / "edited.jay")
    assert (edited.state(step.index).locals(), printed(edited)) == ({"n": "40"}, "41\n")
    elsewhere = record(replace(first.settings, edit=replace(edit, line=3)), tmp_path / "other.jay")
    assert (elsewhere.ending.outcome, printed(elsewhere)) == ("stopped", "")


@pytest.fixture
def project(tmp_path):
    library = tmp_path / ".venv" / "lib" / "site-packages"
    library.mkdir(parents=True)
    (library / "third.py").write_text("def fill(xs):\n    xs.append(1)\n")
    (tmp_path / "parts").mkdir()
    (tmp_path / "parts" / "own.py").write_text("def double(n):\n    return 2 * n\n")
    return {"environment": {"PYTHONPATH": str(library)}}


@pytest.mark.parametrize(
    ("options", "functions"),
    [
        ({}, {"<module>", "main", "double"}),
        ({"include": ("third",)}, {"<module>", "main", "double", "fill"}),
        ({"exclude": ("parts/",)}, {"<module>", "main"}),
        ({"exclude": ("ow*.py",)}, {"<module>", "main"}),
        ({"start_at": "main"}, {"main", "double"}),
    ],
)
def test_which_code_is_recorded(record_source, project, options, functions):
    recording = record_source(
        """
        import third
        from parts.own import double
        def main():
            xs = [double(1)]
            third.fill(xs)
            return xs
        main()
        """,
        **project,
        **options,
    )
    assert {step.function for step in recording.steps()} == functions
    leaving = next(s for s in recording.steps() if (s.function, s.event) == ("main", "return"))
    assert recording.state(leaving.index).locals() == {"xs": "[2, 1]"}


@pytest.mark.parametrize("runner", ["pytest", "unittest"])
def test_each_test_is_listed_with_its_result(tmp_path, runner):
    (tmp_path / "test_it.py").write_text(
        "import unittest\n"
        "class T(unittest.TestCase):\n"
        "    def test_a(self):\n        assert 1\n"
        "    def test_b(self):\n        xs = [1]\n        assert xs == [2]\n"
        "    def test_c(self):\n        self.skipTest('no')\n"
    )
    environment = {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
    settings = RunSettings(module=runner, directory=tmp_path, environment=environment)
    with record(replace(settings, python=sys.executable), tmp_path / "run.jay") as recording:
        results = [note.data for note in recording.notes("test")]
        assert [(r["name"][-6:], r["outcome"]) for r in results] == [
            ("test_a", "passed"),
            ("test_b", "failed"),
            ("test_c", "skipped"),
        ]
        state = recording.state(results[1]["failure"]["step"])
        assert (state.step.line, state.locals()["xs"]) == (7, "[1]")
        assert set(state.locals()) == {"self", "xs"}
        assert (recording.ending.outcome, recording.ending.exit_code) == ("exited", 1)


def test_a_finalizer_is_recorded(record_source):
    recording = record_source(
        """
        class Lock:
            def __del__(self):
                log.append("released")
        def main():
            lock = Lock()
            del lock
            return len(log)
        log = []
        main()
        """
    )
    assert final(recording).locals()["log"] == "['released']"

    assert "__del__" in {step.function for step in recording.steps()}


def test_small_data_stays_exact_in_a_program_with_much_code(record_source):
    functions = "".join(f"def f{n}(): pass\n" for n in range(700))
    loop = (
        "import os\nxs = []\nfor n in range(900):\n    exec('xs.append(n % 2)')\n    del xs[:-2]\n"
    )
    assert final(record_source(functions + loop)).locals()["xs"] == "[0, 1]"
