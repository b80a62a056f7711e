import random

import pytest

from scrubjay.recorder.heap.differences import differences, in_the_same_order


def changed(cells, chance):
    new = cells[:]
    for _ in range(chance.randrange(4)):
        start = chance.randrange(len(new) + 1)
        new[start : start + chance.randrange(4)] = [object() for _ in range(chance.randrange(4))]
    return new


@pytest.mark.parametrize("seed", range(5))
def test_the_splices_make_the_old_cells_into_the_new(seed):
    chance = random.Random(seed)
    for _ in range(400):
        pool = [object() for _ in range(chance.choice([1, 3, 100]))]
        old = chance.choices(pool, k=chance.randrange(60))
        new, cells = changed(old, chance), old[:]
        for start, stop, part in differences(old, new):
            cells[start:stop] = part
        assert cells == new


@pytest.mark.parametrize("count", [1, 2])
def test_a_move_to_the_end_is_not_a_rewrite(count):
    old = [object() for _ in range(1000)]
    new = old[:7] + old[7 + count :] + old[7 : 7 + count]
    assert sum(len(part) for _, _, part in differences(old, new)) == count


def test_a_set_keeps_the_members_that_are_equal_to_its_own():
    old = [(1, 2), int("1000"), "gone"]
    kept = in_the_same_order(old, ["new", int("1000"), (1, len("ab"))])
    assert kept == [(1, 2), 1000, "new"] and kept[0] is old[0] and kept[1] is old[1]
