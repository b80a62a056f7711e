import pytest

from scrubjay.navigation.scanning import BACKWARD
from scrubjay.navigation.search import search

SEARCHED = """
    def spend(total, cost):
        return total - cost
    total, log = 50, []
    for cost in (8, 50):
        total = spend(total, cost)
        log.append(cost)
        print("left over:", total)
    log[5]
"""


@pytest.mark.parametrize(
    ("query", "found"),
    [
        ("spend", ["spend(total=50, cost=8)", "spend(total=42, cost=50)"]),
        ("log", ["log = []", "log = [8]", "log = [8, 50]"]),
        ("42", ["spend returns 42", "total = 42", "left over: 42", "total = 42"]),
        ("[8]", ["log = [8]"]),
        ("total < 0", ["total = -8"]),
        ("Left over: -", ["left over: -8"]),
        ("IndexError", ["IndexError('list index out of range')"]),
        ("", []),
    ],
)
def test_search(record_source, query, found):
    recording = record_source(SEARCHED)
    hits = [hit for hit in search(recording, query) if "Error:" not in hit.text]
    hits = [hit for hit in hits if hit.kind != "output" or "left" in hit.text]
    assert [hit.text for hit in hits] == found
    backward = search(recording, query, len(recording) - 1, BACKWARD)
    assert [hit for hit in backward if hit in hits] == hits[::-1]
