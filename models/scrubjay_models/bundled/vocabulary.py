"""Token ids. Trained weights depend on every one: add names only at the end of a list."""

from collections.abc import Iterator

ENCODING = 1
"""Stored with the weights. Raise it when an existing id or description changes its meaning."""

MAX_OPERANDS = 8
MAX_ELEMENTS = 64
MAX_DIGITS = 18
MAX_DEPTH = 3
SMALL = 99
"""Integers up to this size have a symbol of their own."""


def _blocks() -> Iterator[range]:
    start = 0
    for size in _SIZES:
        yield range(start, start + size)
        start += size


_SIZES = (64, 128, 24, 200, 16, 16, 64, 320, 80, 100, 100, 100, 100, 100, 48, 152, 32, 32, 32, 84)
(
    # Symbols: what a position is about, and all that the model can say.
    MARKS,
    ASCII,
    OTHER_CHARACTERS,  # numbered in order of appearance within one operation
    INTEGERS,
    TYPE_IDS,
    EXCEPTION_IDS,
    POINTERS,
    # Facts that are added to a symbol.
    OPERATION_IDS,
    PLACES,  # which operand, how deep in it, and whether under a dict's value
    INDEXES,
    INDEXES_FROM_END,
    LENGTHS,
    OUTER_INDEXES,
    PIECE_COUNTS,
    POWERS_OF_TEN,
    INITIALS,
    FIRST_HASHES,
    SECOND_HASHES,
    KEYWORD_IDS,
    _MISCELLANY,
) = _blocks()
SYMBOLS = POINTERS.stop
SIZE = _MISCELLANY.stop
REPLY_DEPTHS = _MISCELLANY[:8]
REPLY_CONTEXTS = _MISCELLANY[8:24]
CATEGORY_IDS = _MISCELLANY[24:40]

FIELDS = 9
"""The ids in one position."""

(
    NOTHING,  # fills a position's unused fields; its embedding is zero
    REPLY,
    END,
    UNKNOWN,
    CHANGED,
    NONE,
    TRUE,
    FALSE,
    POSITIVE,  # in a reply, the digits follow with the units first, as carries need
    NEGATIVE,
    POSITIVE_FLOAT,
    NEGATIVE_FLOAT,
    NUMERAL,  # a number as it is written
    STR,
    BYTES,
    LIST,
    TUPLE,
    SET,
    DICT,
    RANGE,
    SLICE,
) = MARKS[:21]

OPERAND, ALL, ITEM, VALUE, SPAN = (
    POINTERS[i * MAX_OPERANDS : (i + 1) * MAX_OPERANDS] for i in range(5)
)

CONTAINERS: dict[type, int] = {
    str: STR,
    bytes: BYTES,
    list: LIST,
    tuple: TUPLE,
    set: SET,
    dict: DICT,
    range: RANGE,
    slice: SLICE,
}
TYPES = (int, float, str, bool, list, tuple, dict, set, bytes, range, type(None), frozenset)
EXCEPTIONS = (
    "IndexError",
    "KeyError",
    "ValueError",
    "TypeError",
    "ZeroDivisionError",
    "AttributeError",
    "OverflowError",
)
KEYWORDS = ("reverse", "start", "default", "sep", "maxsplit", "keepends", "ndigits", "base")
CATEGORIES = ("Lu", "Ll", "Lo", "Nd", "No", "Zs", "So", "Sm", "Po", "Pd", "Mn", "Cc")

_OPERATIONS = """
binary: + - * / // % ** & | ^ << >> == != < <= > >= in not_in
unary: - + ~ not
subscript: get set del
call: len str repr int float bool list tuple set dict sorted reversed enumerate zip range min max
call: sum any all abs round divmod pow ord chr bin hex oct isinstance type format dict.fromkeys
call: math.sqrt math.floor math.ceil math.trunc math.gcd math.lcm math.factorial math.isqrt
call: math.fabs math.pow math.prod math.comb math.hypot math.log2 math.log10
method: upper lower title capitalize swapcase casefold strip lstrip rstrip removeprefix
method: removesuffix split rsplit splitlines partition rpartition join replace find rfind index
method: rindex count startswith endswith isalpha isdigit isalnum isupper islower isspace istitle
method: isnumeric isdecimal isascii isidentifier isprintable center ljust rjust zfill expandtabs
method: format encode decode append extend insert pop remove clear copy reverse sort get keys
method: values items update setdefault popitem fromkeys add discard union intersection difference
method: symmetric_difference issubset issuperset isdisjoint is_integer bit_length
"""
OPERATIONS: dict[tuple[str, str], int] = dict(
    zip(
        (
            (kind, name.replace("not_in", "not in"))
            for kind, names in (line.split(": ") for line in _OPERATIONS.strip().splitlines())
            for name in names.split()
        ),
        OPERATION_IDS,
        strict=False,
    )
)


def integer(value: int) -> int:
    return INTEGERS[value + SMALL]
