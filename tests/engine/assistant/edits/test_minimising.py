import random

import pytest

from scrubjay.assistant.edits.minimising import hunks_between, minimised, with_hunks


@pytest.mark.parametrize("seed", range(20))
def test_a_change_is_cut_down_to_the_lines_that_are_needed(seed):
    chance = random.Random(seed)
    old = [f"line {n}" for n in range(15)]
    new = [line if chance.random() < 0.5 else f"new {line}" for line in old]
    texts = {"a": "\n".join(old)}
    hunks = hunks_between("a", texts["a"], "\n".join(new))
    assert with_hunks(texts, hunks) == {"a": "\n".join(new)}
    needed = {chance.choice([line for line in new if line not in old])}
    least = minimised(texts, hunks, lambda changed: needed <= set(changed["a"].split("\n")))
    assert set(least["a"].split("\n")) - set(old) == needed
    assert len(set(old) - set(least["a"].split("\n"))) <= 1
