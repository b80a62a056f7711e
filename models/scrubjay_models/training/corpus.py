"""Everything that the model is trained on."""

from collections.abc import Sequence
from importlib import resources
from pathlib import Path

from scrubjay.prediction.operations import Operation
from scrubjay_models.training import container_families, number_families, text_families
from scrubjay_models.training.families import Family
from scrubjay_models.training.harvest import DOCTESTED, harvest, is_held_out

GENERATED = (*text_families.FAMILIES, *number_families.FAMILIES, *container_families.FAMILIES)

# There are only a few thousand harvested operations; with more weight they would be memorized.
_HARVESTED_WEIGHT = 10


def real_operations() -> list[Operation]:
    examples = Path(str(resources.files("scrubjay_resources"))) / "examples"
    return harvest(DOCTESTED, sorted(examples.rglob("*.py")))


def training_families(harvested: Sequence[Operation]) -> list[Family]:
    usable = [each for each in harvested if not is_held_out(each)]
    if not usable:
        return list(GENERATED)
    return [*GENERATED, Family("harvested", _HARVESTED_WEIGHT, lambda r: r.choice(usable))]
