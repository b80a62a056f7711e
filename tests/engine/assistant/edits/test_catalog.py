import random
import tomllib
from pathlib import Path

import pytest

from scrubjay.assistant.edits.catalog import small_edits
from scrubjay.source.parsing import parse_quietly

BUGS = tomllib.loads((Path(__file__).parents[3] / "benchmarks" / "bugs.toml").read_text())


def versions(text, types=None):
    return {edit.applied(text) for edit in small_edits(text, range(1000), types or {})}


@pytest.mark.parametrize(
    ("wrong", "right"),
    [
        ("y = 'é' * a + b / 2  # kept", "y = ('é' * a + b) / 2  # kept"),
        ("y = (a + 1) * b", "y = a * b"),
        ("y = a * b", "y = a * (b - 1)"),
        ("y = (a  # first\n         < b)", "y = (a  # first\n         <= b)"),
        ("if a == 1 or 2:\n        b()", "if a == 1 or a == 2:\n        b()"),
        ("a = b\n    b = a", "a, b = b, a"),
        ("sum = 0\n    sum += sum(a)", "sum_value = 0\n    sum_value += sum(a)"),
        ("class A:\n        def g(n): pass", "class A:\n        def g(self, n): pass"),
        ("a.strip()", "a = a.strip()"),
        ("print(f'{a - b}')", "print(f'{a + b}')"),
        ("y = a[b][0]", "y = a[0][b]"),
        ("for x in a:\n        y = 0\n        y += x", "y = 0\n    for x in a:\n        y += x"),
        ("y = a[-1]", "y = a.pop()"),
        ("y = [(0, 1), (1, 0), (0, -1)]", "y = [(0, 1), (1, 0), (0, -1), (-1, 0)]"),
        (r"y = re.findall(r'\d', a)", r"y = re.findall(r'\d+', a)"),
        ("y = a.split(b)", "y = a.split(b, maxsplit=1)"),
        ("for x in range(a, b + 1): g(x)", "for x in range(b, a - 1, -1): g(x)"),
        ("for x in range(a - 1, -1, -1): g(x)", "for x in range(a): g(x)"),
        (
            "for x in a:  # A.\n        for y in b: g()",
            "for y in b:  # A.\n        for x in a: g()",
        ),
        ("while a:\n        a = a.n.n", "while a and a.n:\n        a = a.n.n"),
        ("while a and b:\n        t.n = a", "while a and b:\n        t.n = a\n    t.n = a or b"),
        ("t[a].add(b)", "t[a].add(b)\n    t[b].add(a)"),
        ("f(a, b + 1)", "f(a, b + 1)\n    f(a, b - 1)"),
        ("f(a.left, b)", "a.left = f(a.left, b)"),
        ("yield a\n    f(b, a)", "yield a\n    yield from f(b, a)"),
        ("y = min(a[0], a[1]) + a[b]", "y = min(a[0], a[1], a[b]) + a[b]"),
        ("import heapq\n    a.append(b)", "import heapq\n    heapq.heappush(a, b)"),
        ("k = a\n    y = k in t", "k = (a, b)\n    y = k in t"),
        ("y = '{a}!'", "y = f'{a}!'"),
        ("y = f'{a:>6.1f}'", "y = f'{a:>6.2f}'"),
        ("try: g()\n    except TypeError: h()", "try: g()\n    except KeyError: h()"),
        ("y = a[:b / 2], a[b / 2:]", "y = a[:b // 2], a[b // 2:]"),
        ("a[0][1], a[b][1] = a[b][1], a[0][1]", "a[0], a[b] = a[b], a[0]"),
        ("y = (k.A, k.B)\n    g(k.C)", "y = (k.A, k.B, k.C)\n    g(k.C)"),
        ("for x in a:\n        y += x", "y = 0\n    for x in a:\n        y += x"),
        ("y.append(a)", "y = []\n    y.append(a)"),
        ("y = list[0]", "y = a[0]"),
        ("y = a(max)", "y = max(a)"),
        (
            "for i in range(len(a)): b = a[i]\n    a.pop(i)",
            "for i in range(len(a)): b = a[i]\n    a.pop(a.index(b))",
        ),
        ("a + 1", "a += 1"),
        ("def g(a, n): pass", "def g(a, n): pass\n    return g(a, 0)"),
        ("y = len(a - 1)", "y = len(a) - 1"),
        ("y = 'True'", "y = True"),
        ("y = a[0][1]\n    if b[1] > y: y = b", "y = a[0]\n    if b[1] > y[1]: y = b"),
        ("y = 1\n    a = y\n    b = y", "y = 1"),
        ("a.append(b)\n    f(a, b)", "a.append(b)\n    f(a, b)\n    a.pop()"),
    ],
)
def test_a_mistake_is_undone_with_the_layout_kept(wrong, right):
    assert f"def f(a, b):\n    {right}\n" in versions(f"def f(a, b):\n    {wrong}\n")


