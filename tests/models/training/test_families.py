from scrubjay_models.bundled import vocabulary
from scrubjay_models.training.corpus import GENERATED
from scrubjay_models.training.evaluation import generated
from scrubjay_models.training.examples import make_example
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
