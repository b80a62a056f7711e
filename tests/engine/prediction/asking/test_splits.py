"""Law: with a model that is right about short operands, every split gives what Python gives."""

import copy
import itertools
import random

import pytest

from scrubjay.prediction.abstention import Abstention
from scrubjay.prediction.asking import container_splits, number_splits, text_splits
from scrubjay.prediction.asking.calculator import Calculator, OperationFailed, RememberingModel
from scrubjay.prediction.operations import Answer, NoAnswer, Operation
from tests.helpers.oracle_model import Oracle

PLANNED = sorted({*container_splits.SPLITS, *text_splits.SPLITS, *number_splits.SPLITS})
SET_OPERATIONS = ("|", "&", "-", "^", "union", "intersection", "difference")


class Unsure(Oracle):
    """Right about everything, but unsure of one operation, which is therefore asked in pieces."""

    def __init__(self, operation):
        super().__init__()
        self.doubted = repr(operation)

    def answer_one(self, operation):
        answer = super().answer_one(operation)
        if repr(operation) == self.doubted:
            return Answer(0.1, answer.value, answer.changed, answer.exception)
        return answer


def text(chance, longest=30):
    alphabet = chance.choice(["ab", "ab ,", "aA1 \n", "ab-", "AB 1", " a"])
    return "".join(chance.choices(alphabet, k=chance.randint(0, longest)))


def numbers(chance):
    return [chance.randint(0, 9) for _ in range(chance.randint(0, 25))]


def whole(chance):
    makers = [
        *[text, numbers] * 2,
        lambda c: tuple(numbers(c)),
        lambda c: set(numbers(c)),
        lambda c: range(c.randint(0, 30)),
        lambda c: dict.fromkeys(numbers(c), 1),
        lambda c: list(text(c)),
        lambda c: c.randint(1, 999),
        lambda c: c.choice([c.randint(-99, 99), c.randint(-99, 99) / 4]),
        lambda c: c.choice(["{} {:>3}!", "{1!r}{0}"]),
    ]
    return chance.choice(makers)(chance)


def small(chance):
    bounds = [chance.choice([None, chance.randint(-30, 30)]) for _ in range(2)]
    options = [chance.randint(-30, 30), chance.randint(0, 9), chance.randint(1, 999)]
    options += [text(chance, 1), text(chance, 2), text(chance, 3), {97: "z", 98: None, 32: 95}]
    return chance.choice([*options, slice(*bounds, chance.choice([None, 1, 2, -1, -3, 7]))])


def operands_for(chance, name):
    first = whole(chance)
    rest = [
        chance.choice([small, small, whole])(chance) for _ in range(chance.choice([0, 1, 1, 2]))
    ]
    if name.endswith("maketrans"):
        return ("abc", "xyz", text(chance, 2)) if "." in name else ("", {"a": text(chance, 2)})
    if name in SET_OPERATIONS and chance.random() < 0.5:
        return set(numbers(chance)), set(numbers(chance))
    if name == "isinstance":
        rest = [list]
    if name in ("==", "!=", "<", ">=") and isinstance(first, str | list) and chance.random() < 0.5:
        rest = [first[: chance.randint(0, 40)]]
    if name in ("in", "not in", "join") and rest:
        return (rest[0], first)
    return (first, *rest)


def effect(calculator, operation):
    operands = copy.deepcopy(operation.operands)
    try:
        value = calculator.compute(operation.kind, operation.name, operands, {})
    except OperationFailed as failure:
        return failure.name
    return value, [list(each.items()) if isinstance(each, dict) else each for each in operands]


@pytest.mark.parametrize(("kind", "name"), PLANNED)
def test_pieces_agree_with_the_whole(kind, name):
    chance, split = random.Random(name), 0
    for _ in range(1_500):
        operation = Operation(kind, name, operands_for(chance, name))
        if name == "**" and not all(isinstance(n, int) and n < 30 for n in operation.operands[1:]):
            continue
        answer = Oracle().answer_one(operation)
        if answer.exception in ("TypeError", "AttributeError") or len(repr(answer)) > 500:
            continue
        in_pieces = Calculator(RememberingModel(Unsure(operation)))
        try:
            expected = effect(Calculator(RememberingModel(Oracle()), crops=False), operation)
        except Abstention:
            continue
        assert effect(in_pieces, operation) == expected, operation
        split += any(working.cropped for working in in_pieces.workings.values())
        if split == 12:
            break
    assert split


