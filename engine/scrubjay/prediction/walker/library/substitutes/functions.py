"""`functools`, `operator`, `copy`, and calls whose effects are no part of a state."""

import keyword
from typing import Any

from scrubjay.prediction.walker.library.substitutes.registry import abstain, stands_for

_NONE_GIVEN = object()
_SPECIAL = "()[]{}?*+-|^$\\.&~# \t\n\r\v\f"
_KEYWORDS = frozenset(keyword.kwlist)
_LEVELS = ("debug", "info", "warning", "error", "exception", "critical", "log")
_LOCKS = ("_thread.lock", "_thread.RLock", "threading.Condition")


@stands_for("_functools.reduce")
def reduce(function: Any, iterable: Any, total: Any = _NONE_GIVEN) -> Any:
    for item in iterable:
        total = item if total is _NONE_GIVEN else function(total, item)
    if total is _NONE_GIVEN:
        raise TypeError("reduce() of empty iterable with no initial value")
    return total


@stands_for("functools.partial.__init__")
def make_partial(self: Any, func: Any, /, *args: Any, **keywords: Any) -> None:
    if not callable(func):
        raise TypeError("the first argument must be callable")
    if type(func) is type(self):
        func, args, keywords = func.func, (*func.args, *args), {**func.keywords, **keywords}
    self.func, self.args, self.keywords = func, args, keywords


@stands_for("functools.partial.__call__")
def call_partial(self: Any, /, *args: Any, **keywords: Any) -> Any:
    return self.func(*self.args, *args, **{**self.keywords, **keywords})


@stands_for("operator.itemgetter.__init__", "operator.attrgetter.__init__")
def make_getter(self: Any, *keys: Any) -> None:
    self._keys = keys


@stands_for("operator.itemgetter.__call__")
def get_items(self: Any, whole: Any) -> Any:
    first, *rest = [whole[key] for key in self._keys]
    return (first, *rest) if rest else first


@stands_for("operator.attrgetter.__call__")
def get_attributes(self: Any, owner: Any) -> Any:
    first, *rest = [reduce(getattr, name.split("."), owner) for name in self._keys]
    return (first, *rest) if rest else first


@stands_for("_operator.index")
def as_index(number: Any) -> Any:
    if isinstance(number, int):
        return number if type(number) is int else int(number)
    if not hasattr(number, "__index__"):
        raise TypeError(f"'{type(number).__name__}' object cannot be interpreted as an integer")
    return number.__index__()


@stands_for("re.RegexFlag.__or__", "re.RegexFlag.__ror__")
def either_flag(self: Any, other: int) -> Any:
    return int.__new__(type(self), int(self) | int(other))


@stands_for("re.RegexFlag.__and__", "re.RegexFlag.__rand__")
def both_flags(self: Any, other: int) -> Any:
    return int.__new__(type(self), int(self) & int(other))


@stands_for("re.RegexFlag.__bool__")
def has_flags(self: Any) -> bool:
    return int(self) != 0


@stands_for("re.escape")
def escape(pattern: str) -> str:
    return "".join(["\\" + each if each in _SPECIAL else each for each in pattern])


@stands_for("keyword.iskeyword")
def is_keyword(word: str) -> bool:
    return word in _KEYWORDS


@stands_for("typing.cast")
def cast(typ: Any, val: Any) -> Any:
    return val


@stands_for("abc.abstractmethod", "typing.final", "typing.override", "sys.intern")
def unchanged(decorated: Any) -> Any:
    return decorated


@stands_for("posix.fspath", "nt.fspath", "os.fspath")
def as_path(path: Any) -> Any:
    if isinstance(path, (str, bytes)):
        return path
    if not hasattr(path, "__fspath__"):
        raise TypeError(f"expected str, bytes or os.PathLike object, not {type(path).__name__}")
    return path.__fspath__()


@stands_for("copy.copy")
def shallow_copy(x: Any) -> Any:
    if hasattr(type(x), "__copy__"):
        return x.__copy__()
    if type(x) in (list, dict, set):
        return x.copy()
    if x is None or type(x) in (bool, int, float, str, bytes, tuple, frozenset):
        return x
    return _copy_fields(x, unchanged)


@stands_for("copy.deepcopy")
def deep_copy(x: Any) -> Any:
    seen: list[Any] = []

    def copied(part: Any) -> Any:
        if part is None or type(part) in (bool, int, float, str, bytes):
            return part
        if type(part) is tuple:
            return tuple([copied(item) for item in part])
        if [each for each in seen if each is part] or hasattr(part, "__deepcopy__"):
            abstain("The predictor does not follow a deep copy of shared or special objects.")
        seen.append(part)
        if type(part) is dict:
            return {key: copied(value) for key, value in part.items()}
        if type(part) in (list, set):
            return type(part)([copied(item) for item in part])
        return _copy_fields(part, copied)

    return copied(x)


def _copy_fields(original: Any, copied: Any) -> Any:
    cls: Any = type(original)
    is_plain = cls.__reduce_ex__ is object.__reduce_ex__ and cls.__reduce__ is object.__reduce__
    if not is_plain or cls.__new__ is not object.__new__ or hasattr(cls, "__setstate__"):
        abstain("The predictor does not know how this object is copied.")
    twin = object.__new__(cls)
    for name, value in vars(original).items():
        object.__setattr__(twin, name, copied(value))
    return twin


@stands_for(*(f"logging{owner}.{level}" for level in _LEVELS for owner in ("", ".Logger")))
@stands_for(*(f"{lock}.{name}" for lock in _LOCKS for name in ("__exit__", "release")))
@stands_for("time.sleep")
def without_visible_effect(*args: Any, **keywords: Any) -> None:
    return None


@stands_for(*(f"{lock}.__enter__" for lock in _LOCKS))
def take_lock(self: Any) -> bool:
    return True


@stands_for("math.isnan")
def is_nan(x: Any) -> Any:
    return (
        float(x) != float(x) if isinstance(x, (int, float)) else abstain("It is no plain number.")
    )


@stands_for("math.isinf")
def is_infinite(x: Any) -> Any:
    return abs(x) == 1e999


@stands_for("math.isfinite")
def is_finite(x: Any) -> Any:
    return abs(x) < 1e999
