import pytest

from scrubjay.assistant.explaining.explainer import Explainer


def said(plain):
    return f"{plain.happened} {plain.advice}"


SILENT = {
    "ans = 'n'\nif ans == 'y' or 'yes':\n    print(1)": "`ans in ('y', 'yes')`",
    "ans = 'yes'\nif ans == ('y' or 'yes'):\n    print(1)": "is just `'y'`",
    "s = 'a'\nprint(s.upper)": "`s.upper()`",
    "s = 'a'\nif s.isdigit:\n    print(1)": "`s.isdigit()`",
    "s = 'Y'\nif s.lower == 'y':\n    print(1)": "`s.lower()`",
    "x = 5\nprint('x is {x}')": "`f'x is {x}'`",
    "def main():\n    print(1)\nmain": "`main()`",
    "x = 1\nx == x + 1\nprint(x)": "`x` stays `1`",
    "s = 'a'\ns.upper()\nprint(s)": "`s = s.upper()`",
    "def f(n):\n    print(n * 2)\nx = f(2)": "`print` where `return` was meant",
    "def f(xs):\n    t = 0\n    for x in xs:\n        t += x\n        return t\nf([1, 2, 3])": (
        "with 2 items still to go"
    ),
    "def f(xs):\n    for x in xs:\n        if x > 1:\n            return True\n        else:\n"
    "            return False\nf([1, 2])": "A return inside the loop",
}
SOUND = """
def first_big(xs):
    for x in xs:
        if x > 1:
            return x
def show(x):
    print(x)
show(first_big([1, 2, 3]))
name = '' or 'nobody'
if name == 'a' or name == 'b':
    pass
add = [].append
print("{name}".format(name=1), "{other}", "${name}")
add(1)
if add:
    print(sorted('ba', key=str.lower))
try:
    name + ''
except TypeError:
    pass
"""


@pytest.mark.parametrize("source", SILENT)
def test_a_mistake_that_raises_nothing(record_source, source):
    slips = Explainer(record_source(source)).slips()
    assert [fact.kind for fact in slips] == ["mistake", "remedy"]
    assert SILENT[source] in " ".join(fact.text for fact in slips)


def test_sound_code_has_no_slips(record_source):
    assert Explainer(record_source(SOUND)).slips() == []


@pytest.mark.parametrize(
    ("docstring", "is_named"), [("The first word.", True), ("The first word, or None.", False)]
)
def test_a_none_that_is_documented_is_no_missing_return(record_source, docstring, is_named):
    source = f"def first(words):\n    {docstring!r}\n    if words:\n        return words[0]\n"
    account = Explainer(record_source(source + "first([]).upper()\n")).ending()
    assert ("A missing return" in account.text) == is_named
