"""A recorded DataFrame or Series, with the small part of pandas that a watch needs.

Scrubjay does not depend on pandas, and the program's version may differ from any that it had. So
only what every version agrees on is answered here, and the rest is refused.
"""

import math
import operator
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from datetime import UTC
from typing import Any, NoReturn

import numpy as np
from numpy.typing import NDArray

from scrubjay.navigation.evaluating.allowed import words
from scrubjay.navigation.evaluating.array_operands import Partial, Plain
from scrubjay.navigation.evaluating.bounds import CannotTell
from scrubjay.recording.grid_text import grid_text
from scrubjay.recording.grids import Column, Grid
from scrubjay.recording.stand_ins import Timestamp

_LOOKUPS = words("at iat iloc loc")
_SIZES = words("empty ndim shape size")


def frame_operand(grid: Grid, plain: Plain) -> "FrameOperand | Series | Labels":
    if grid.kind == "Index":
        return Labels(grid.columns[0], grid.height, plain)
    return FrameOperand(grid, plain) if grid.kind == "DataFrame" else Series(grid, plain)


def _unknown() -> NoReturn:
    raise CannotTell("That needs more of pandas than a recording can stand in for.")


def _check_kept(column: Column, length: int) -> None:
    if column.unread:
        raise CannotTell(f"That column was not read: {column.unread}.")
    if len(column.values) < length:
        raise CannotTell(f"Only the first {len(column.values):,} rows of that were recorded.")


def _element(column: Column, position: int, plain: Plain) -> Any:
    _check_kept(column, position + 1)
    if column.missing is not None and column.missing[position]:
        return math.nan if column.dtype == "category" else _unknown()
    value = column.values[position]
    if isinstance(value, np.datetime64):
        moment = value.astype("M8[us]")
        if np.isnat(value) or moment != value or isinstance(moment.item(), int):
            _unknown()
        stamp = Timestamp.combine(moment.item().date(), moment.item().time())
        return stamp.replace(tzinfo=UTC).astimezone(column.zone) if column.zone else stamp
    if isinstance(value, tuple):
        return tuple(_python(plain(part)) for part in value)
    return _unknown() if isinstance(value, np.timedelta64) else plain(value)


def _python(element: Any) -> Any:
    """Going through a Series gives Python's numbers, where looking one up gives NumPy's."""
    return element.item() if isinstance(element, np.generic) else element


def _chosen(column: Column, rows: Any) -> Column:
    missing = None if column.missing is None else column.missing[rows]
    return replace(column, values=column.values[rows], missing=missing, counts_up=False)


class Labels(Partial):
    """An `Index`."""

    usable = words("empty shape size to_list tolist")

    def __init__(self, column: Column, length: int, plain: Plain) -> None:
        self.column, self.size, self._plain = column, length, plain
        self.shape, self.empty = (length,), not length

    def refuse(self, *_: object, **__: object) -> NoReturn:
        _unknown()

    def __repr__(self) -> str:
        labels = Grid("Index", self.shape, [self.column])
        return grid_text(labels, "Index")

    def __len__(self) -> int:
        return self.size

    def __iter__(self) -> Iterator[Any]:
        _check_kept(self.column, self.size)
        return (_python(_element(self.column, at, self._plain)) for at in range(self.size))

    def __getitem__(self, key: Any) -> Any:
        if type(key) is not int:
            _unknown()
        return _element(self.column, range(self.size)[key], self._plain)

    def __contains__(self, label: object) -> bool:
        return bool(self._positions(label))

    def tolist(self) -> list[Any]:
        return list(self)

    to_list = tolist

    def position(self, label: object) -> int:
        positions = self._positions(label)
        if not positions:
            raise KeyError(label)
        return _unknown() if positions[1:] else positions[0]

    def _positions(self, label: object) -> Sequence[int]:
        # Dates can be named by text, and a label of several levels by its first parts.
        levels = len(label) if isinstance(label, tuple) else 1
        is_simple = isinstance(label, int | str | tuple | np.integer) and not isinstance(
            label, bool
        )
        if not is_simple or levels != len(self.column.names) or "time" in self.column.dtype:
            _unknown()
        if self.column.counts_up and not isinstance(label, str | tuple):
            return [int(label)] if 0 <= label < self.size else []  # type: ignore[call-overload,operator]
        return [at for at, each in enumerate(self) if each == label]


class _Lookup(Partial):
    def __init__(self, find: Callable[[Any, bool], Any], by_label: bool) -> None:
        self._find, self._by_label = find, by_label

    def refuse(self, *_: object, **__: object) -> NoReturn:
        _unknown()

    def __getitem__(self, key: Any) -> Any:
        return self._find(key, self._by_label)


