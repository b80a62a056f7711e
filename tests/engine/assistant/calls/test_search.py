import textwrap

from scrubjay.assistant.calls.imitation import Imitator
from tests.helpers.called_functions import WORDS, specified


def repaired(caller, solution, call, program):
    right, specification = specified(caller, solution, call)
    ticks = iter(range(10**6))  # A clock that counts rounds, so that no machine is too slow.
    imitator = Imitator(caller, right, [specification], lambda: next(ticks))
    version = imitator.repair(textwrap.dedent(program), 60).version
    return version and version.text


def test_statements_are_borrowed_in_the_programs_own_names(caller):
    program = """
    def count_words(sentence):
        seen = {}  # By word.
        for w in sentence.split():
            seen[w] += 1
        print(seen)
    """
    lines = repaired(caller, WORDS, "['The cat the']", program).split("\n")
    assert lines[2] == "    seen = {}  # By word."
    assert "    for w in sentence.lower().split():" in lines and "    return seen" in lines
    assert not any(name in line for line in lines[2:] for name in ("counts", "text", "word "))


def test_the_solution_is_never_pasted_over_another_approach(caller):
    program = (
        "def count_words(text):\n    size = len(text)\n    half = size // 2\n    return half\n"
    )
    assert repaired(caller, WORDS, "['The cat the']", program) is None
