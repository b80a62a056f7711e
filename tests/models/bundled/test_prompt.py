import pytest

from scrubjay.prediction.operations import Operation
from scrubjay_models.bundled import vocabulary as v
from scrubjay_models.bundled.backend import MAX_POSITIONS
from scrubjay_models.bundled.prompt import MAX_PROMPT, Indescribable, Prompt
from scrubjay_models.bundled.reply import MAX_REPLY


def test_the_longest_prompt_and_reply_fit_the_network():
    assert MAX_PROMPT + MAX_REPLY <= MAX_POSITIONS


@pytest.mark.parametrize("name", ["==", "<", "+", "in"])
def test_an_operand_is_described_alike_whatever_the_other_is(name):
    def description(other):
        positions = Prompt(Operation("binary", name, ("abc", other))).positions
        return [each for each in positions if each[2] in v.PLACES[:8]]

    assert len(description("abc")) == 4
    assert description("abc") == description("xabcx") == description([1, 2])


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
