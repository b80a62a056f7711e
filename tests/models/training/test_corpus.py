from scrubjay_models.training.corpus import training_families
from scrubjay_models.training.harvest import harvest, is_held_out
from scrubjay_models.training.values import Values


def test_held_out_doctest_operations_are_never_drawn():
    harvested = harvest(["fractions", "no_such_module"])
    assert any(map(is_held_out, harvested))
    family, values = training_families(harvested)[-1], Values(0)
    assert family.label == "harvested other"
    assert not any(is_held_out(family.make(values)) for _ in range(300))
