"""Watches on library values give what Python gives, or say that they cannot tell."""

import textwrap
import warnings

import pytest

from scrubjay.navigation.expressions import CannotTell, Expression, ExpressionError
from scrubjay.navigation.search import search
from scrubjay.navigation.variables.history import history
from scrubjay.navigation.variables.naming import named_place
from scrubjay.recording.capture.run import record
from scrubjay.recording.settings import RunSettings

PROGRAM = textwrap.dedent("""
    import array, collections, dataclasses, datetime, enum, http, http.cookies, pathlib, re, uuid
    from datetime import date, timedelta
    from decimal import Decimal
    from fractions import Fraction
    from pathlib import Path
    import numpy as np, pandas as pd
    class Money(Decimal): pass
    class Day(date): pass
    class Blob(bytes): pass
    class Loose(str):
        def __eq__(self, other): return True
        def __hash__(self): return 0
        def upper(self): return 'no'
    class Zone(datetime.tzinfo):
        def utcoffset(self, when): return timedelta(hours=1)
    class Colour(enum.Enum):
        RED = 1
        BLUE = 2
    class Plain: pass
    @dataclasses.dataclass(frozen=True)
    class Key:
        n: int
    price, zero, third = Decimal('9.50'), Decimal(0), Fraction(1, 3)
    when = datetime.datetime(2024, 2, 29, 12, 30, tzinfo=datetime.timezone.utc)
    zoned = when.replace(tzinfo=Zone())
    day, span, path, ident = date(2024, 1, 31), timedelta(1, 5), Path('/a/b.txt'), uuid.UUID(int=9)
    m, pattern = re.match(r'(?P<word>[a-z]+)-(\\d+)(x)?', 'ab-12'), re.compile('a+', re.I | re.M)
    far = re.search('b+', 'a' * 999 + 'bb')
    n, flag, small = np.int64(5), np.bool_(False), np.float32(0.1)
    money, holiday, blob, loose = Money('1.50'), Day(2020, 1, 2), Blob(b'ab'), Loose('a')
    colour, status, plain, key, twin = Colour.RED, http.HTTPStatus.OK, Plain(), Key(1), Key(1)
    keyed, by_day, error = {key: 1}, {day: price}, KeyError('k')
    groups, counts = collections.defaultdict(int), collections.Counter('aab')
    groups.default_factory = list
    morsel = http.cookies.Morsel()
    raw, typed = bytearray(b'xy'), array.array('d', [1.5, 2])
    grid = np.zeros((300, 40), np.float32)
    grid[250, 3] = np.nan
    row, words, huge = np.arange(6), np.array(['a', 'bc']), np.arange(60_000).reshape(-1, 10)
    huge[5999, 9] = -1
    df = pd.DataFrame({
        'q': range(100), 'p': [0.5, None] * 50, 's': ['a', 'b'] * 50,
        'c': pd.Categorical(['x', 'y'] * 50), 't': pd.date_range('2024-01-01', periods=100),
    })
    df.loc[50, 'q'] = -1
    sums, long = df.groupby('s').q.sum(), pd.DataFrame({'v': range(30_000)})
    labels, pairs = df.columns, df.groupby(['s', 'c']).agg({'q': ['sum', 'max']})
    done = True
""")

AS_IN_PYTHON = """
    price > 9, price * 2, -price, round(price), str(price), f'{price:.1f} {price}', not zero
    price == Decimal('9.5'), price.quantize(Decimal(1)), float(price), sum([price, zero]), [price]
    third + 1, third.denominator, third < 0.5, third ** 2, Fraction(2, 6) == third
    when.year, when.date() > day, when.isoformat(), str(when), when.strftime('%d %b'), when.tzinfo
    day + span, day - date(2024, 1, 1), day.weekday(), span.total_seconds(), day == 3, zoned.hour
    when - datetime.datetime(2024, 1, 1, tzinfo=datetime.timezone.utc) > timedelta(days=1)
    str(path), path.name, path.suffix, path.parent / 'c', path == Path('/a/b.txt'), path.parts
    str(ident), ident.int, ident == uuid.UUID(int=9), by_day[day], day in by_day
    m.group(2), m['word'], m.groups(), m.groupdict(), m.span(1), m.end(), m.lastgroup, bool(m), m
    m.string, m.re.pattern, far.span(), far.group(), pattern, pattern.flags, m is None
    n + 1, n > 4, not flag, small, small * 2, row[n], [1, 2, 3, 4, 5, 6][n], int(n), str(small)
    money > 1, money + 1, str(money), money == Decimal('1.5'), isinstance(money, Decimal)
    holiday.year, holiday < day, str(holiday), blob[0], blob + b'c', blob.decode(), len(blob)
    len(loose), loose.lower(), loose + 'b', loose in 'abc'
    colour == Colour.RED, colour is Colour.BLUE, colour.name, colour.value, str(colour), [colour]
    status == 200, status >= 400, status.name, status in (200, 201), isinstance(status, int)
    isinstance(price, Decimal), isinstance(when, date), isinstance(path, pathlib.Path)
    isinstance(flag, bool), isinstance(error, LookupError), isinstance(colour, enum.Enum)
    f'{small} {colour} {money} {path} {error}'
    isinstance(n, int), isinstance(row, np.ndarray), isinstance(df, pd.DataFrame)
    type(plain) is Plain, type(price).__name__, type(done) is bool, plain == 1, bool(plain)
    key in keyed, keyed[key], len(keyed), list(keyed.values()), keyed.values()
    str(error), error.args
    groups.default_factory, groups['new'], counts['z'], counts.most_common(1), counts.keys() & {'a'}
    raw[0], raw + b'z', raw == b'xy', len(raw), typed[1], sum(typed), list(typed)
    grid.shape, grid.dtype, len(grid), grid[250, 3], grid[0, :2], np.isnan(grid).sum(), grid.ndim
    row.sum(), row[row > 3], (row * 2)[-1], row.tolist(), 4 in row, row.mean(), words[1], words
    huge.shape, huge.size, len(huge), huge[3, 4], huge[1], huge[:2, 0], huge.dtype
    len(df), df.shape, list(df.columns), 'q' in df, df.empty, df.loc[50, 'q'], df.iloc[-1, 0]
    df.q.sum(), df['p'].mean(), df.p.max(), df.p.isna().sum(), df.p.count(), df.q[50], df.q.dtype
    (df.q < 0).any(), len(df[df.q > 90]), df[(df.s == 'a') & (df.q > 90)].q.tolist(), df.s.nunique()
    df.c[1], df.t[1], df.t[1].day, (df.q * df.p).sum(), df.q.is_unique, df.at[0, 's'], df.q.name
    len(labels), list(labels), labels[1], 'q' in labels, pairs.shape, pairs['q', 'max'].tolist()
    sums['a'], sums.iloc[1], list(sums.index), sums.sum(), len(long), long.shape, long.v[7]
    any(x.year for x in [day, None]), all(x for x in [zero, plain])
"""


