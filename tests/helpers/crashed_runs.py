"""Failed runs for the commands that explain and fix."""

import pytest

BUGGY = """\
def best(marks):
    top = marks[0]
    for i in range(1, len(marks) + 1):  # The rest.
        if marks[i] > top:
            top = marks[i]
    return top

print(best([3, 9, 4]))
"""
NO_MODEL = ("--model", "none")


@pytest.fixture
def crashed(record_source):
    with record_source(BUGGY) as recording:
        return recording.path


@pytest.fixture
def package(tmp_path):
    """A package with its tests in another folder, of which one fails."""
    files = {
        "shop/__init__.py": "",
        "shop/cart.py": "def total(prices, off):\n    due = sum(prices) + off\n    return due\n",
        "tests/test_cart.py": (
            "from shop.cart import total\n\n"
            "def test_discount():\n    assert total([3, 4], 2) == 5\n\n"
            "def test_plain():\n    assert total([1], 0) == 1\n"
        ),
    }
    for name, text in files.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(text)
    return tmp_path
