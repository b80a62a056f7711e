import pytest

from scrubjay.navigation.variables.origins import line_inputs, origin, trail
from scrubjay.navigation.variables.places import find_place

ORIGINS = """
    class Shop:
        def __init__(self, rate):
            self.rate = rate
        def price(self, cost, extra=0):
            return cost * self.rate + extra

    def first(pair):
        return pair[0]

    costs = [1, 2]
    costs[0] = 4
    costs[1] = 9
    unrelated, rate = 7, 0
    shop = Shop(rate)
    price = shop.price(
        first(costs),
    )
    share = 10 / price
"""


def test_a_value_is_followed_back_through_returns_arguments_and_fields(record_source):
    recording = record_source(ORIGINS)
    found = [item for _, item in trail(line_inputs(recording, recording.ending.failure.step))]
    told = {(item.kind, item.label, item.text, item.line) for item in found}
    assert {
        ("assigned", "price", "0", 15),
        ("returned", "price(…)", "0", 5),
        ("assigned", "self.rate", "0", 3),
        ("argument", "rate", "0", 14),
        ("assigned", "rate", "0", 13),
        ("returned", "first(…)", "4", 8),
        ("assigned", "pair[0]", "4", 11),
    } <= told
    assert not any(item.label == "unrelated" for item in found)


@pytest.mark.parametrize(
    ("line", "inputs"),
    [
        ("x += b", ["x", "b"]),
        ("x, y = b, c", ["b"]),
        ("x = [n + b for n in xs]", ["b", "xs"]),
        ("x = xs[b]", ["xs[1]", "b"]),
        ("x = max(xs[b:], key=lambda n: n * c)", ["xs", "b", "c"]),
        ("x = 5", []),
    ],
)
def test_what_a_value_was_computed_from(record_source, line, inputs):
    recording = record_source(f"x, b, c, n, xs = 0, 1, 2, 3, [7, 8]\n{line}\n")
    end = len(recording) - 1
    found = origin(recording, find_place(recording.state(end), "x"), end)
    assert (found.line, found.source) == (2, line)
    assert [item.label for item in found.inputs() if item.kind != "returned"] == inputs


def test_origins_always_lead_backward(sample):
    end = len(sample) - 1
    for name in sample.state(end).frame.variables:
        start = origin(sample, find_place(sample.state(end), name), end)
        for _, item in trail([start], limit=15):
            assert item not in item.inputs()
            assert all(i.step <= item.step or i.kind == "returned" for i in item.inputs())


@pytest.mark.parametrize("made", ["[half(n) for n in xs]", "sum(half(n) for n in xs)"])
def test_a_value_is_followed_through_a_comprehension(record_source, made):
    recording = record_source(f"def half(n):\n    return n // 2\nxs = [4, 9]\nx = {made}\n")
    end = len(recording) - 1
    found = trail([origin(recording, find_place(recording.state(end), "x"), end)])
    assert [item.text for _, item in found if item.label == "half(…)"] == ["2", "4"]
