import random

import pytest

from scrubjay.prediction.operations import Operation
from scrubjay_models.bundled import vocabulary as v
from scrubjay_models.bundled.prompt import Indescribable, Prompt
from scrubjay_models.bundled.reply import ModelReply
from scrubjay_models.training.evaluation import generated
from scrubjay_models.training.examples import replay


def spelled(operation, *reply):
    return replay(Prompt(operation), reply)[1]


def characters(text):
    return [v.ASCII[ord(each)] for each in text]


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
