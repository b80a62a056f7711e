import pytest

from scrubjay.errors import ScrubjayError
from scrubjay.prediction.simulation import simulate
from tests.helpers.oracle_model import Oracle

SOURCE = """\
import math
import numpy
RATES = {"a": 2}
RATES["b"] = 3
SEEN = []
NAME = input()

def remember():
    SEEN.append(1)

def cost(kind, count=1):
    return RATES[kind] * count + len(SEEN), math.floor(2.5)

def greet():
    return "hi " + NAME

def spin():
    while True:
        pass

remember()
open("proof", "w").close()
print(cost("missing"))
if __name__ == "__main__":
    RATES.clear()
"""


def test_only_what_the_call_needs_is_walked(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    result = simulate(SOURCE, "cost('b', count=2)", Oracle(confidence=0.99))
    assert (result.value, result.exception) == ("(7, 2)", None)
    assert result.confidence == pytest.approx(0.99 ** len(result.chain))
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(("call", "name"), [("cost('z')", "KeyError"), ("cost()", "TypeError")])
def test_an_exception_is_named(call, name):
    result = simulate(SOURCE, call, Oracle())
    assert (result.value, result.exception) == (None, name)


@pytest.mark.parametrize(("call", "words"), [("greet()", "outside"), ("spin()", "never ends")])
def test_no_answer_comes_with_a_reason(call, words):
    result = simulate(SOURCE, call, Oracle())
    assert (result.value, result.exception, result.confidence) == (None, None, 0)
    assert words in result.reason


@pytest.mark.parametrize("call", ["cost(", "3", "nothing(1)", "", "cost(1); cost(2)"])
def test_a_bad_call_is_refused(call):
    with pytest.raises(ScrubjayError):
        simulate(SOURCE, call, Oracle())
