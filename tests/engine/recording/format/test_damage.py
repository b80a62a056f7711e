"""A bug of ours is never reported as damage. `test_parts.py` tests the reverse."""

import pytest

from scrubjay.recording.format import decoding, hindsight, replay, store


@pytest.mark.parametrize(
    ("module", "name"),
    [
        (store, "Step"),
        (store, "Hindsight"),
        (store, "heap_object"),
        (store, "decode_pairs"),
        (replay, "_Cursor"),
        (replay, "bisect_left"),
        (decoding, "HeapObject"),
        (decoding, "grid_text"),
        (hindsight, "bisect_right"),
    ],
)
def test_a_mistake_above_the_decoders_stays_a_type_error(record_source, monkeypatch, module, name):
    recorded = record_source("rows = [bytearray(2)]\nrows.append(1)")
    monkeypatch.setattr(module, name, None)
    with pytest.raises(TypeError), recorded.open(recorded.path) as recording:
        state = recording.state(len(recording) - 1)
        state.locals()
        recording.changes(state.frame.scope, "rows")


def test_nor_is_a_mistake_of_the_caller(record_source):
    with pytest.raises(TypeError):
        record_source("x = 1").columns("0")
