import random

from scrubjay.source.line_map import line_map, nearest_lines


def test_a_deleted_line_goes_to_the_one_after_it():
    old, new = "a = 1\nprint(b)\nc = 3\n", "# top\na = 1\nc = 3\n"
    assert 2 not in line_map(old, new)
    assert nearest_lines(old, new) == {1: 2, 2: 3, 3: 3, 4: 4}


def test_the_two_maps_agree_and_keep_the_order():
    chance = random.Random(1)
    lines = ["a = 1", "a = 2", "print(a)", "return b", "", "# note"]
    for _ in range(300):
        old, new = ("\n".join(chance.choices(lines, k=chance.randint(1, 8))) for _ in range(2))
        nearest = nearest_lines(old, new)
        assert line_map(old, new).items() <= nearest.items()
        moved = [nearest[line] for line in range(1, old.count("\n") + 2)]
        assert moved == sorted(moved)
