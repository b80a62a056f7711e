"""With a model that is always right, the walker must agree with real recordings exactly."""

import os
import random
from pathlib import Path

import pytest

from scrubjay.errors import Cancelled
from scrubjay.prediction.comparison import compare
from scrubjay.prediction.neural import NeuralPredictor
from scrubjay.prediction.operations import Answer, NoAnswer
from scrubjay.prediction.wording import summary
from scrubjay.recording.capture.run import record
from scrubjay.recording.settings import Limits, RunSettings
from tests.helpers.oracle_model import Oracle
from tests.helpers.recorder_checks.pythons import PYTHONS

SAMPLES = sorted((Path(__file__).parents[1] / "samples").glob("*.py"))


def misses(recording, action, steps):
    predictor = NeuralPredictor(Oracle())
    comparisons = (compare(recording, predictor, step, action) for step in steps)
    return [
        f"step {each.step}, line {recording.step(each.step).line}: {summary(each)}"
        for each in comparisons
        if each.verdict != "match" and "dataclasses.Field" not in each.prediction.reason
    ]


def at_line(recording, line, visit=0):
    return [s.index for s in recording.steps() if (s.event, s.line) == ("line", line)][visit]


@pytest.mark.parametrize("sample", SAMPLES, ids=lambda path: path.stem)
def test_every_forward_action_is_exact_from_any_step(record_source, sample):
    recording = record_source(sample.read_text())
    everywhere = range(len(recording))
    assert misses(recording, "step-into", everywhere) == []
    assert misses(recording, "step-over", everywhere) == []
    for offset, action in enumerate(("step-return", "breakpoint", "continue")):
        assert misses(recording, action, everywhere[offset::7]) == []


@pytest.mark.parametrize("minor", range(9, 16))
def test_it_follows_every_python_that_can_be_recorded(record_source, minor):
    if not (python := PYTHONS.get(f"3.{minor}")):
        give_up = pytest.fail if os.environ.get("SCRUBJAY_REQUIRE_PYTHONS") else pytest.skip
        give_up(f"Python 3.{minor} is not installed")
    for sample in SAMPLES:
        if sample.stem == "patterns" and minor < 10:
            continue
        recording = record_source(sample.read_text(), python=python)
        steps = [step for step in recording.steps() if step.event != "return"]
        assert len(steps) > 10
        steps = [step.index for step in steps if step.function != "__annotate__"]
        missed = misses(recording, "step-into", steps)
        assert [each for each in missed if "annotations" not in each] == [], sample.stem


def statement(chance, depth, in_loop):
    name, other = chance.sample("abc", 2)
    simple = [f"{name} += {other}", f"{name} = {other} % 5", f"xs.append({name})", "pass"]
    simple += [f"{name} = 7 // {other}", f"{name} = xs[{other}]", f"{name} = half({other})"]
    simple += [f"xs = [x + {name} for x in xs[:2]]", *["break", "continue"] * in_loop]
    simple += [f"return {name}"] * (depth > 1)
    if depth > 2 or chance.random() < 0.45:
        return [chance.choice(simple)]

    def block(looping=in_loop):
        parts = (statement(chance, depth + 1, looping) for _ in range(chance.randint(1, 2)))
        return [f"    {line}" for lines in parts for line in lines]

    iterable = chance.choice(["range(2)", "xs[:2]", "(1, 0)", "twice()"])
    forms = [
        lambda: [f"if {name} > {other}:", *block(), "else:", *block()],
        lambda: [f"if {name} % 2 and xs:", *block()],
        lambda: [
            f"for {name} in {iterable}:",
            *block(True),
            *["else:", *block()][: chance.choice([0, 99])],
        ],
        lambda: ["while fuel:", "    fuel -= 1", *block(True)],
        lambda: [
            "try:",
            *block(),
            "except IndexError:",
            *block(),
            "except Exception as e:",
            *block(),
        ],
        lambda: ["try:", *block(), "finally:", f"    {name} = 1"],
    ]
    return chance.choice(forms)()


@pytest.mark.parametrize("seed", range(3))
def test_generated_programs(record_source, seed):
    chance = random.Random(seed)
    lines = ["def half(n):", "    return n // 2", "def twice():", "    yield 1", "    yield 2"]
    for number in range(6):
        body = [line for _ in range(3) for line in statement(chance, 0, False)]
        lines += [f"def f{number}(a, b, c, xs, fuel):", *(f"    {line}" for line in body)]
        lines += ["try:", f"    f{number}(1, 0, 2, [3, 0], 3)", "except Exception:", "    pass"]
    recording = record_source("\n".join(lines))
    assert len(recording) > 60
    assert misses(recording, "step-over", range(len(recording))) == []


