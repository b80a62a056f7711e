"""Everything that the model is trained on."""

from collections.abc import Sequence
from importlib import resources
from operator import methodcaller
from pathlib import Path

from scrubjay.prediction.operations import Operation
from scrubjay_models.training import container_families, number_families, text_families
from scrubjay_models.training.exercises import EXERCISES
from scrubjay_models.training.families import OperationFamily
from scrubjay_models.training.harvest import DOCTESTED, harvest, is_held_out

GENERATED = (*text_families.FAMILIES, *number_families.FAMILIES, *container_families.FAMILIES)

# There are only some thousands of harvested operations; with more weight they would be memorized.
_HARVESTED_WEIGHTS = {"floats": 15, "bitwise": 15, "formats": 15, "other": 50}


def real_operations() -> list[Operation]:
    examples = Path(str(resources.files("scrubjay_resources"))) / "examples"
    return harvest(dict.fromkeys((*DOCTESTED, *EXERCISES)), sorted(examples.rglob("*.py")))


def topic_of(operation: Operation) -> str:
    kinds = [type(each) for each in operation.operands]
    if operation.name == "format" or (operation.name == "%" and kinds[0] is str):
        return "formats"
    if operation.name in ("&", "|", "^", "<<", ">>", "hex", "bin", "oct"):
        return "bitwise"
    return "floats" if float in kinds else "other"


def training_families(harvested: Sequence[Operation]) -> list[OperationFamily]:
    families = list(GENERATED)
    for topic, weight in _HARVESTED_WEIGHTS.items():
        usable = [each for each in harvested if topic_of(each) == topic and not is_held_out(each)]
        if usable:
            families.append(
                OperationFamily(f"harvested {topic}", weight, methodcaller("choice", usable))
            )
    return families
