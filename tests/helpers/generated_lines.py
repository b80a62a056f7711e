"""Random lines of Python, and what really running them makes of each part."""

import ast
import contextlib
import io
import random

PRELUDE = """
import heapq, math
from collections import Counter, defaultdict
class Box:
    scale = 2
    def __init__(self, n): self.n = n
    def bump(self, by):
        self.n += by
        return self.n
    @property
    def twice(self): return self.n * self.scale
    def __add__(self, other): return Box(self.n + other)
    def __lt__(self, other): return self.n < other
    def __len__(self): return abs(self.n) % 4
    def __str__(self): return f"box {self.n}"
def f(n): return n * 4 + 1
def tick(n=1):
    global g
    g += n
    return g
def push(items, n):
    items.append(n)
    return len(items)
def count(n):
    for i in range(n % 4):
        yield tick(i)
def fresh():
    global g
    g = 1
    return 2, -3, 4, "ab c", [5, 1, 7], {"k": 2, "m": 9}, Box(3), defaultdict(int)
"""
_FORMS = {
    "i": r"""
        a | b | c | g | 0 | 1 | 3 | box.n | box.scale | xs[0] | d['k'] | {i} + {i} |
        ({i} - {i}) | {i} * {i} | ({i}) // ({i}) | ({i}) % 5 | -({i}) | f({i}) | f(n={i}) |
        tick() | tick({i}) | push(xs, {i}) | push({l}, {i}) | xs.pop() | ys.pop(0) | len({l}) |
        len({s}) | len(box) | {l}[{i}] | xs[-1] | d[{s}] | d.get({s}, {i}) |
        d.setdefault({s}, {i}) | dd[{i}] | sum({l}) | max({i}, {i}) | min({l}, key=f) |
        max({l}, key=lambda v: -v) | box.bump({i}) | box.twice | (box + ({i})).n |
        Box({i}).twice | ({i} if {b} else {i}) | ({i} or {i}) | ({i} and {i}) | (a := {i}) |
        sum(f(v) for v in {l}) | sum(count({i})) | math.floor({i} / 2) | abs({i}) |
        heapq.heappop(xs) | (heapq.heappush(xs, {i}) or {i}) | (xs.sort() or {i}) | len(dd) |
        int(str({i})) | {s}.count('a') | len(set({l})) | max(*{l}, 0) | Counter({l})[1] |
        len(d)
    """,
    "l": r"""
        xs | ys | [{i}, {i}] | ({l} + {l}) | sorted({l}) | {l}[1:] | {l}[::-1] |
        list(map(f, {l})) | [v + {j} for v in {l}] | [tick(v) for v in {l} if v > 1] |
        list(count({i})) | [*{l}, {i}] | list(d.values()) | list(range(({i}) % 4)) |
        sorted({l}, key=f) | list(set({l}))
    """,
    "j": r"""
        b | g | f(2) | tick()
    """,
    "s": r"""
        s | 'k' | str({i}) | {s}.upper() | ({s} + {s}) | {s}[:1] |
        f"{{a + b}}:{{f(c):3}} {{xs}}" | str(box) | '-'.join({s}.split()) |
        ('%d%s' % ({i}, {s})) | '{{}}é'.format({l})
    """,
    "b": r"""
        {i} < {i} | {i} == {i} | {i} <= {i} < {i} | {i} in {l} | {s} in d | not {l} | xs is ys |
        ({b} and {b}) | ({b} or {b}) | box < {i} | any(v > 2 for v in {l}) | not box |
        isinstance({i}, int) | {l} == {l} | {l} is None
    """,
    "statement": r"""
        r = {i} | r = {l} | r = {s} | r = {b} | print({i}, {s}) | a += {i} | box.n -= {i} |
        xs[{i}] = {i} | return {i} | if {b}: r = {i} | assert {b}, {s} | r = {i}; t = r + {i} |
        r = ({i} +\n            {i}) | r, t = {i}, {l} | for v in {l}[:]: pass | xs += {l}
    """,
}
_SIMPLE_FORMS = {"i": 11, "l": 2, "s": 2, "j": 4, "b": 5}


def _generate(rng, kind, depth):
    forms = [form.strip() for form in _FORMS[kind].split("|")]
    form = rng.choice(forms if depth > 0 else forms[: _SIMPLE_FORMS[kind]])

    class Filler(dict):
        def __missing__(self, key):
            return _generate(rng, key, depth - rng.choice((1, 1, 2)))

    return form.format_map(Filler()).replace("\\n", "\n")


def program(seed, count):
    """The source, and the number of each generated line."""
    rng, source, lines = random.Random(seed), PRELUDE.lstrip(), []
    while len(lines) < count:
        statement = _generate(rng, "statement", 3)
        function = (
            "def case():\n    a, b, c, s, xs, d, box, dd = fresh()\n    ys = xs\n    try:\n"
            f"        {statement}\n    except Exception:\n        pass\ncase()\n"
        )
        with contextlib.suppress(SyntaxError):
            compile(function, "", "exec")
            lines.append(source.count("\n") + 5)
            source += function
    return source, lines


def real_values(source):
    """By each statement's line: its expressions' places and values, in the order that they end."""
    log = {}

    def note(line, place, value):
        log.setdefault(line, []).append((place, repr(value)))
        return value

    class Noting(ast.NodeTransformer):
        line = 0

        def visit(self, node):
            if isinstance(node, ast.AugAssign):
                node.value = self.visit(node.value)
                return node
            self.generic_visit(node)
            wrappable = not isinstance(node, ast.Slice | ast.Starred | ast.FormattedValue)
            stored = isinstance(getattr(node, "ctx", None), ast.Store)
            if not isinstance(node, ast.expr) or isinstance(node, ast.Constant):
                return node
            if stored or not wrappable:
                return node
            where = [ast.Constant(self.line), ast.Constant(place_of(node))]
            return ast.Call(ast.Name("_note", ast.Load()), [*where, node], [])

    tree, noting = ast.parse(source), Noting()
    for node in list(ast.walk(tree)):
        if isinstance(node, ast.Try):
            noting.line = node.body[0].lineno
            node.body = [noting.visit(statement) for statement in node.body]
    with contextlib.redirect_stdout(io.StringIO()):
        exec(compile(ast.fix_missing_locations(tree), "", "exec"), {"_note": note})
    return log


def place_of(node):
    return node.lineno, node.col_offset, node.end_lineno, node.end_col_offset
