"""Syntax errors in plain words. Nothing ran, so the evidence is the text and Python's message."""

import keyword
import re

from scrubjay.assistant.explaining.account import code
from scrubjay.assistant.explaining.errors.plain import PlainError, closest
from scrubjay.source.parsing import PARSE_ERRORS, parse_module

_HEADS = r"(if|elif|else|for|while|def|class|try|except|finally|with)\b"
_CLOSERS = {"(": ")", "[": "]", "{": "}"}
_STRINGS = re.compile(r"""\"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'""")

# Each row is a pattern, what happened, and what to try. {0} and {1} are the pattern's groups.
_BY_MESSAGE = [
    (r"inconsistent use of tabs", "{Line} is indented with tabs where other lines use spaces.",
     "Indent every line with spaces alone, four for each level."),
    (r"expected an indented block after .* on line (\d+)",
     "Line {0} ends with a colon, so the lines that belong to it must be indented, and none is.",
     "Indent them by four spaces. If nothing belongs there yet, write `pass`."),
    (r"unexpected indent", "{Line} is indented, but the line above does not open a block.",
     "Line it up with the line above."),
    (r"unindent does not match", "{Line} does not line up with any line above it.",
     "Give it exactly the indentation of the lines that it belongs with."),
    (r"unterminated triple-quoted|EOF while scanning triple",
     "The text that starts with three quotes on {line} never ends.",
     "Close it with the same three quotes."),
    (r"invalid character '([“”‘’])'", "{Line} has a curly quote, `{0}`, as word processors write.",
     "Type it again as a straight quote: `\"` or `'`."),
    (r"invalid (?:non-printable )?character (?:'(?:.)' )?\(?(U\+\w+)",
     "{Line} has a character that Python does not use ({0}), as often comes with pasted text.",
     "Delete that part of the line and type it again."),
    (r"unterminated (?:f-)?string|EOL while scanning",
     "Some text on {line} has an opening quote and no closing one.",
     "Close it with the same kind of quote. Put text with an apostrophe in double quotes."),
    (r"unicodeescape", "In the text on {line}, a backslash starts a special character.",
     "For a Windows path, put `r` before the opening quote, or use `/`."),
    (r"'([(\[{])' was never closed", "The `{0}` on {line} is never closed.",
     "Add the missing `{closer}`."),
    (r"unmatched '(.)'", "{Line} has a `{0}` that closes nothing.",
     "Remove it, or add the bracket that it was meant to close."),
    (r"closing parenthesis '(.)' does not match opening parenthesis '(.)'",
     "On {line}, `{0}` closes a bracket that was opened with `{1}`.",
     "Check that each bracket is closed by its own kind, innermost first."),
    (r"Missing parentheses in call to 'print'", "{Line} uses `print` without brackets.",
     "Put what it prints in brackets, as in `print(\"hello\")`."),
    (r"'return' outside function", "The `return` on {line} is not inside a function.",
     "Indent it under its `def`. To show a value, use `print`."),
    (r"'(break|continue)' (?:outside|not properly in) loop",
     "The `{0}` on {line} is not inside a loop.", "Indent it under its `for` or `while`."),
    (r"leading zeros", "A whole number on {line} starts with `0`.",
     "Leave the zero out, or put it in quotes if it is text."),
    (r"non-default argument follows|without a default follows",
     "On {line}, a parameter with no default comes after one that has a default.",
     "Put the parameters with defaults last."),
    (r"positional argument follows keyword",
     "On {line}, an argument with no name comes after one that has a name.",
     "Put the named arguments last."),
    (r"expected 'except' or 'finally'", "The `try` above {line} has no `except`.",
     "Add an `except`, lined up with the `try`."),
    (r"f-string", "Something between braces in the f-string on {line} is not complete.",
     "Close each `{{` with `}}`, and inside them use the other kind of quote."),
]  # fmt: skip
_BY_TEXT = [
    (r"^else\s+if\b", "{Line} says `else if`.", "Python spells that `elif`."),
    (r"^else\s+[^\s:]", "The `else` on {line} has a condition, and `else` takes none.",
     "Use `elif` for another condition, or write just `else:`."),
    (r"(=<|=>|=!|<>|===)", "{Line} has `{0}`, which is no operator in Python.",
     "The comparisons are `<=`, `>=`, `==` and `!=`."),
    (r"(&&|\|\||!(?!=))", "{Line} has `{0}`, which Python does not use.",
     "Write the words `and`, `or` and `not`."),
    (r"(\w+)(\+\+|--)\s*;?$", "{Line} has `{1}`, which Python does not use.",
     "Write `{0} += 1` or `{0} -= 1`."),
    (r"^//", "{Line} starts with `//`.", "In Python a comment starts with `#`."),
    (r"^(if|elif|while)\b[^:]*?(?<![=!<>:])=(?!=)", "The condition on {line} has a single `=`, "
     "which gives a variable a value.", "To compare two values, write `==`."),
    (r"^(if|elif|while)\s*:", "The `{0}` on {line} has no condition.",
     "Add one before the colon. For all the remaining cases, use `else:`."),
    (r"^(?:if|elif|while)\b.*\b(and|or)\s*([<>]=?|[=!]=)",
     "On {line}, nothing stands between `{0}` and `{1}`.",
     "Each side of `{0}` is a whole comparison, as in `x > 0 {0} x < 9`."),
    (r"^def\s+(\w+)\s*:?$", "The function `{0}` on {line} has no brackets.",
     "Write `def {0}():`, even if it takes nothing."),
    (r"^for\s+(\w+)\b(?!.*\bin\b)", "The `for` on {line} has no `in`.",
     "Write it as in `for {0} in range(10):`."),
    (rf"^({'|'.join(keyword.kwlist)})\s*=(?!=)", "{Line} uses `{0}` as a name, and that is one of "
     "Python's own words.", "Choose another name."),
    (rf"^{_HEADS}(?!.*:\s*$)(?!.*:(?![^\[{{]*[\]}}]))",
     "The `{0}` on {line} has no colon at its end.", "End the line with `:`."),
    (r"^(else|elif|except|finally)\b", "The `{0}` on {line} belongs to nothing above it.",
     "Line it up with its `if` or `try`, and indent everything between the two."),
    (r"^(var|let|const|int|float|string|double)\s+(\w+)\s*=",
     "{Line} declares `{1}` with `{0}`, and Python needs no declaration.", "Leave out `{0}`."),
    (r"^(\d+[^\W\d]\w*)\s*=", "The name `{0}` on {line} starts with a digit.",
     "Start it with a letter."),
    (r"^([^\W\d]\w*)[ -]+([^\W\d]\w*)\s*=(?!=)",
     "The name on {line} has a space or a hyphen in it.",
     "Join its words with an underscore: `{0}_{1}`."),
    (r"(?<![\w.])(\d+)(?![eE][-+]?\d|[jJ]\b|(?<=\b0)[xXbBoO]|_)([^\W\d]\w*)",
     "{Line} has `{0}{1}`, with no operator.", "To multiply, write `{0} * {1}`."),
    (r"([-+*/%=<>]|\band|\bor)\s*$", "{Line} ends with `{0}`, and nothing follows it.",
     "Finish the line, or take that out."),
]  # fmt: skip
_LAST_RESORTS = [
    (r"cannot assign to|can't assign", "What is left of the `=` on {line} is not a variable.",
     "Put the variable on the left and its new value on the right. To compare, write `==`."),
    (r"forgot a comma", "On {line}, two values stand side by side with nothing between them.",
     "Put a comma or an operator between them. If they are words to be shown, put them in quotes."),
    (r"expected ':'|':' expected", "Python expected a colon on {line}.", "Add the `:`."),
    (r"expected an indented block", "The line above {line} needs an indented block under it.",
     "Indent the lines that belong to it by four spaces."),
    (r"", "Python cannot read {line}, so none of the program ran.",
     "Look there, and at the line above, for a missing bracket, quote, comma or colon."),
]  # fmt: skip


