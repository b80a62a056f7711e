"""Token ids. Trained weights depend on every one: add names only at the end of a list."""

import math

ENCODING = 1
"""Stored with the weights. Raise it when an existing id or description changes its meaning."""

MAX_OPERANDS = 8
MAX_ELEMENTS = 64
MAX_DIGITS = 18
MAX_DEPTH = 3
SMALL = 99
"""Integers up to this size have a symbol of their own."""


def _after(block: range, size: int) -> range:
    return range(block.stop, block.stop + size)


# Symbols: what a position is about, and all that the model can say.
MARKS = range(64)
ASCII = _after(MARKS, 128)
OTHER_CHARACTERS = _after(ASCII, 24)  # numbered in order of appearance within one operation
INTEGERS = _after(OTHER_CHARACTERS, 200)
TYPE_IDS = _after(INTEGERS, 16)
EXCEPTION_IDS = _after(TYPE_IDS, 16)
POINTERS = _after(EXCEPTION_IDS, 64)

# Facts that are added to a symbol.
OPERATION_IDS = _after(POINTERS, 320)
PLACES = _after(OPERATION_IDS, 80)  # see `place`
INDEXES = _after(PLACES, 100)
INDEXES_FROM_END = _after(INDEXES, 100)
LENGTHS = _after(INDEXES_FROM_END, 100)
OUTER_INDEXES = _after(LENGTHS, 100)
PIECE_COUNTS = _after(OUTER_INDEXES, 100)
POWERS_OF_TEN = _after(PIECE_COUNTS, 48)
INITIALS = _after(POWERS_OF_TEN, 152)
FIRST_HASHES = _after(INITIALS, 32)
SECOND_HASHES = _after(FIRST_HASHES, 32)
KEYWORD_IDS = _after(SECOND_HASHES, 32)
_MISCELLANY = _after(KEYWORD_IDS, 84)

SYMBOLS = POINTERS.stop
SIZE = _MISCELLANY.stop
REPLY_DEPTHS = _MISCELLANY[:8]
REPLY_CONTEXTS = _MISCELLANY[8:24]
AWAITING_VALUE, AWAITING_STOP = REPLY_CONTEXTS[-2:]
CATEGORY_IDS = _MISCELLANY[24:40]

UNITS = 24
"""Where the units are in POWERS_OF_TEN."""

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
    INFINITY,
    NEGATIVE_INFINITY,
) = MARKS[:23]

INFINITIES = {math.inf: INFINITY, -math.inf: NEGATIVE_INFINITY}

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


def place(operand: int, depth: int = 0, in_value: bool = False) -> int:
    """Which operand a position is in, how deep, and whether within one of a dict's values."""
    return PLACES[operand * 8 + in_value * 4 + depth]


def operand_and_level(place_id: int) -> tuple[int, int]:
    """The level is the depth, plus four within a dict's value."""
    return divmod(place_id - PLACES.start, 8)


def integer(value: int) -> int:
    return INTEGERS[value + SMALL]
