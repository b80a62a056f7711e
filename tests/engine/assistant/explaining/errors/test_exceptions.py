import pytest

from scrubjay.assistant.explaining.errors import plain_error
from scrubjay.assistant.explaining.errors.exceptions import explain_exception
from scrubjay.assistant.explaining.explainer import Explainer
from scrubjay.assistant.explaining.moment import Moment
from scrubjay.assistant.permission import Permission
from scrubjay.recording.capture.run import record
from scrubjay.recording.settings import RunSettings
from tests.helpers.recorder_checks.pythons import every_python


def said(plain):
    return f"{plain.happened} {plain.advice}"


EXCEPTIONS = {
    "total = 5; print(totl)": "Nothing is called `totl` at this point. Did you mean `total`?",
    "ok = true": "`True`",
    "print(hello)": "in quotes: `'hello'`",
    "print(math.pi)": "`import math`",
    "count += 1": "needs its old value",
    "print(later)\nlater = 1": "which has not run yet",
    "seq = []\nfor i in seq:\n    pass\nprint(i)": "never ran and `i` was never set",
    "n = 3\nif n > 5:\n    big = 1\nprint(big)": "`n` was `3`, so line",
    "age = '21'; age + 1": "`age` is the text `'21'` and `1` is a whole number",
    "age = 21; 'Age: ' + age": "`str(…)`",
    "age = '21'; age > 18": "cannot be compared",
    "xs = [1]; xs + 2": "`.append(item)`",
    "r = print(); r[0]": "`r` is `None`, which has no items",
    "xs = [1]; xs(0)": "square brackets",
    "n = 5\nfor i in n:\n    pass": "`n` is the number `5`",
    "xs = [1, 2]; xs[len(xs) / 2]": "`len(xs) / 2` is the number `1.0`",
    "n = '3'; range(n)": "`n` is the text `'3'`, but a whole number",
    "n = 12; len(n)": "has no length",
    "s = 'abc'; s[0] = 'x'": "cannot be changed",
    "s = 'abc'; s.upper + '!'": "call it with round brackets",
    "', '.join([1, 2])": "item 0 is a whole number",
    "xs = ['1', '2']; sum(xs)": "mixes a whole number with text",
    "d = {}; d[[1]] = 2": "cannot be a key",
    "def f(a, b): pass\nf(1)": "without a value for `b`",
    "class C:\n    def m(): pass\nC().m()": "Is `self` in its `def`?",
    "class C:\n    def _init_(self, n): pass\nC(1)": "two underscores",
    "xs = [4, 5]; xs[2]": "`xs` has 2 items, so its last index is 1",
    "xs = []; xs[0] = 1": "`.append(item)`",
    "xs = []; xs.pop()": "no such item to take",
    "d = {'Ann': 1}; d['ann']": "It does have the key `'Ann'`",
    "d = {1: 'a'}; k = '1'; d[k]": "with no key `'1'`. It does have the key `1`",
    "int('3.5')": "use `float`",
    "float('')": "empty text",
    "a, b = 'x y z'.split()": "with 3 items",
    "xs = [1]; xs.remove(2)": "`2` is not in it",
    "xs = []; max(xs)": "`xs` is empty",
    "xs = []; 3 / len(xs)": "`len([])`, is `0`",
    "xs = [1].sort(); xs.append(2)": "`xs` is `None`, which has no `append`",
    "xs = []; xs.apend(1)": "Did you mean `append`?",
    "xs = []; xs.length": "`len(xs)`",
    "n = 5; n.upper()": "text has that",
    "sqrt(4)": "`from math import sqrt`",
    "class C:\n    def __init__(name): pass\nC(1)": "Is `self` in its `def`?",
    "import maths": "Did you mean `math`?",
    "open('no such.txt')": "where the program ran",
    "input()": "no more input",
    "d = {1: 2}\nfor k in d:\n    d[3] = 4": "Loop over a copy",
}


@every_python
def test_the_exceptions_of_a_first_course(tmp_path, python):
    """One run holds them all, each in a module of its own."""
    for number, source in enumerate(EXCEPTIONS):
        (tmp_path / f"case{number}.py").write_text(source.replace("; ", "\n"))
    main = f"for n in range({len(EXCEPTIONS)}):\n try: __import__(f'case{{n}}')\n except: pass\n"
    (tmp_path / "main.py").write_text(main)
    settings = RunSettings(script=tmp_path / "main.py", python=python, input="", directory=tmp_path)
    with record(settings, tmp_path / "run.jay") as recording:
        raised = {s.site.code.module: s.index for s in recording.steps() if s.event == "exception"}
        wrong = {}
        for number, (source, expected) in enumerate(EXCEPTIONS.items()):
            step = raised[f"case{number}"]
            plain = explain_exception(Moment(recording, step, len(recording)), step)
            if plain is None or expected not in said(plain):
                wrong[source] = plain and said(plain)
    assert wrong == {}


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("total = 5\nprint(totl)", "Did you mean `total`?"),
        ("if 1\n    pass", "The `if` on line 1 has no colon"),
        ("def f(n):\n    return f(n - 1)\nf(1)", "`f(n=1)`, `f(n=0)`, `f(n=-1)`, …"),
        ("def f():\n    n = 1\nf()\nprint(n)", "exists only inside that function"),
    ],
)
def test_the_error_that_ended_a_run(record_source, source, expected):
    recording = record_source(source)
    assert expected in said(plain_error(recording))
    assert expected in Explainer(recording).ending().text
    assert (
        plain_error(recording).advice not in Explainer(recording, Permission("hints")).ending().text
    )


def test_an_error_that_the_program_raised_itself_is_left_in_its_own_words(record_source):
    assert plain_error(record_source("raise ValueError('not in list')")) is None
