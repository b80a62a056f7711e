import ast
import os

import pytest

from scrubjay.navigation.workings import workings
from tests.helpers.generated_lines import place_of, program, real_values
from tests.helpers.recorder_checks.pythons import every_python

LINES = int(os.environ.get("SCRUBJAY_TEST_LINES", "120"))


def first_steps(recording):
    return {s.line: s.index for s in reversed(list(recording.steps())) if s.event == "line"}


def worked(recording, line):
    found = workings(recording, first_steps(recording)[line])
    return [f"{found.filled(part)} → {part.outcome}" for part in found.parts]


@every_python
def test_each_part_is_what_python_really_made_of_it(record_source, python):
    source, lines = program(os.environ.get("SCRUBJAY_TEST_SEED", "0"), LINES)
    recording, truth = record_source(source, python=python), real_values(source)
    steps, known, unknown = first_steps(recording), 0, 0
    for line in lines:
        found, real = workings(recording, steps[line]), truth.get(line, [])
        statement, rest = source.split("\n")[line - 1 : line + 1], iter(real)
        updated = [n.target for p in found.parts if isinstance(n := p.node, ast.AugAssign)]
        for part in found.parts:
            augmented = "= " in statement[0] and statement[0].split()[1] in ("+=", "-=")
            if part.raises or (augmented and (part.start == 8 or part.node in updated)):
                continue
            if part.value is None:
                unknown += 1
                continue
            value = next((text for place, text in rest if place == place_of(part.node)), None)
            assert value is not None, f"{part.source} did not run there, in {statement}"
            assert value == part.value or "<" in value or "{" in value, (part.source, statement)
            known += 1
    assert known > 8 * unknown


def test_a_line_is_worked_out_a_part_at_a_time(record_source):
    recording = record_source("def f(n): return n * 4 + 1\na, b, c = 2, 3, 4\nx = a + b * f(c)")
    parts = ["a → 2", "b → 3", "c → 4", "f(4) → 17", "3 * 17 → 51", "2 + 51 → 53"]
    assert worked(recording, 3) == parts
    found = workings(recording, first_steps(recording)[3])
    assert found.stage(4) == ("x = 2 + ", "3 * 17", "")
    assert found.at(3, 10).source == "b * f(c)"
    assert recording.step(found.parts[3].call).function == "f"


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("n = 0\nn and 1 / n", ["n → 0", "0 and 1 / n → 0"]),
        ("q = [1, 2]\nq.pop() - len(q)", ["[1, 2].pop() → 2", "len([1]) → 1", "2 - 1 → 1"]),
        ("n = -3\n(n + 1) ** 2", ["-3 + 1 → -2", "(-2) ** 2 → 4"]),
        ("t = 5\nt += t * 2", ["5 * 2 → 10", "5 += 10 → 15"]),
        ("q = [1]\nprint(q[1] + len(q))", ["q → [1]", "[1][1] → raises IndexError"]),
        ("pass\nn = int(input()) + 1", ["input() → '41'", "int('41') → 41", "41 + 1 → 42"]),
        ("import os\nn = len(os.sep)", ["len(os.sep) → 1"]),
        (
            "import os\nos.getpid() > 0",
            ["os.getpid() > 0 → not known: one of its parts is not known"],
        ),
        (
            "from decimal import Decimal; d = Decimal('1.5')\nprint((d * 2 + 1).sqrt())",
            ["Decimal('4.0').sqrt() → Decimal('2.0')", "print(Decimal('2.0')) → None"],
        ),
        ("import numpy; a = numpy.arange(3)\nint(a[1:].sum()) * 2", ["3 * 2 → 6"]),
        ("g = (n * 2 for n in [4, 5])\nnext(g) - next(g)", ["next(g) → 10", "8 - 10 → -2"]),
        ("é = 'ü'\n'ß' + é * 2", ["'ü' * 2 → 'üü'", "'ß' + 'üü' → 'ßüü'"]),
    ],
)
def test_parts(record_source, source, expected):
    found = worked(record_source(source, input="41\n"), 2)
    assert [part for part in found if part in expected] == expected
    assert found[-1] == expected[-1]


@every_python
def test_an_await_gives_what_the_coroutine_returned(record_source, python):
    source = """
        import asyncio
        async def slow(n):
            await asyncio.sleep(0)
            return n + 1
        async def job(n):
            print(await slow(n) * 2)
        async def main():
            await asyncio.gather(job(1), job(10))
        asyncio.run(main())
    """
    assert "2 * 2 → 4" in worked(record_source(source, python=python), 6)


def test_a_line_whose_end_is_hidden_gives_nothing_away(record_source):
    recording = record_source("a = 1\nb = a + 1\nc = 3")
    step = first_steps(recording)[2]
    assert workings(recording, step, stop=step + 1) is None
    assert workings(recording, step, stop=step + 2).parts[-1].value == "2"


def test_costly_parts_are_not_worked_out_again(record_source):
    recording = record_source("n = 10**7\nprint(len('a'.zfill(n)), len('%*d' % (n, 1)))")
    assert "too much" in worked(recording, 2)[1]