def test_a_prediction_is_the_same_when_the_future_was_never_recorded(record_source):
    source = next(path for path in SAMPLES if path.stem == "loops").read_text()
    whole, predictor = record_source(source), NeuralPredictor(Oracle())
    for steps in (14, 66):
        short = record_source(source, limits=Limits(steps=steps))
        for action in ("step-over", "step-return", "continue"):
            last = len(short) - 1
            assert predictor.predict(short, last, action) == predictor.predict(whole, last, action)


class Fixed:
    identity = "fixed"

    def __init__(self, reply):
        self.reply = reply

    def answer(self, operations):
        return [self.reply for _ in operations]


def test_the_model_computes_and_python_does_not(record_source):
    recording = record_source("a = 2\nb = a + 3\nc = b")
    comparison = compare(recording, NeuralPredictor(Fixed(Answer(0.99, 41))), at_line(recording, 2))
    [part] = comparison.differences
    assert (part.name, part.predicted, part.actual) == ("b", "41", "5")
    assert comparison.is_confident_mismatch
    assert [(w.question, w.answer) for w in comparison.prediction.chain] == [("2 + 3", "41")]


@pytest.mark.parametrize(
    "code",
    ["s + s", "-n", "not n", "s[0]", "len(s)", "s.upper()", "f'{n}'", "f'{s}{s}'", "1 if n else 2",
     "n < 3", "list(reversed(s))", "list(zip(s, s))", "list(d.keys())", "max(s, key=ord)", "1 + 1"],
)  # fmt: skip
def test_whatever_computes_needs_the_model(record_source, code):
    recording = record_source(f"s, n, d = 'ab', 2, {{1: 2}}\nx = {code}")
    prediction = NeuralPredictor(Fixed(NoAnswer("mute"))).predict(recording, at_line(recording, 2))
    assert (prediction.state, prediction.needs_model) == (None, True)


def test_bookkeeping_needs_no_model(record_source):
    recording = record_source("def f(x):\n    return [x, -1]\nfor a, b in [(1, 2)]:\n    c = f(a)")
    predictor = NeuralPredictor(Fixed(NoAnswer("mute")))
    comparisons = [compare(recording, predictor, step) for step in range(len(recording))]
    assert {(each.verdict, each.prediction.needs_model) for each in comparisons} == {
        ("match", False)
    }


@pytest.mark.parametrize("reply", [None, "x", [1], {1: 2}, 7])
def test_nonsense_from_the_model_is_never_a_crash(record_source, reply):
    predictor = NeuralPredictor(Fixed(Answer(0.5, reply, reply if reply == [1] else None)))
    recording = record_source(next(p for p in SAMPLES if p.stem == "data").read_text())
    actions = ("step-over", "inverse-step-into")
    steps = range(len(recording))
    verdicts = {compare(recording, predictor, s, a).verdict for s in steps[::2] for a in actions}
    assert "mismatch" in verdicts


@pytest.mark.parametrize(
    ("code", "words"),
    [
        ("input()", "outside the program"),
        ("random.random()", "random"),
        ("os.getcwd()", "outside the program"),
        ("json.dumps(1)", "does not know json.dumps"),
        ("big + big", "too large"),
    ],
)
def test_it_abstains_with_a_reason(record_source, code, words):
    recording = record_source(f"import json, os, random\nbig = 'x' * 5000\nx = {code}", input="a\n")
    comparison = compare(recording, NeuralPredictor(Oracle()), at_line(recording, 3))
    assert comparison.verdict == "abstained"
    assert words in comparison.prediction.reason


def test_it_predicts_the_rest_of_a_line_and_names_the_unknown_part(record_source):
    source = "import random\ndef roll():\n return random.random()\nn=2\nx = [n + 1, roll()]\nn"
    recording = record_source(source)
    comparison = compare(recording, NeuralPredictor(Oracle()), at_line(recording, 5))
    assert comparison.verdict == "abstained"
    assert "random" in comparison.prediction.reason
    assert comparison.prediction.missing == "roll()"
    assert (
        "With ? for roll(), the rest is: x = [3, ?], on to line 6." in comparison.prediction.reason
    )


def test_an_unknown_call_that_is_over_does_not_stop_the_rest_of_its_statement(record_source):
    recording = record_source("import os\nprint(\n    os.getcwd(),\n    1,\n    2,\n)")
    assert misses(recording, "step-over", [at_line(recording, 4)]) == []


@pytest.mark.parametrize(
    "code",
    ["sum(p for p in prices)", "1 in prices", "prices==[1,2]", "max(prices)", "{1: 2}[prices[0]]",
     "[0, 1][prices[0]]", "'%d' % prices[0]", "-prices[0]", "int(prices[0])", "prices[0].real"],
)  # fmt: skip
def test_a_value_of_an_unknown_type_never_leads_to_a_guess(record_source, code):
    recording = record_source(
        f"from fractions import Fraction as D\nprices = [D(1), D(2)]\nx = {code}"
    )
    assert NeuralPredictor(Oracle()).predict(recording, at_line(recording, 3)).state is None


