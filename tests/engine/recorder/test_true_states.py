"""Every recorded value is what an independent, slow tracer saw, or is marked as cut or stale."""

import shutil
from pathlib import Path

import pytest

from scrubjay.recording.capture import launch
from tests.helpers.recorder_checks.agreement import check_against_oracle
from tests.helpers.recorder_checks.generated import program
from tests.helpers.recorder_checks.pythons import every_python

PROGRAMS = Path(__file__).parents[2] / "programs"


@pytest.fixture(autouse=True)
def no_safety_net(monkeypatch):
    """Short runs are rescanned at every step, which would hide the faults that we are after."""
    monkeypatch.setattr(launch, "THOROUGH_STEPS", 0)


def generated(tmp_path, seed, **sizes):
    script = tmp_path / "generated.py"
    script.write_text(program(seed, **sizes))
    return script


@every_python
@pytest.mark.parametrize("seed", range(2))
def test_a_small_heap_is_always_exact(seed, python, tmp_path):
    tally = check_against_oracle(generated(tmp_path, seed, statements=200, rounds=1), python)
    assert set(tally) == {"exact"}


@pytest.mark.parametrize("seed", range(10, 14))
def test_containers_stay_true_as_they_cross_the_item_limit(seed, tmp_path):
    tally = check_against_oracle(generated(tmp_path, seed, rounds=2), every=3, items=5)
    assert set(tally) == {"exact", "cut"}


def test_a_large_heap_is_true_or_marked(tmp_path):
    script = generated(tmp_path, 14, statements=200, rounds=2, size=3000, crowd=300)
    tally = check_against_oracle(script, every=97, items=2000)
    assert tally["cut"] > 0 and tally["stale"] < tally["exact"] / 1000


def test_a_large_heap_of_objects_with_finalizers_is_true(tmp_path):
    script = tmp_path / "program.py"
    script.write_text(
        "import random\n"
        "class Mortal:\n    def __del__(self):\n        pass\n"
        "one = Mortal()\n"
        "rows = [[[one, n, *range(40)] for n in range(25)] for _ in range(25)]\n"
        "for n in range(250):\n    random.Random(n).shuffle(rows[n % 25][n % 7])\n"
    )
    assert set(check_against_oracle(script, every=61)) == {"exact"}


@every_python
@pytest.mark.parametrize(
    "name", ["aliasing", "equal_but_changed", "generators", "coroutines", "comprehensions"]
)
def test_the_awkward_programs(name, python, tmp_path):
    script = Path(shutil.copy(PROGRAMS / f"{name}.py", tmp_path))
    assert set(check_against_oracle(script, python)) == {"exact"}


@pytest.mark.parametrize(
    "source",
    [
        "m = map(xs.append, [1, 2])\nfor _ in m:\n    pass",
        "__g = globals()\n__g['ys'] = [1]\nys.append(2)",
        "class A: pass\na = A()\nd = a.__dict__\nd['x'] = 1\na.y = 2",
        "import copy\nclass A:\n    def __reduce__(self):\n        return A, (), {'x': 1}\n"
        "    def __init__(self):\n        xs.append(self)\nb = copy.copy(A())",
        "class Log:\n    __lshift__ = xs.append\nLog() << 1",
        "xs.append(xs)\nxs[0][0] = 5",
        "import heapq\nfor n in range(99):\n    heapq.heappush(xs, n * 7 % 5)\n"
        "while xs:\n    heapq.heappop(xs)",
        "s = set()\nfor n in range(400):\n    s.add(n * 37)",
        "import collections\nd = collections.defaultdict(list)\nkeep = d\nd = d[1]",
        "def outer():\n    n = 0\n    def gen():\n        nonlocal n\n        while True:\n"
        "            n += 1\n            yield\n    g = gen()\n    next(g)\n    next(g)\nouter()",
        "def f():\n    try:\n        1 / 0\n    except Exception as e:\n"
        "        x = 1\n    y = 2\nf()",
        "async def add():\n    xs.append(await asyncio.sleep(0, 1))\n    z = 1\n"
        "import asyncio\nasyncio.run(add())",
    ],
)
def test_changes_with_no_line_to_show_for_them(source, tmp_path):
    script = tmp_path / "program.py"
    script.write_text(f"xs = []\n{source}\ndone = True\n")
    assert set(check_against_oracle(script)) == {"exact"}
