import math
import textwrap

import pytest

from scrubjay.navigation.expressions import Expression, ExpressionError
from scrubjay.recording.capture.run import record
from scrubjay.recording.settings import Limits, RunSettings

PROGRAM = textwrap.dedent("""
    import math, collections, datetime
    class Node:
        kind = 'node'
        def __init__(self, value, after=None):
            self.value, self.after = value, after
        @property
        def double(self):
            return 2 * self.value
    class Odd(list):
        def __len__(self):
            return 99
    class Money:
        def __eq__(self, other):
            return True
    n, text, half, nothing = 7, 'a,b', 0.5, None
    xs = [3, 1, 2]
    alias, twin = xs, list(xs)
    table = {'a': [1], (1, 2): 'pair'}
    chain = Node(1, Node(2))
    nodes = [chain, chain.after]
    counts = collections.Counter('aab')
    odd, money, day = Odd(), Money(), datetime.date(2020, 1, 2)
    big = list(range(500))
    loop = []
    loop.append(loop)
""")


@pytest.fixture(scope="module")
def state(tmp_path_factory):
    script = tmp_path_factory.mktemp("expressions") / "program.py"
    script.write_text(PROGRAM)
    settings = RunSettings(script, limits=Limits(items=100))
    with record(settings, script.with_suffix(".jay")) as recording:
        yield recording.state(len(recording) - 1)


@pytest.mark.parametrize(
    "text",
    textwrap.dedent("""
        n * 2 - half ** 2 // 1 % 3
        1 < n <= 7 != 8
        not xs or nothing
        nothing and nothing.value
        -n if xs else ~n
        xs[-1], xs[::-1], text[0], table[1, 2], table['a'][0]
        alias is xs, twin is xs, twin == xs, nothing is None
        chain.after.value + len(chain.kind)
        chain.after.after is None and chain in nodes and chain != chain.after
        [node.value for node in nodes if node.after]
        {k: len(v) for k, v in table.items()}
        any(node is chain for node in nodes), all(x > 1 for x in xs)
        sorted(xs, reverse=True), sum(xs) / len(xs), max(xs), list(zip(xs, text))
        text.upper().split(','), '-'.join(text), table.get('z', 0), counts['a']
        f'{half:.2f} {text!r}'
        isinstance(chain, Node), isinstance(n, (str, float)), isinstance(odd, list)
        math.floor(math.pi * n)
        len(big), big[50], 10**9 in range(10**10)
        loop[0][0] is loop, {1, 2} & set(xs)
    """)
    .strip()
    .split("\n"),
)
def test_an_expression_gives_what_python_gives(state, text):
    names = {"math": math}
    exec(PROGRAM, names)
    assert Expression(text).text_at(state) == repr(eval(text, names))


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("n = 3", "write =="),
        ("n +", "not a Python expression"),
        ("lambda: 1", "only recorded values"),
        ("(n := 1)", "only recorded values"),
        ("open('made', 'w')", "cannot be called"),
        ("__import__('os')", "cannot be called"),
        ("Node(1)", "cannot be called"),
        ("text.__class__", "no recorded field"),
        ("text.format(chain)", "cannot be used"),
        ("xs.append(1)", "cannot be used"),
        ("chain.double", "is a property"),
        ("len(odd)", "would run Odd.__len__"),
        ("money == 1", "would run Money.__eq__"),
        ("big[400]", "Only the start"),
        ("sum(big)", "Only the start"),
        ("loop == loop[0]", "contains itself"),
        ("missing", "has no value"),
        ("n / 0", "ZeroDivisionError"),
        ("xs[9]", "IndexError"),
        ("9 ** 9 ** 9", "too large"),
        ("1 << 10 ** 9", "too large"),
        ("text * 10 ** 9", "too much"),
        ("[[[0] * 999] * 999] * 999", "too much"),
        ("sum(range(10 ** 12))", "too much"),
        ("half in range(10 ** 12)", "too much"),
        ("[0 for a in range(999) for b in range(999) for c in range(999)]", "too much"),
        ("(text * 9999).replace('a', text * 9999)", "too much"),
        ("f'{n:999999999}'", "too wide"),
        ("'%999999999d' % n", "cannot be used"),
        ("round(n, -10 ** 9)", "too many digits"),
        ("(" * 300 + ")" * 300, "not a Python expression"),
    ],
)
def test_what_cannot_be_read_is_refused_with_a_reason(state, text, reason):
    with pytest.raises(ExpressionError, match=reason):
        Expression(text).text_at(state)


def test_a_condition_with_no_value_does_not_hold(state):
    assert Expression("len(big) > 100 and big").holds_at(state)
    assert not Expression("missing > 0").holds_at(state)
    assert Expression("[x for x in xs if x > n] == list(twin)").names == {"xs", "n", "twin"}