def test_recorded_decimals_dates_and_library_constants(record_source):
    recording = record_source("""
        import datetime, inspect
        from decimal import Decimal
        prices, day = [Decimal("1.50"), Decimal(2)], datetime.date(2024, 2, 27)
        total = sum(p for p in prices) * 3
        later = day + datetime.timedelta(weeks=1)
        gap = (later - day).days if total > 10 else None
        kind = inspect.Parameter.KEYWORD_ONLY
    """)
    lines = [step.index for step in recording.steps() if step.event == "line" and not step.depth]
    assert misses(recording, "step-over", lines[2:]) == []


def test_it_follows_enums_and_recorded_named_tuples(record_source):
    recording = record_source("""
        import enum, typing
        class Suit(enum.Enum):
            HEARTS = 1
            SPADES = 2
            def other(self):
                return Suit(3 - self.value)
        class Level(enum.IntEnum):
            LOW = 1
        class Card(typing.NamedTuple):
            suit: Suit
            rank: int = 1
        def play():
            card = Card(Suit.HEARTS)
            names = {suit: suit.name for suit in Suit}
            same = card.suit.other() is Suit["SPADES"], names[card.suit], card.suit == 1
            return card._replace(rank=Level.LOW + 1)
        play()
    """)
    steps = [s.index for s in recording.steps() if s.event == "line" and s.function == "play"]
    assert misses(recording, "step-over", steps) == []


@pytest.mark.parametrize(
    "use",
    [
        "take(items)",
        "other = items\nnext(other)",
        "[items][0].__next__()",
        "import csv\nnext(csv.reader(items))",
    ],
)
def test_an_iterator_that_other_code_has_had_is_not_guessed_at(record_source, use):
    source = f"def take(them):\n    next(them)\nitems = iter('abc')\n{use}\nx = next(items)"
    recording = record_source(source)
    step = at_line(recording, source.count("\n") + 1)
    assert "how far" in NeuralPredictor(Oracle()).predict(recording, step).reason


def test_it_steps_over_a_cached_function_with_less_than_confidence(record_source):
    recording = record_source("""
        from functools import lru_cache
        @lru_cache(maxsize=None)
        def fib(n):
            return n if n < 2 else fib(n - 1) + fib(n - 2)
        x = fib(40)
    """)
    predictor = NeuralPredictor(Oracle())
    comparison = compare(recording, predictor, at_line(recording, 5))
    assert (comparison.verdict, comparison.prediction.confidence < 0.9) == ("match", True)
    assert misses(recording, "step-over", range(4)) == []


def test_it_runs_none_of_the_program(record_source, tmp_path):
    recording = record_source("open('proof', 'w').close()\nx = 1")
    (tmp_path / "proof").unlink()
    assert NeuralPredictor(Oracle()).predict(recording, 0, "continue").state is None
    assert not (tmp_path / "proof").exists()


def test_an_endless_loop_never_exits(record_source):
    recording = record_source("n = 5\nwhile n:\n    n = n % 3 + 1", limits=Limits(steps=200))
    comparison = compare(recording, NeuralPredictor(Oracle()), 3, "continue")
    assert (comparison.verdict, comparison.prediction.state.value) == ("match", "never")


def test_it_joins_a_loop_far_from_its_start(record_source):
    recording = record_source("for i in range(20_000):\n    x = i")
    assert misses(recording, "step-over", range(len(recording))[-6:]) == []


def test_a_difference_beyond_the_cut_text_is_still_a_mismatch(record_source):
    recording = record_source("xs = list(range(900))\nxs.append(1)\npass")
    wrong = NeuralPredictor(Fixed(Answer(1.0, None, [898, 899, 2])))
    [part] = compare(recording, wrong, at_line(recording, 2)).differences
    assert part.predicted == part.actual


def test_a_failing_assert_matches_under_pytest(tmp_path):
    (tmp_path / "test_it.py").write_text("def test_it():\n    x = 1\n    assert x == 2\n")
    plugins = {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
    settings = RunSettings(module="pytest", directory=tmp_path, environment=plugins)
    recording, predictor = record(settings, tmp_path / "run.jay"), NeuralPredictor(Oracle())
    verdicts = [compare(recording, predictor, step).verdict for step in range(len(recording))]
    assert verdicts[at_line(recording, 3)] == "match"
    assert "mismatch" not in verdicts


def test_it_can_be_cancelled(record_source):
    with pytest.raises(Cancelled):
        NeuralPredictor(Oracle()).predict(record_source("x = 1 + 1"), 0, cancelled=lambda: True)
