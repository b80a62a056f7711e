from scrubjay.assistant.calls.definitions import Definitions, asserted_examples


def test_only_definitions_are_loaded_and_the_rest_comes_back():
    text = "LIMIT = 3\nn = int(input())\ndef f(n):\n    return n + LIMIT\nwhile True:\n    f(n)\n"
    definitions, names = Definitions(text), {}
    exec(definitions.text, names)
    assert names["f"](1) == 4
    moved = "import math\n" + definitions.text
    assert definitions.restored(moved) == "import math\n" + text


def test_asserts_become_examples():
    examples, complete = asserted_examples("XS = [1]\nassert f(XS, 2) == 3\nassert m.g() is None")
    assert ([e.call for e in examples], complete) == (["f([1], 2)", "g()"], True)
    assert not asserted_examples("assert f(1) == 1\nassert f(2) > 1")[1]
