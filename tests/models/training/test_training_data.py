import pytest

from scrubjay.prediction.operations import Operation
from scrubjay_models.bundled import vocabulary
from scrubjay_models.bundled.reply import ModelReply
from scrubjay_models.training.corpus import GENERATED, training_families
from scrubjay_models.training.evaluation import generated
from scrubjay_models.training.examples import make_example
from scrubjay_models.training.execution import execute, same
from scrubjay_models.training.harvest import harvest, is_held_out
from scrubjay_models.training.values import Values


def test_every_known_operation_is_taught_and_nearly_every_answer_can_be_spelled():
    values, taught = Values(0), set()
    for family in GENERATED:
        operations = [family.make(values) for _ in range(30)]
        examples = filter(None, map(make_example, operations))
        assert sum(each.reply != [vocabulary.UNKNOWN] for each in examples) >= 22, family.label
        taught |= {(each.kind, each.name) for each in operations}
    assert taught == set(vocabulary.OPERATIONS)


def test_families_have_different_labels():
    assert len({family.label for family in GENERATED}) == len(GENERATED)


def test_a_seed_fixes_the_operations():
    assert generated(100, seed=3) == generated(100, seed=3) != generated(100, seed=4)


def test_an_answer_that_cannot_be_spelled_is_taught_as_declining():
    assert make_example(Operation("method", "upper", ("é",))).reply == [vocabulary.UNKNOWN]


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


def test_harvest_keeps_operands_as_they_were(tmp_path):
    script = tmp_path / "program.py"
    script.write_text("xs = 'a b'.split()\nxs.append(len(xs) + 1)\nxs[1:]\n1 / 0\nabs(-1)\n")
    assert harvest([], [script]) == [
        Operation("method", "split", ("a b",)),
        Operation("call", "len", (["a", "b"],)),
        Operation("binary", "+", (2, 1)),
        Operation("method", "append", (["a", "b"], 3)),
        Operation("subscript", "get", (["a", "b", 3], slice(1, None))),
        Operation("binary", "/", (1, 0)),
    ]


@pytest.mark.parametrize("loop", ["n = 0\nwhile True:\n    n = n + 1", "while True:\n    pass"])
def test_harvest_ends_a_runaway_program(tmp_path, loop):
    script = tmp_path / "program.py"
    script.write_text(f"len('a')\n{loop}\n")
    assert 1 <= len(harvest([], [script])) < 200


@pytest.mark.parametrize("source", ["1 + 1\nimport os\n", "1 + 1\ninput()\n", "1 +\n"])
def test_harvest_skips_programs_that_it_should_not_or_cannot_run(tmp_path, source):
    script = tmp_path / "program.py"
    script.write_text(source)
    assert harvest([], [script]) == []


def test_held_out_doctest_operations_are_never_drawn():
    harvested = harvest(["fractions", "no_such_module"])
    assert any(map(is_held_out, harvested))
    family, values = training_families(harvested)[-1], Values(0)
    assert family.label == "harvested other"
    assert not any(is_held_out(family.make(values)) for _ in range(300))