def explain_syntax_error(source: str, line: int, message: str) -> PlainError:
    """Python 3.9 mostly says "invalid syntax", so the text is parsed again by the one in use."""
    try:
        parse_module(source)
    except PARSE_ERRORS as error:
        if isinstance(error, SyntaxError) and error.lineno:
            line, message = error.lineno, f"{error.msg}\n{message}"
    text = "".join(source.split("\n")[line - 1 : line])
    bare = _STRINGS.sub("''", text).partition("#")[0].strip()
    bare = re.sub(r"(?<=\w)\([^()]*\)", "()", bare) if re.match(_HEADS, bare) else bare
    return (
        _first_match(_BY_MESSAGE, message, line)
        or _misspelt_keyword(bare, line)
        or _first_match(_BY_TEXT, bare, line)
        or _first_match(_LAST_RESORTS, message, line)
        or PlainError(message)
    )


def _first_match(rules: list[tuple[str, str, str]], text: str, line: int) -> PlainError | None:
    for pattern, happened, advice in rules:
        if match := re.search(pattern, text[:500]):
            groups = match.groups()
            closer = _CLOSERS.get(groups[0] if groups else "")
            names = {"line": f"line {line}", "Line": f"Line {line}", "closer": closer}
            return PlainError(happened.format(*groups, **names), advice.format(*groups, **names))
    return None


def _misspelt_keyword(text: str, line: int) -> PlainError | None:
    match = re.match(r"([A-Za-z]+)(\s+[\w'\[(]|:$)", text)
    if match is None or keyword.iskeyword(match[1]) or re.match(r"\w+\s+\w+\s*=(?!=)", text):
        return None
    others = {"function": "def", "elseif": "elif", "elsif": "elif", "catch": "except"}
    meant = others.get(match[1]) or closest(match[1], keyword.kwlist)
    if meant is None:
        return None
    happened = f"Line {line} starts with {code(match[1])}, which is not one of Python's words."
    return PlainError(happened, f"Did you mean {code(meant)}?")
