from scrubjay_models.bundled import vocabulary as v


def test_the_ids_that_the_weights_depend_on_have_not_moved():
    assert (v.SIZE, v.SYMBOLS, v.SLICE, v.integer(0), v.SPAN[0]) == (1792, 512, 20, 315, 480)
    assert v.OPERATIONS["binary", "+"] == 512
    assert v.OPERATIONS["method", "bit_length"] == 659