@pytest.mark.parametrize(
    ("wrong", "right"),
    [
        ("xs = []\n\tdef f(self): 1", "def __init__(self):\n\t\tself.xs = []\n\tdef f(self): 1"),
        (
            "xs = []\n\tdef __init__(self):\n\t\tg()",
            "def __init__(self):\n\t\tself.xs = []\n\t\tg()",
        ),
        (
            "def __init__(self, a):\n\t\tg()",
            "def __init__(self, a):\n\t\tsuper().__init__(a)\n\t\tg()",
        ),
        ("def __init__(self, a):\n\t\tg()", "def __init__(self, a):\n\t\tself.a = a\n\t\tg()"),
        ("def _init_(self): 1", "def __init__(self): 1"),
        ("def size(self): 1", "@property\n\tdef size(self): 1"),
    ],
)
def test_a_slip_in_a_class_is_undone(wrong, right):
    assert f"class A(B):\n\t{right}\n" in versions(f"class A(B):\n\t{wrong}\n")


def test_the_last_group_is_dealt_with_after_the_loop():
    wrong = "for x in a:\n    if x:\n        out.append(run)\n"
    assert f"{wrong}out.append(run)\n" in versions(wrong)


def test_a_lookup_is_not_switched_off():
    found = versions("def f(k, t):\n    return k not in t\n", {"f:k": ["int"], "f:t": ["dict"]})
    assert not any("return k != t" in text for text in found)


def test_a_set_that_is_only_asked_is_filled():
    wrong = "def f(a, seen):\n    if a not in seen:\n        f(a, seen)\n"
    right = wrong.replace("        f(", "        seen.add(a)\n        f(")
    assert right in versions(wrong, {"f:seen": ["set"]})


def test_a_mutable_default_is_made_afresh():
    fixed = 'def f(xs=None):\n\t"""Doc."""\n\tif xs is None:\n\t\txs = []\n\treturn xs\n'
    assert fixed in versions('def f(xs=[]):\n\t"""Doc."""\n\treturn xs\n')


@pytest.mark.parametrize("name", ["binary_search", "subsets", "tree_height"])
def test_nearly_every_edit_is_valid_python(name):
    sample = random.Random(0).sample(sorted(versions(BUGS[name]["code"])), 200)
    assert sum(parse_quietly(text) is not None for text in sample) >= 195


@pytest.mark.parametrize(
    ("wrong", "right"),
    [
        ("x = T.B\nif k in (T.A,):\n    pass\n", "x = T.B\nif k in (T.A, T.B,):\n    pass\n"),
        ("def f(a):\n    g(a)\n", "def f(a):\n    if a is None:\n        return\n    g(a)\n"),
        ("def f(a):\n    a.pop[0]\n", "def f(a):\n    a.pop(0)\n"),
        ("def f(a):\n    return a == []\n", "def f(a):\n    return not a\n"),
        ("for j in r: x *= i\n", "for j in r: x *= j\n"),
        (
            "for x in xs:\n    best = x\nf(x)\ng(x)\n",
            "for x in xs:\n    best = x\nf(best)\ng(best)\n",
        ),
        ("while a:\n    f()\ng()\nh()\n", "while a:\n    f()\n    g()\n    h()\n"),
    ],
)
def test_overlooked_cases_and_beginners_slips_are_one_edit_away(wrong, right):
    assert right in versions(wrong, {"f:a": ["NoneType"]})


def test_a_case_that_was_left_out_is_taken_from_the_failing_test():
    text = "def is_sign(c):\n    return c in ('+', '-')\n"
    edited = {edit.applied(text) for edit in small_edits(text, [2], {}, ["two", "~"])}
    assert text.replace("'-'", "'-', '~'") in edited


def test_getattr_is_kept_from_answering_for_special_methods():
    text = "class A:\n    def __getattr__(self, key):\n        return A()\n"
    guard = '        if key.startswith("__"):\n            raise AttributeError(key)\n'
    assert text.replace("        return", guard + "        return") in versions(text)
