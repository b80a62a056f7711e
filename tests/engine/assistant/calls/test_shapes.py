import ast

from scrubjay.assistant.calls.inputs import further_inputs


def test_further_grids_are_not_ragged():
    found = further_inputs(["[[[1, 0], [0, 1]]]", "[[[1, 1, 0]]]"], 30)
    assert found and all(len({*map(len, ast.literal_eval(text)[0])}) == 1 for text in found)


def test_further_inputs_are_new_and_keep_the_shape_of_the_old():
    calls = ["[[1, 2, 5], 3]", "[[4, 9], 1]", "[[2], 7]"]
    found = further_inputs(calls, 50)
    assert len(set(found) - set(calls)) == 50
    for items, number in map(ast.literal_eval, found):
        assert items == sorted(items) and number >= 0
