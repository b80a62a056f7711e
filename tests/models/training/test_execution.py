import pytest

from scrubjay.prediction.operations import Operation
from scrubjay_models.bundled.reply import ModelReply
from scrubjay_models.training.execution import execute, same


def test_execution_leaves_the_operands_alone():
    items = [3, 1, 2]
    assert execute(Operation("method", "pop", (items, 0))) == ModelReply(3, [1, 2])
    assert execute(Operation("method", "pop", (items, 5))) == ModelReply(exception="IndexError")
    assert execute(Operation("call", "reversed", (items,))) == ModelReply([2, 1, 3])
    assert items == [3, 1, 2]


@pytest.mark.parametrize(
    ("first", "second"),
    [(1, True), ([1], [1.0]), ([1], (1,)), ({1: 2, 3: 4}, {3: 4, 1: 2}), (0.0, -0.0), ({1}, {2})],
)
def test_values_that_print_differently_are_not_the_same(first, second):
    assert same(ModelReply(first), ModelReply(first))
    assert not same(ModelReply(first), ModelReply(second))
