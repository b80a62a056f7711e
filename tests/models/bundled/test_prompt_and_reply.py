"""How operations are put to the model, and how its replies are read."""

import random

import pytest

from scrubjay.prediction.operations import Operation
from scrubjay_models.bundled import vocabulary as v
from scrubjay_models.bundled.backend import MAX_POSITIONS
from scrubjay_models.bundled.prompt import MAX_PROMPT, Indescribable, Prompt
from scrubjay_models.bundled.reply import MAX_REPLY, ModelReply
from scrubjay_models.training.evaluation import generated
from scrubjay_models.training.examples import replay


def spelled(operation, *reply):
    return replay(Prompt(operation), reply)[1]


def characters(text):
    return [v.ASCII[ord(each)] for each in text]


def test_the_ids_that_the_weights_depend_on_have_not_moved():
    assert (v.SIZE, v.SYMBOLS, v.SLICE, v.integer(0), v.SPAN[0]) == (1792, 512, 20, 315, 480)
    assert v.OPERATIONS["binary", "+"] == 512
    assert v.OPERATIONS["method", "bit_length"] == 659


def test_the_longest_prompt_and_reply_fit_the_network():
    assert MAX_PROMPT + MAX_REPLY <= MAX_POSITIONS


@pytest.mark.parametrize("name", ["==", "<", "+", "in"])
def test_an_operand_is_described_alike_whatever_the_other_is(name):
    def description(other):
        positions = Prompt(Operation("binary", name, ("abc", other))).positions
        return [each for each in positions if each[2] in v.PLACES[:8]]

    assert len(description("abc")) == 4
    assert description("abc") == description("xabcx") == description([1, 2])


def test_the_reply_alone_decides_the_answer():
    operation = Operation("subscript", "get", ("abcdef", slice(1, 3)))
    assert spelled(operation, v.SPAN[0], v.integer(1), v.integer(3)) == ModelReply("bc")
    assert spelled(operation, v.SPAN[0], v.integer(2), v.integer(6)) == ModelReply("cdef")
    assert spelled(operation, v.NEGATIVE, *characters("021"), v.END) == ModelReply(-120)
    assert spelled(operation, v.NUMERAL, *characters("2.5"), v.END) == ModelReply(2.5)
    assert spelled(operation, v.EXCEPTION_IDS[0]) == ModelReply(exception="IndexError")


def test_a_quoted_element_is_the_operands_own_object():
    row = [1]
    operation = Operation("method", "pop", ([0, row],))
    rest = [v.LIST, v.SPAN[0], v.integer(0), v.integer(1), v.END]
    outcome = spelled(operation, v.CHANGED, *rest, v.ITEM[0], v.integer(1))
    assert outcome.changed == [0]
    assert outcome.value is row


@pytest.mark.parametrize(
    "reply",
    [
        [v.END],
        [v.ITEM[0], v.integer(-1)],
        [v.ITEM[0], v.integer(3)],
        [v.SPAN[0], v.integer(1), v.integer(9)],
        [v.SPAN[0], v.integer(2), v.integer(1)],
        [v.OPERAND[5]],
        [v.POSITIVE, v.END],
        [v.STR, v.integer(1), v.END],
        [v.DICT, v.NONE, v.END],
        [v.SET, v.LIST, v.END, v.END],
        [v.LIST] * 40,
    ],
)
def test_python_does_not_mend_a_garbled_reply(reply):
    assert spelled(Operation("call", "len", ("abc",)), *reply) is None


def test_no_reply_breaks_the_reader_or_changes_an_operand():
    chooser = random.Random(0)
    pointers = [kind[i] for kind in (v.OPERAND, v.ALL, v.ITEM, v.VALUE, v.SPAN) for i in (0, 1)]
    symbols = [*v.MARKS[:22], *[v.END] * 8, *pointers, *map(v.integer, (0, 0, 1, 1, 2))]
    symbols += [*characters("1.a"), v.OTHER_CHARACTERS[0], v.EXCEPTION_IDS[-1], v.TYPE_IDS[-1]]
    readable = 0
    for _, operation in generated(500):
        before = repr(operation)
        try:
            prompt = Prompt(operation)
        except Indescribable:
            continue
        for _ in range(30):
            readable += replay(prompt, chooser.choices(symbols, k=20))[1] is not None
        assert repr(operation) == before
    assert readable > 1000


def holding_itself():
    items = []
    items.append(items)
    return items


@pytest.mark.parametrize(
    ("operation", "reason"),
    [
        (Operation("call", "open", ("a",)), "not learned open"),
        (Operation("call", "sorted", ([1],), (("key", 1),)), "keyword key"),
        (Operation("call", "len", (object(),)), "type object"),
        (Operation("call", "len", ("a" * 65,)), "more than 64"),
        (Operation("call", "max", tuple(range(9))), "more than 8"),
        (Operation("call", "str", (["abcdefgh"] * 40,)), "too large"),
        (Operation("call", "str", (holding_itself(),)), "too large"),
        (Operation("call", "abs", (10**5000,)), "too large"),
        (Operation("call", "len", ([[10**5000]],)), "too large"),
        (Operation("call", "abs", (float("nan"),)), "NaN"),
        (Operation("call", "len", ("".join(map(chr, range(200, 230))),)), "beyond ASCII"),
    ],
    ids=lambda each: each if isinstance(each, str) else each.name,
)
def test_what_cannot_be_described_says_why(operation, reason):
    with pytest.raises(Indescribable, match=reason):
        Prompt(operation)
