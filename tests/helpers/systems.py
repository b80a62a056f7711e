"""Marks for tests that some systems cannot run."""

import os

import pytest

UNDER_WINE = bool(os.environ.get("SCRUBJAY_TEST_WINE"))


def not_under_wine(reason):
    return pytest.mark.skipif(UNDER_WINE, reason=f"Wine {reason}")


needs_quick_start = not_under_wine("can take longer to start Python than this test's time limit")