@pytest.fixture(scope="module")
def recording(tmp_path_factory):
    script = tmp_path_factory.mktemp("library_values") / "program.py"
    script.write_text(PROGRAM)
    with record(RunSettings(script), script.with_suffix(".jay")) as recording:
        yield recording


@pytest.fixture(scope="module")
def state(recording):
    return recording.state(len(recording) - 1)


@pytest.fixture(scope="module")
def names():
    names = {"__name__": "builtins"}
    with warnings.catch_warnings(action="ignore"):
        exec(PROGRAM, names)
    return names


@pytest.mark.parametrize("text", textwrap.dedent(AS_IN_PYTHON).strip().split("\n"))
def test_an_expression_gives_what_python_gives(state, names, text):
    assert Expression(text).text_at(state) == repr(eval(text, dict(names)))


@pytest.mark.parametrize("text", ["price + 0.5", "day < 3", "len(plain)", "plain < 1", "m[7]"])
def test_an_error_is_pythons_own(state, names, text):
    with pytest.raises((TypeError, IndexError)) as true:
        eval(text, dict(names))
    with pytest.raises(ExpressionError) as ours:
        Expression(text).text_at(state)
    assert str(ours.value) == f"{true.typename}: {true.value}"


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("loose == 'b'", "Loose.__eq__"),
        ("'b' == loose", "Loose.__eq__"),
        ("'b' in [loose]", "Loose.__eq__"),
        ("loose.upper()", "Loose.upper"),
        ("twin in keyed", "would run"),
        ("keyed[twin]", "would run"),
        ("str(plain)", "would run"),
        ("f'{key}'", "would run"),
        ("morsel == {}", "Morsel.__eq__"),
        ("zoned < when", "offsets of the time zone"),
        ("far.string", "Only the groups"),
        ("pattern.match('a')", "cannot be used"),
        ("path.exists()", "cannot be used"),
        ("price is zero or price is price", "Use =="),
        ("huge[5999, 9]", "first 20,000 elements"),
        ("huge.sum()", "first 20,000 elements"),
        ("huge > 3", "first 20,000 elements"),
        ("long.v.sum()", "first 20,000 rows"),
        ("df.groupby('s')", "more of pandas"),
        ("df + 1", "more of pandas"),
        ("df.t > '2024'", "more of pandas"),
        ("str(df)", "more of pandas"),
        ("grid.ravel()[:, None] * grid.ravel()", "too much"),
        ("int(Decimal('1e99999999'))", "too much"),
        ("third ** 10 ** 9", "too large"),
        ("[0] * (n ** 14)", "too much"),
    ],
)
def test_what_cannot_be_worked_out_says_so(state, text, reason):
    with pytest.raises(CannotTell, match=reason):
        Expression(text).text_at(state)


@pytest.mark.parametrize(
    "query", ["price > 9", "9.5", "'/a/b.txt'", "when.year == 2024", "path.is_absolute()"]
)
def test_search_finds_library_values(recording, query):
    assert [hit.kind for hit in search(recording, query)] in (["value"], ["condition"])


@pytest.mark.parametrize(
    ("query", "reason"),
    [("huge.min() < 0", "first 20,000"), ("prize > 9", "prize"), ("day < 3", "TypeError")],
)
def test_a_condition_that_could_not_be_tested_is_not_said_to_be_false(recording, query, reason):
    with pytest.raises(CannotTell, match=f"could not be tested.*{reason}"):
        list(search(recording, query))


@pytest.mark.parametrize(
    ("name", "note"),
    [
        ("grid", "[250, 3] = nan"),
        ("df", "[50, 'q'] = -1"),
        ("huge", "changed beyond the part that is kept"),
    ],
)
def test_a_history_says_which_cell_changed(recording, name, note):
    changes = history(recording, named_place(recording, name, None))
    assert [change.note for change in changes] == ["", note]


def test_an_element_of_an_array_has_a_history(recording):
    changes = history(recording, named_place(recording, "grid[250, 3]", None))
    assert [change.text for change in changes] == ["np.float32(0.0)", "np.float32(nan)"]


def test_decimal_arithmetic_is_refused_under_the_programs_own_context(record_source):
    recording = record_source(
        "import decimal\ndecimal.getcontext().prec = 3\nx = decimal.Decimal(1)\nx"
    )
    state = recording.state(len(recording) - 1)
    assert Expression("x > 0").holds_at(state)
    with pytest.raises(CannotTell, match="decimal context"):
        Expression("x / 3").text_at(state)
