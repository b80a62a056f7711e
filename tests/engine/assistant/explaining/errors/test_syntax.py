import pytest

from scrubjay.assistant.explaining.errors.syntax import explain_syntax_error


def said(plain):
    return f"{plain.happened} {plain.advice}"


SYNTAX = {
    "if x > 1\n    pass": "no colon",
    "for i in d[1:]\n    pass": "no colon",
    "if x = 1:\n    pass": "write `==`",
    "if f(a=1) > 2\n    pass": "no colon",
    "if x:\nprint(x)": "must be indented",
    "x = 1\n  y = 2": "does not open a block",
    "if x:\n    y = 1\n  z = 2": "does not line up",
    "if x:\n        y = 1\n\tz = 2": "tabs",
    "print('hi)": "no closing one",
    "print(“hi”)": "curly quote",
    "x = (1 + 2\ny = 3": "`(` on line 1 is never closed",
    "x = 1)": "closes nothing",
    "x = [1, 2)": "opened with `[`",
    "print 'hi'": "without brackets",
    "if x:\n    pass\nelse if y:\n    pass": "`elif`",
    "if x:\n    pass\nelse y > 2:\n    pass": "takes none",
    "if x:\n    pass\ny = 1\nelse:\n    pass": "belongs to nothing",
    "if x => 1:\n    pass": "`=>`",
    "if x && y:\n    pass": "`and`",
    "if x > 0 and < 9:\n    pass": "whole comparison",
    "i++": "`i += 1`",
    "whlie x:\n    pass": "Did you mean `while`?",
    "If x:\n    pass": "Did you mean `if`?",
    "def f:\n    pass": "`def f():`",
    "class = 3": "Python's own words",
    "my name = 3": "`my_name`",
    "2nd = 3": "starts with a digit",
    "y = 2x + 1": "`2 * x`",
    "x + 1 = y": "not a variable",
    "print('a' x)": "comma",
    "x = 1 +": "nothing follows",
    "return 3": "not inside a function",
    "x = 'C:\\Users'": "backslash",
    "x = ?": "cannot read line 1",
}


@pytest.mark.parametrize("source", SYNTAX)
def test_a_syntax_error(source):
    with pytest.raises(SyntaxError) as caught:
        compile(source, "x.py", "exec")
    plain = explain_syntax_error(source, caught.value.lineno, caught.value.msg)
    assert SYNTAX[source] in said(plain)
