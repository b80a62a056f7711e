"""Functions that are called, compared and repaired."""

import pytest

from scrubjay.assistant.calls.caller import Caller
from scrubjay.assistant.calls.specification import RightVersion

BELOW = """
def below(limit, marks):
    count = 0
    for mark in marks:
        if mark >= limit:
            break
        count += 1
    return count
"""
WORDS = """
def count_words(text):
    counts = {}
    for word in text.lower().split():
        if word not in counts:
            counts[word] = 0
        counts[word] += 1
    return counts
"""


@pytest.fixture(scope="module")
def caller(tmp_path_factory):
    with Caller(tmp_path_factory.mktemp("calls")) as made:
        yield made


def specified(caller, solution, *calls):
    right = RightVersion(solution)
    name = list(right.functions)[-1]
    return right, right.specify(caller, name, {name: calls})
