import random

import numpy as np
import pytest

from scrubjay.errors import ModelError
from scrubjay_models.runtime.placement import place
from scrubjay_models.runtime.sampling import ReplyText, pick


def test_however_a_reply_is_split_it_is_the_text_before_the_first_stop():
    chance = random.Random(0)
    for _ in range(1000):
        whole = "".join(chance.choices("ab\né🐦", k=chance.randrange(15)))
        stop = "".join(chance.choices("ab\n🐦", k=chance.randint(1, 3)))
        text, data, pieces = ReplyText([stop, ""]), whole.encode(), []
        while data and not text.stopped:
            length = chance.randint(1, 4)
            pieces.append(text.add(data[:length], -1.0))
            data = data[length:]
        pieces.append(text.rest())
        assert "".join(piece.text for piece in pieces if piece) == whole.partition(stop)[0]


def test_held_text_keeps_its_log_probability():
    text = ReplyText(["ab"])
    assert text.add(b"a", -1.0) is None
    assert text.add(b"c", -2.0).log_probability == -3.0


def test_tokens_are_drawn_in_proportion():
    logits, chance = np.log(np.array([0.3, 0.7], np.float32)), np.random.default_rng(0)
    assert pick(logits, 0.0, chance) == (1, pytest.approx(np.log(0.7)))
    assert np.mean([pick(logits, 1.0, chance)[0] for _ in range(1000)]) == pytest.approx(0.7, 0.08)


@pytest.mark.parametrize(
    ("gpu", "room", "expected"),
    [
        (True, 99, (24, "the GPU")),
        (True, 13, (12, "the GPU (12 of 24 layers)")),
        (True, 2, (0, "the CPU")),
        (False, 99, (0, "the CPU")),
    ],
)
def test_as_many_layers_as_fit_go_to_the_gpu(gpu, room, expected):
    def load(layers):
        if layers > room:
            raise ModelError("out of memory")
        return layers

    assert place(load, 24, gpu) == expected