class _Table:
    """What a DataFrame and a Series share."""

    def __init__(self, grid: Grid, plain: Plain) -> None:
        assert grid.index is not None
        self.grid, self._plain = grid, plain
        self.shape, self.ndim, self.size = grid.shape, len(grid.shape), math.prod(grid.shape)
        self.empty = not self.size
        self.index = Labels(grid.index, grid.height, plain)
        self.loc = self.at = _Lookup(self._find, True)
        self.iloc = self.iat = _Lookup(self._find, False)

    def _find(self, key: Any, by_label: bool) -> Any:
        raise NotImplementedError

    def _row(self, key: Any, by_label: bool) -> int:
        if by_label:
            return self.index.position(key)
        return range(self.grid.height)[key] if isinstance(key, int | np.integer) else _unknown()

    def _rows(self, key: "Series | slice") -> Grid:
        grid, index = self.grid, self.index.column
        if isinstance(key, slice):
            span = range(grid.height)[key]
            rows, needed = np.array(span, np.int64), max(span[0], span[-1]) + 1 if span else 0
        elif key.has_index(self.index) and key.numbers().dtype == np.bool_:
            rows, needed = np.flatnonzero(key.numbers()), grid.height
        else:
            _unknown()
        for column in (index, *grid.columns):
            _check_kept(column, needed)
        return replace(
            grid,
            shape=(len(rows), *grid.shape[1:]),
            columns=[_chosen(column, rows) for column in grid.columns],
            index=_chosen(index, rows),
        )

    def head(self, n: int = 5) -> Any:
        return type(self)(self._rows(slice(n)), self._plain)


def _elementwise(apply: Callable[..., Any], reflected: bool = False) -> Callable[..., "Series"]:
    def method(self: "Series", *others: Any) -> "Series":
        return self.combined(apply, others, reflected)

    return method


class Series(_Table, Partial):
    usable = _LOOKUPS | _SIZES
    usable |= words(
        """abs all any count dtype head index is_unique isna isnull max mean min name notna notnull
        nunique sum to_list to_numpy tolist values"""
    )

    def __init__(self, grid: Grid, plain: Plain) -> None:
        super().__init__(grid, plain)
        self.name, self._column = _python(plain(grid.name)), grid.columns[0]

    def refuse(self, *_: object, **__: object) -> NoReturn:
        _unknown()

    def __repr__(self) -> str:
        return grid_text(self.grid, "Series")

    def __len__(self) -> int:
        return self.grid.height

    def __bool__(self) -> NoReturn:
        raise ValueError("The truth value of a Series is ambiguous. Use a.any() or a.all().")

    def __iter__(self) -> Iterator[Any]:
        return iter(Labels(self._column, len(self), self._plain))

    def __contains__(self, label: object) -> bool:
        return label in self.index

    def __getitem__(self, key: Any) -> Any:
        # Versions of pandas disagree on a number that is not one of the labels.
        is_position = isinstance(key, int) and self.index.column.values.dtype.kind not in "iu"
        return _unknown() if is_position else self._find(key, not isinstance(key, slice))

    def _find(self, key: Any, by_label: bool) -> Any:
        if isinstance(key, Series) or (isinstance(key, slice) and not by_label):
            return Series(self._rows(key), self._plain)
        return _element(self._column, self._row(key, by_label), self._plain)

    @property
    def dtype(self) -> np.dtype[Any]:
        is_plain = self._column.dtype == self._column.values.dtype.name
        return self._column.values.dtype if is_plain else _unknown()

    def numbers(self) -> NDArray[Any]:
        _check_kept(self._column, len(self))
        return self._column.values if self.dtype.kind in "biuf" else _unknown()

    to_numpy = numbers
    values = property(numbers)

    def tolist(self) -> list[Any]:
        return list(self)

    to_list = tolist

    def has_index(self, index: Labels) -> bool:
        return self.index.column is index.column or list(self.index) == list(index)

    def combined(
        self, apply: Callable[..., Any], others: Sequence[Any], reflected: bool
    ) -> "Series":
        name = self.grid.name
        if apply in (operator.eq, operator.ne) and isinstance(others[0], str):
            if "time" in self._column.dtype or (
                self._column.dtype == "string" and self.isna().any()
            ):
                _unknown()
            return self._like(np.array([apply(each, others[0]) for each in self], np.bool_), name)
        operands: list[Any] = [self.numbers()]
        for other in others:
            if isinstance(other, Series) and other.has_index(self.index):
                operands.append(other.numbers())
                name = name if other.name == self.name else None
            else:
                operands.append(other if isinstance(other, int | float | np.number) else _unknown())
        operands = operands[::-1] if reflected else operands
        kinds = {np.asarray(operand).dtype.kind == "b" for operand in operands}
        is_logical = apply in (operator.and_, operator.or_, operator.xor, operator.invert)
        is_comparison = apply.__name__ in ("eq", "ne", "lt", "le", "gt", "ge")
        if not is_comparison and kinds != {is_logical}:
            _unknown()
        if apply in (operator.floordiv, operator.mod) and not np.all(operands[1]):
            _unknown()  # pandas has rules of its own for dividing by zero.
        return self._like(apply(*operands), name)

    def _like(self, values: NDArray[Any], name: Any) -> "Series":
        grid = replace(self.grid, columns=[Column(values.dtype.name, values)], name=name)
        return Series(grid, self._plain)

    def isna(self) -> "Series":
        column = self._column
        _check_kept(column, len(self))
        values = column.values
        if values.dtype.kind == "O":
            texts = (column.text(at) for at in range(len(self)))
            gaps = np.array([text in ("None", "nan", "NaT", "<NA>") for text in texts], np.bool_)
        else:
            gaps = values != values
        return self._like(gaps if column.missing is None else gaps | column.missing, self.grid.name)

    def notna(self) -> "Series":
        return ~self.isna()

    isnull, notnull = isna, notna

    def count(self) -> Any:
        return self.notna().sum()

    def sum(self) -> Any:
        return np.nansum(self.numbers())

    def mean(self) -> Any:
        present = self._present()
        if present.dtype == np.float32:
            return self.sum() / np.float32(len(present))
        return np.nansum(self.numbers(), dtype=np.float64) / len(present)

    def min(self) -> Any:
        return self._present().min()

    def max(self) -> Any:
        return self._present().max()

    def any(self) -> Any:
        return self.numbers()[self.notna().numbers()].any()

    def all(self) -> Any:
        return self.numbers().all()

    def nunique(self) -> int:
        return len(set(self[self.notna()]))

    @property
    def is_unique(self) -> bool:
        return self.nunique() + min(int(self.isna().sum()), 1) == len(self)

    def _present(self) -> NDArray[Any]:
        present: NDArray[Any] = self.numbers()[self.notna().numbers()]
        return present if len(present) else _unknown()

    __eq__, __ne__ = _elementwise(operator.eq), _elementwise(operator.ne)  # type: ignore[assignment]
    __lt__, __le__ = _elementwise(operator.lt), _elementwise(operator.le)
    __gt__, __ge__ = _elementwise(operator.gt), _elementwise(operator.ge)
    __add__, __radd__ = _elementwise(operator.add), _elementwise(operator.add, True)
    __sub__, __rsub__ = _elementwise(operator.sub), _elementwise(operator.sub, True)
    __mul__, __rmul__ = _elementwise(operator.mul), _elementwise(operator.mul, True)
    __truediv__, __rtruediv__ = _elementwise(operator.truediv), _elementwise(operator.truediv, True)
    __floordiv__, __mod__ = _elementwise(operator.floordiv), _elementwise(operator.mod)
    __and__, __or__ = _elementwise(operator.and_), _elementwise(operator.or_)
    __invert__, __neg__ = _elementwise(operator.invert), _elementwise(operator.neg)
    abs = __abs__ = _elementwise(operator.abs)


