import pytest

from scrubjay.source.outline import Outline


@pytest.mark.parametrize(
    ("line", "written", "read"),
    [
        ("a, b = b, c", "ab", "bc"),
        ("t += n", "t", "tn"),
        ("r[i].x = v", "r", "riv"),
        ("s.append(x)", "s", "sx"),
        ("import os.path as p, m.n", "pm", ""),
        ("for k in d: pass", "k", "d"),
    ],
)
def test_what_a_line_writes_and_reads(line, written, read):
    names = Outline(line).names
    assert (names.written[1], names.read.get(1, [])) == (list(written), list(read))
