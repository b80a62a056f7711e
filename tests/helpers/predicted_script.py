"""A script for the commands that predict."""

import pytest

SOURCE = """\
def double(n):
    twice = n + n
    return twice

x = double(2)
y = input()
"""


@pytest.fixture
def script(tmp_path):
    (tmp_path / "program.py").write_text(SOURCE)
    return tmp_path / "program.py"
