import random

import pytest

from scrubjay.lessons.marking import mark_output, mark_value


@pytest.mark.parametrize(
    ("answer", "truth"),
    [
        ("[1,2]", "[1, 2]"),
        ('"hi"', "'hi'"),
        ("“hi”", "'hi'"),
        ("hi there", "'hi there'"),
        ("it's", '"it\'s"'),
        ("{a: [b]}", "{'a': ['b']}"),
        ("{2,1}", "{1, 2}"),
        ('{"b":2,"a":[1,],}', "{'a': [1], 'b': 2}"),
        ("1,2", "(1, 2)"),
        (" −3 ", "-3"),
        ("1_000", "1000"),
        ("0.3", "0.30000000000000004"),
        ("3.33", "3.3333333333333335"),
        ("4.50", "4.5"),
        ("true", "True"),
        ("set( )", "set()"),
        ("Point(y=2,x=1)", "Point(x=1, y=2)"),
        ("range(0,3)", "range(0, 3)"),
        ("<Color.RED:1>", "<Color.RED: 1>"),
    ],
)
def test_spelling_does_not_count(answer, truth):
    assert mark_value(answer, truth).right


@pytest.mark.parametrize(
    ("answer", "truth", "remark"),
    [
        ("4", "5", "Off by one: the true value is one more"),
        ("-5", "5", "not the sign"),
        ("3", "3.0", "it is a float"),
        ("1", "True", "True or False"),
        ("5", "'5'", "it is a string"),
        ("'5'", "5", "no quotes"),
        ("'Hi'", "'hi'", "capital letters"),
        ("[2, 1]", "[1, 2]", "not their order"),
        ("(1, 2)", "[1, 2]", "it is a list"),
        ("[1, 2]", "[1, 2, 3]", "also has 3"),
        ("['a', 'a']", "['a']", "one 'a' too many"),
        ("[1]", "[1, 1]", "one more 1"),
        ("[1, 2, 9]", "[1, 2, 3]", "index 2"),
        ("[1.0, 2]", "[1, 2]", "index 0"),
        ("{'a': 1, 'b': 1}", "{'a': 1, 'b': 2}", "value for 'b'"),
        ("{'a': 1}", "{'a': 1, 'b': 2}", "the key 'b'"),
        ("3.3", "3.3333333333333335", ""),
        ("2 + 3", "5", "the value itself"),
        ("9" * 400, "0.5", ""),
        ("0x" + "f" * 4000, "[1]", ""),
        ("9 ** 9 ** 9", "5", "the value itself"),
        ("[" * 3000, "[]", "the value itself"),
        ("{[1]: 2}", "{}", "the value itself"),
    ],
    ids=lambda text: text[:20],
)
def test_a_near_miss_is_told_what_is_off(answer, truth, remark):
    mark = mark_value(answer, truth)
    assert not mark.right and remark in mark.remark


def test_an_answer_is_never_run(tmp_path):
    assert not mark_value(f"open({str(tmp_path / 'made')!r}, 'w').close()", "None").right
    assert not (tmp_path / "made").exists()


def test_two_values_are_marked_alike_exactly_when_python_writes_them_alike():
    chance = random.Random(1)

    def value(depth):
        if not depth or chance.random() < 0.5:
            return chance.choice([0, 1, 1.0, True, None, "1", "a'b", ""])
        items = [value(depth - 1) for _ in range(chance.randrange(3))]
        return chance.choice([items, tuple(items), dict(zip("ab", items, strict=False))])

    for _ in range(600):
        given, truth = repr(value(2)), repr(value(2))
        assert mark_value(truth.replace(", ", " ,"), truth).right
        assert mark_value(given, truth).right == (given == truth)


@pytest.mark.parametrize(
    ("answer", "right", "remark"),
    [
        ("Ana: ['tea', 'jam']\r\n2  \n\n", True, ""),
        ('Ana: ["tea","jam"]\n2', True, ""),
        ("Ana: ['tea', 'jam'] 2", False, "own line"),
        ("ana: ['tea', 'jam']\n2", False, "Only line 1 is off. Only the capital"),
        ("Ana: ['tea', 'jam']", False, "2 lines, not 1"),
    ],
)
def test_output(answer, right, remark):
    mark = mark_output(answer, "Ana: ['tea', 'jam']\n2")
    assert mark.right == right and remark in mark.remark
