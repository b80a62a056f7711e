import sys

from scrubjay.prediction.comparison import compare
from scrubjay.prediction.neural import NeuralPredictor
from scrubjay.prediction.store import ABSTAINED, MATCH, PredictionStore
from tests.helpers.oracle_model import Oracle


def test_predictions_are_kept_by_recording_and_model(record_source, tmp_path):
    recording = record_source("x = {1} | {2}\ny = input()", input="a\n")
    comparisons = [compare(recording, NeuralPredictor(Oracle()), step) for step in (1, 2)]
    PredictionStore(tmp_path, recording.identity, "one").put(comparisons)
    store = PredictionStore(tmp_path, recording.identity, "one")
    assert store.marks() == {1: MATCH, 2: ABSTAINED}
    assert [store.get(1), store.get(2), store.get(3)] == [
        *(c.prediction for c in comparisons),
        None,
    ]
    assert PredictionStore(tmp_path, recording.identity, "other").marks() == {}
    assert sys.platform == "win32" or store.path.stat().st_mode & 0o077 == 0


def test_a_damaged_or_unwritable_store_only_forgets(record_source, tmp_path):
    recording = record_source("x = 1")
    comparison = compare(recording, NeuralPredictor(Oracle()), 1)
    damaged = PredictionStore(tmp_path, "r", "m")
    damaged.path.write_bytes(b"not a database" * 100)
    assert damaged.marks() == {}
    damaged.put([comparison])
    assert damaged.marks() == {1: MATCH}
    nowhere = PredictionStore(tmp_path / "program.py" / "below", "r", "m")
    nowhere.put([comparison])
    assert (nowhere.marks(), nowhere.get(1)) == ({}, None)