@pytest.mark.parametrize("symbol", ["+", "-", "*", "/", "//", "%"])
def test_arithmetic_on_paper(symbol):
    chance = random.Random(symbol)
    for _ in range(60):
        pair = [
            chance.randint(1, 10 ** chance.randint(1, 6)) * chance.choice([1, 1, -1]) for _ in "ab"
        ]
        operation = Operation("binary", symbol, tuple(pair))
        in_pieces = Calculator(RememberingModel(Unsure(operation)))
        assert effect(in_pieces, operation)[0] == Oracle().answer_one(operation).value, operation


ROWS = [(), (1,), (1, "a"), (1, "b"), (-2, "b"), (1, "a", 0.5)]


@pytest.mark.parametrize(
    ("symbol", "lefts", "rights"),
    [
        *((symbol, ROWS, ROWS) for symbol in ("==", "<", "<=", ">")),
        *((symbol, range(6), [range(1, 4)]) for symbol in ("in", "not in")),
        *((symbol, [True, False], [True, False, 3]) for symbol in "+-"),
    ],
)
def test_short_operands_are_taken_apart_too(symbol, lefts, rights):
    for pair in itertools.product(lefts, rights):
        operation = Operation("binary", symbol, pair)
        in_pieces = Calculator(RememberingModel(Unsure(operation)))
        assert effect(in_pieces, operation)[0] == Oracle().answer_one(operation).value, pair
        assert all(working.cropped for working in in_pieces.workings.values())


def test_a_plan_asks_the_model_rather_than_knowing_the_answer():
    class Miscounts(Oracle):
        def answer_one(self, operation):
            answer = super().answer_one(operation)
            counts = operation.name == "len" and isinstance(answer, Answer)
            return Answer(1.0, answer.value - 1) if counts else answer

    calculator = Calculator(RememberingModel(Miscounts(longest=6)))
    assert calculator.compute("call", "len", ([5] * 600,), {}) == 500
    assert all(working.cropped for working in calculator.workings.values())


def test_only_the_part_that_matters_of_a_long_list_is_asked_about():
    model, items = Oracle(), list(range(5_000))
    calculator = Calculator(RememberingModel(model))
    assert calculator.compute("subscript", "get", (items, 4_000), {}) == 4_000
    assert [len(each.operands[0]) for each in model.asked] == [3]


def test_without_cropping_a_long_operand_is_an_abstention():
    calculator = Calculator(RememberingModel(Oracle()), crops=False)
    with pytest.raises(Abstention, match="too large"):
        calculator.compute("call", "len", ([0] * 100,), {})


def test_equal_rows_keep_their_identities():
    grid = [[0, 0], [0, 0]]
    calculator = Calculator(RememberingModel(Oracle()))
    assert calculator.compute("subscript", "get", (grid, 1), {}) is grid[1]
    assert calculator.compute("method", "copy", (grid,), {})[0] is grid[0]


class FourBits(Oracle):
    def answer_one(self, operation):
        is_bitwise = operation.name in ("&", "|", "^", "<<", ">>", "hex")
        if is_bitwise and max(operation.operands) > 15:
            return NoAnswer("too many bits")
        return super().answer_one(operation)


def test_bitwise_work_is_done_four_bits_at_a_time():
    chance, calculator = random.Random(0), Calculator(RememberingModel(FourBits()))
    for _ in range(20):
        left, right = chance.randrange(16, 10**7), chance.randrange(1, 20)
        assert calculator.compute("call", "hex", (left,), {}) == hex(left)
        for symbol in ("&", "|", "^", "<<", ">>"):
            answer = calculator.compute("binary", symbol, (left, right), {})
            assert answer == eval(f"{left} {symbol} {right}")
