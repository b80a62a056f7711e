import ast

import pytest

from scrubjay.source.outline import Outline
from scrubjay.source.writes import names_written, writes_of


@pytest.mark.parametrize(
    ("line", "written", "read"),
    [
        ("a, b = b, c", "ab", "bc"),
        ("t += n", "t", "tn"),
        ("r[i].x = v", "r", "riv"),
        ("s.append(x)", "s", "sx"),
        ("v = s.pop()", "vs", "s"),
        ("f(x)", "", "fx"),
        ("import os.path as p, m.n", "pm", ""),
        ("for k in d: pass", "k", "d"),
    ],
)
def test_what_a_line_writes_and_reads(line, written, read):
    names = Outline(line).names
    assert (names.written.get(1, []), names.read.get(1, [])) == (list(written), list(read))
    assert set(names_written(ast.parse(line))) == set(written)


@pytest.mark.parametrize(
    ("line", "writes"),
    [
        ("a, *b = b, a + 1", [("a", "b"), ("b", "a + 1")]),
        ("t -= n", [("t", "t - n")]),
        ("while q.pop(): x = 1", [("q", "q.pop()")]),
        ("del r[0], v", [("r", "r[0]"), ("v", "v")]),
        ("stock.sell(3)", []),
    ],
)
def test_each_sure_write_comes_with_its_source(line, writes):
    found = writes_of(ast.parse(line).body[0])
    assert [(ast.unparse(each.place), ast.unparse(each.source)) for each in found] == writes
