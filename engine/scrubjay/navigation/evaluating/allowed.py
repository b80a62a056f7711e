"""What an expression may use. All of it only reads, and its work is bounded by its arguments."""

import builtins
import math
from collections import Counter, deque
from collections.abc import Callable
from datetime import date, datetime, time, timedelta, timezone
from decimal import Decimal
from fractions import Fraction
from ipaddress import IPv4Address
from pathlib import PurePath, PurePosixPath, PureWindowsPath
from typing import Any
from uuid import UUID
from zoneinfo import ZoneInfo

import numpy as np

from scrubjay.recording.stand_ins import Match, Pattern


def words(text: str) -> frozenset[str]:
    return frozenset(text.split())


FUNCTIONS: dict[str, Callable[..., Any]] = {
    name: getattr(builtins, name)
    for name in words(
        """abs all any ascii bin bool chr complex dict divmod enumerate float format frozenset hex
        int len list max min oct ord range repr reversed round set sorted str sum tuple zip"""
    )
}
TYPES = frozenset(name for name, value in vars(builtins).items() if isinstance(value, type))

LIBRARY: dict[str, Any] = {
    "datetime.UTC": timezone.utc,  # noqa: UP017
    "datetime.timezone.utc": timezone.utc,  # noqa: UP017
    **{f"datetime.{cls.__name__}": cls for cls in (date, datetime, time, timedelta, timezone)},
    "decimal.Decimal": Decimal,
    "fractions.Fraction": Fraction,
    "pathlib.PurePosixPath": PurePosixPath,
    "pathlib.PureWindowsPath": PureWindowsPath,
    "uuid.UUID": UUID,
    **{
        f"math.{name}": getattr(math, name)
        for name in words(
            """ceil cos e exp floor inf isclose isfinite isinf isnan log log2 log10 nan pi sin sqrt
            tan trunc"""
        )
    },
    **{
        f"numpy.{name}": getattr(np, name)
        for name in words(
            """abs all allclose any argmax argmin array_equal count_nonzero inf isclose isfinite
            isinf isnan max mean min nan nanmax nanmean nanmin nansum pi sqrt sum"""
        )
    },
}
"""By dotted name. They are reached through the program's own imports."""

_BUILT_IN: Any = str | bytes | bytearray | list | tuple | dict | set | frozenset | deque | range
_MEMBERS: dict[Any, frozenset[str]] = {
    _BUILT_IN | type({}.keys()) | type({}.items()): words(
        """capitalize casefold count decode difference encode endswith find get hex index
        intersection isalnum isalpha isascii isdecimal isdigit isdisjoint isidentifier islower
        isnumeric isspace issubset issuperset istitle isupper items join keys lower lstrip maxlen
        partition removeprefix removesuffix replace rfind rindex rpartition rsplit rstrip split
        splitlines start startswith step stop strip swapcase symmetric_difference title union upper
        values"""
    ),
    int | float | complex | Fraction: words(
        """as_integer_ratio bit_count bit_length conjugate denominator imag is_integer numerator
        real"""
    ),
    Counter: words("most_common total"),
    Decimal: words(
        """adjusted as_integer_ratio as_tuple copy_abs copy_negate imag is_finite is_infinite is_nan
        is_signed is_zero normalize quantize real sqrt to_integral_value"""
    ),
    date | time | timedelta | timezone | ZoneInfo: words(
        """date day days dst fold hour isocalendar isoformat isoweekday key microsecond microseconds
        minute month replace second seconds strftime time timetz toordinal total_seconds tzinfo
        tzname utcoffset weekday year"""
    ),
    PurePath: words(
        """anchor as_posix drive is_absolute is_relative_to joinpath name parent parts relative_to
        root stem suffix suffixes with_name with_stem with_suffix"""
    ),
    UUID: words("bytes fields hex int urn variant version"),
    IPv4Address: words("is_loopback is_multicast packed version"),
    Match: words(
        "end endpos group groupdict groups lastgroup lastindex pos re regs span start string"
    ),
    Pattern: words("flags groups pattern"),
    np.ndarray | np.generic: words(
        """T all any argmax argmin cumsum dtype flatten imag item itemsize max mean min nbytes ndim
        nonzero prod ravel real round shape size std sum tolist var"""
    ),
    np.dtype: words("itemsize kind name"),
}


def may_use(owner: object, name: str) -> bool:
    """A method or an attribute of a rebuilt value."""
    return any(name in names and isinstance(owner, kind) for kind, names in _MEMBERS.items())