class FrameOperand(_Table, Partial):
    usable = _LOOKUPS | _SIZES | words("columns head index")

    def __init__(self, grid: Grid, plain: Plain) -> None:
        super().__init__(grid, plain)
        assert grid.labels is not None
        self.columns = Labels(grid.labels, grid.width, plain)

    def refuse(self, *_: object, **__: object) -> NoReturn:
        _unknown()

    def __repr__(self) -> str:
        return grid_text(self.grid, "DataFrame")

    def __len__(self) -> int:
        return self.grid.height

    def __bool__(self) -> NoReturn:
        raise ValueError("The truth value of a DataFrame is ambiguous. Use a.empty.")

    def __iter__(self) -> Iterator[Any]:
        return iter(self.columns)

    def __contains__(self, label: object) -> bool:
        return label in self.columns

    def __getitem__(self, key: Any) -> Any:
        if isinstance(key, Series | slice):
            return self._find(key, False)
        return self._series(self.columns.position(key))

    def column_attribute(self, name: str) -> Series | None:
        """`frame.price`, unless pandas has an attribute of that name."""
        return self[name] if name not in _TAKEN | self.usable and name in self.columns else None

    def _series(self, position: int) -> Series:
        if position >= len(self.grid.columns):
            raise CannotTell(f"Only the first {len(self.grid.columns)} columns were recorded.")
        name = self.columns.column.values[position]
        column = [self.grid.columns[position]]
        grid = Grid("Series", self.shape[:1], column, index=self.grid.index, name=_python(name))
        return Series(grid, self._plain)

    def _find(self, key: Any, by_label: bool) -> Any:
        if isinstance(key, Series) or (isinstance(key, slice) and not by_label):
            return FrameOperand(self._rows(key), self._plain)
        if (
            not isinstance(key, tuple)
            or len(key) != 2
            or (by_label and self.index.column.names[1:])
        ):
            _unknown()
        rows, column = key
        if by_label:
            series = self._series(self.columns.position(column))
        else:
            series = self._series(
                range(self.grid.width)[column] if type(column) is int else _unknown()
            )
        is_all = isinstance(rows, slice) and rows == slice(None)
        return series if is_all else series._find(rows, by_label)


_TAKEN = words(
    """T abs add agg align all any apply assign attrs axes clip compare copy corr count cov diff div
    dot drop dtypes eq eval explode filter first flags ge get gt hist info insert items join keys
    kurt last le lt map mask max mean median melt merge min mod mode mul ne pipe pivot plot pop pow
    prod product quantile query rank rename replace rolling round sample sem shift skew stack std
    style sub sum tail take transform update values var where"""
)
