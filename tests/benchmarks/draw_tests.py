"""A pytest plugin that runs a random sample of a whole suite, for `neural_packages.py`.

Some suites take millions of steps, nearly all in a few tests. So the first run shuffles the tests
and counts their steps, until it has enough. It writes the names of those that it keeps to the
file in DRAWN_TESTS. A later run finds that file, and runs only those.
"""

import json
import os
import random
import sys
from pathlib import Path

import pytest

LONGEST_TEST, ALL_TESTS, MOST_TESTS = 50_000, 400_000, 200
DRAWN = Path(os.environ["DRAWN_TESTS"])
IS_DRAWING = not DRAWN.exists()
kept = {}


def pytest_collection_modifyitems(items):
    if IS_DRAWING:
        items.sort(key=lambda item: item.nodeid)
        random.Random(0).shuffle(items)
    else:
        wanted = json.loads(DRAWN.read_text())
        items[:] = [item for item in items if item.nodeid in wanted]


@pytest.hookimpl(wrapper=True)
def pytest_runtest_call(item):
    if not IS_DRAWING:
        return (yield)
    steps, root = 0, os.getcwd()

    def count(frame, event, argument):
        nonlocal steps
        steps += 1
        if steps > LONGEST_TEST:
            pytest.skip("too long")
        return count if frame.f_code.co_filename.startswith(root) else None

    sys.settrace(count)
    try:
        result = yield
    finally:
        sys.settrace(None)
    if steps <= LONGEST_TEST:
        kept[item.nodeid] = steps
    if sum(kept.values()) > ALL_TESTS or len(kept) == MOST_TESTS:
        item.session.shouldstop = "enough tests"
    return result


def pytest_sessionfinish():
    if IS_DRAWING:
        DRAWN.write_text(json.dumps(kept))
