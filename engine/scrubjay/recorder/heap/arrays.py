"""Read NumPy arrays, `array.array`, `bytearray` and `memoryview`.

An array's cells are the pieces of one JSON text (docs/formats.md describes it). The text is cut so
that a change of one element changes one piece, and so the recorder's ordinary comparison of cells
writes little. The first elements are kept, and the rest are covered by checksums: a change there
cannot be shown, but it is still seen.

An array can outlive its memory, as when shared memory is closed, and reading it then crashes the
program. So its contents are read only when the object that owns the memory vouches for them.
"""

from __future__ import annotations

from _json import encode_basestring_ascii, make_encoder
from binascii import b2a_base64, crc32
from itertools import chain

from .classes import dictionary_getter, dotted_name, inherits, mro_of, name_of
from .scalars import LONGEST_TEXT, encode, is_scalar_class, short_text

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    Read = Callable[[Any, int], tuple[list[Any], int]]

ELEMENTS_PER_ITEM = 2
"""An array keeps this many elements for each item that a list would keep."""

_BLOCK_BYTES = 384  # A multiple of 3, so that blocks of base64 can be laid end to end.
_BLOCK_CHARACTERS = _BLOCK_BYTES // 3 * 4
_ITEMS_IN_A_PIECE = 32
_LEAST_CHECKED_BYTES = 4096
_MOST_CHECKSUMS = 4096
_MOST_CHECKED_BYTES = 1 << 30
_NUMERIC = "biufcmM"

_json_parts: Any = make_encoder(
    markers=None,
    default=short_text,
    encoder=encode_basestring_ascii,
    indent=None,
    key_separator=":",
    item_separator=",",
    sort_keys=False,
    skipkeys=False,
    allow_nan=True,
)


def to_json(data: object) -> str:
    return "".join(_json_parts(data, 0))


def pieces_of(text: str) -> list[str]:
    """Each is short enough to be a cell."""
    return [text[at : at + LONGEST_TEXT] for at in range(0, len(text), LONGEST_TEXT)]


def array_reader(cls: type) -> Read | None:
    if inherits(cls, bytearray):
        return _read_bytearray
    if cls is memoryview:
        return _read_memoryview
    for base in mro_of(cls):
        name = dotted_name(base)
        if name == "array.array":
            return _typed_array_reader(base)
        if name == "numpy.ndarray":
            return _ndarray_reader(cls, base)
    return None


def memory_owner(array: Any) -> Any:
    """The object whose memory an array or a view uses. Those with one owner change together."""
    while True:
        cls = type(array)
        ndarray = _ndarray_class(cls)
        if ndarray is not None:
            inner = vars(ndarray)["base"].__get__(array)
        elif cls is memoryview:
            try:
                inner = array.obj
            except ValueError:  # It has been released.
                return None
        else:
            return array
        if inner is None:
            return array
        array = inner


def element_cell(array: Any, key: object, most: int) -> tuple[int, str] | None:
    """After `array[key] = …` on an exact `ndarray`: the position and the new text of the one cell
    that can have changed. None if the whole array must be read instead."""
    index = key if type(key) is tuple else (key,)
    flags = array.flags
    if len(index) != array.ndim or not (flags.owndata and flags.c_contiguous):
        return None
    at = 0
    for part, size in zip(index, array.shape):
        if type(part) is not int or not -size <= part < size:
            return None
        at = at * size + part % size
    width = array.itemsize
    if array.dtype.kind not in _NUMERIC or _BLOCK_BYTES % width:
        return None
    flat, kept = array.reshape(-1), min(array.size, most * ELEMENTS_PER_ITEM)
    if at < kept:
        count = _BLOCK_BYTES // width
        start = at - at % count
        block = flat[start : min(start + count, kept)].tobytes()
        return 1 + at // count, b2a_base64(block, newline=False).decode()
    if array.nbytes > _MOST_CHECKED_BYTES:
        return None
    count = _checked_together(array.size - kept, width)
    start = at - (at - kept) % count
    blocks = -(-kept * width // _BLOCK_BYTES)
    return 2 + blocks + (at - kept) // count, _checksum(flat[start : start + count].tobytes())


def column(array: Any, kept: int, head: str = "{") -> list[str]:
    """An exact `ndarray` as a JSON object, which `head` opens. It holds the first `kept` elements,
    row by row."""
    dtype = array.dtype
    reason = _why_unreadable(array)
    head = f'{head}"type":"{dtype.str if dtype.kind != "T" else "|O"}",'
    if reason:
        return [f'{head}"unread":"{reason}"}}']
    flat = array.reshape(-1) if array.flags.c_contiguous or array.ndim == 1 else array.flat
    if dtype.kind in _NUMERIC:
        cells = [f'{head}"bytes":"', *_blocks(flat[:kept].tobytes())]
        end = '"'
    else:
        cells = [f'{head}"items":[', *item_pieces(flat[:kept].tolist())]
        end = "]"
    if array.size <= kept:
        return [*cells, end + "}"]
    if array.nbytes > _MOST_CHECKED_BYTES:
        return [*cells, end + ',"unwatched":true}']
    if array.flags.f_contiguous and not array.flags.c_contiguous:
        flat, kept = array.T.reshape(-1), 0
    count = _checked_together(array.size - kept, dtype.itemsize)
    parts = (flat[start : start + count] for start in range(kept, array.size, count))
    # An array of objects is checked by their addresses.
    data = (
        to_json(part.tolist()).encode() if dtype.kind == "T" else part.tobytes() for part in parts
    )
    return [*cells, end + ',"rest":"', *map(_checksum, data), '"}']


def item_pieces(items: list[Any]) -> list[str]:
    """The inside of a JSON list of cells."""
    cells = [
        item if type(item) is str and len(item) <= LONGEST_TEXT else item_cell(item)
        for item in items
    ]
    texts = (
        "," * (at > 0) + to_json(cells[at : at + _ITEMS_IN_A_PIECE])[1:-1]
        for at in range(0, len(cells), _ITEMS_IN_A_PIECE)
    )
    return list(chain.from_iterable(map(pieces_of, texts)))


def item_cell(item: object) -> object:
    """An object in an array is not followed onto the heap."""
    cls = type(item)
    if cls is float or cls is int or item is None or is_scalar_class(cls):
        return encode(item)
    text = short_text(item)
    return ("opaque", name_of(cls), f"<{name_of(cls)} object>" if text == "…" else text, "")


def _blocks(data: bytes) -> list[str]:
    text = b2a_base64(data, newline=False).decode()
    return [text[at : at + _BLOCK_CHARACTERS] for at in range(0, len(text), _BLOCK_CHARACTERS)]


def _checksum(data: Any) -> str:
    return f"{crc32(data):08x}"


def _checked_together(elements: int, width: int) -> int:
    return max(_LEAST_CHECKED_BYTES // max(width, 1), elements // _MOST_CHECKSUMS + 1)


def _ndarray_class(cls: type) -> Any:
    for base in mro_of(cls):
        if name_of(base) == "ndarray" and dotted_name(base) == "numpy.ndarray":
            return base
    return None


def _why_unreadable(array: Any) -> str:
    if array.flags.owndata or not array.size:
        return ""
    owner = memory_owner(array)
    ndarray, cls = type(array), type(owner)
    if cls is bytes or name_of(cls) == "PyCapsule":
        return ""
    if inherits(cls, ndarray):
        whole = owner if cls is ndarray else ndarray.view(owner, ndarray)
        if not vars(ndarray)["flags"].__get__(owner).owndata:
            return "its memory belongs to other code"
    elif cls is bytearray or dotted_name(cls) == "array.array":
        whole = ndarray((len(owner) * getattr(owner, "itemsize", 1),), "u1", owner)
    else:
        return _foreign(owner)
    # The owner may have been resized, and so moved, since the view was made.
    low = high = array.__array_interface__["data"][0] - whole.__array_interface__["data"][0]
    for size, stride in zip(array.shape, array.strides):
        low, high = low + min(0, (size - 1) * stride), high + max(0, (size - 1) * stride)
    return "" if low >= 0 and high + array.itemsize <= whole.nbytes else "its memory is gone"


def _foreign(owner: object) -> str:
    """Other processes can change mapped memory unseen, and can shorten the file under it."""
    if owner is None:
        return "its memory is gone"
    is_mapped = any(dotted_name(base) == "mmap.mmap" for base in mro_of(type(owner)))
    return "its memory is mapped" if is_mapped else "its memory belongs to other code"


def _ndarray_reader(cls: type, ndarray: Any) -> Read:
    is_masked = any(name_of(base) == "MaskedArray" for base in mro_of(cls))
    fields = dictionary_getter(cls) if is_masked else None

    def read(value: Any, most: int) -> tuple[list[Any], int]:
        array = value if type(value) is ndarray else ndarray.view(value, ndarray)
        kept, head = most * ELEMENTS_PER_ITEM, f'{{"shape":{list(array.shape)},'
        mask: Any = fields(value).get("_mask") if fields else None
        if type(mask) is ndarray and mask.shape == array.shape and mask.dtype.kind == "b":
            cells = [*column(mask, kept, f'{head}"mask":{{'), *column(array, kept, ",")]
            return cells, array.size
        return column(array, kept, head), array.size

    return read


def _buffer_cells(head: str, size: int, width: int, most: int, part: Any) -> tuple[list[Any], int]:
    """`part(start, stop)` copies elements as bytes. No buffer is exported for longer than that, as
    an export would stop the program from resizing or closing its owner."""
    kept = most * ELEMENTS_PER_ITEM
    data = part(0, kept)
    if width == 1:  # Often text, which should stay findable.
        text = data.decode("latin-1")
        starts = range(0, len(text), _BLOCK_BYTES // 2)
        cells = [f'{head}"text":"', *(to_json(text[at : at + starts.step])[1:-1] for at in starts)]
    else:
        cells = [f'{head}"bytes":"', *_blocks(data)]
    if size * width > _MOST_CHECKED_BYTES:
        return [*cells, '","unwatched":true}'], size
    count = _checked_together(size - kept, width)
    sums = [_checksum(part(start, start + count)) for start in range(kept, size, count)]
    return [*cells, *(('","rest":"', *sums) if sums else ()), '"}'], size


def _read_bytearray(value: Any, most: int) -> tuple[list[Any], int]:
    size = bytearray.__len__(value)
    head = f'{{"shape":[{size}],"code":"B","type":"|u1",'
    return _buffer_cells(
        head, size, 1, most, lambda *span: bytearray.__getitem__(value, slice(*span))
    )


def _buffer_head(size: int, code: str, width: int) -> str:
    kind = "f" if code in "fd" else "b" if code == "?" else "i" if code in "bhilqn" else "u"
    return f'{{"shape":[{size}],"code":"{code}","type":"={kind}{width}",'


def _typed_array_reader(base: Any) -> Read:
    def read(value: Any, most: int) -> tuple[list[Any], int]:
        def part(start: int, stop: int) -> Any:
            return base.__getitem__(value, slice(start, stop)).tobytes()

        size, empty = base.__len__(value), base.__getitem__(value, slice(0))
        head = _buffer_head(size, empty.typecode, empty.itemsize)
        return _buffer_cells(head, size, empty.itemsize, most, part)

    return read


def _read_memoryview(view: Any, most: int) -> tuple[list[Any], int]:
    owner = memory_owner(view)
    if owner is None:
        return ['{"shape":[0],"type":"|u1","unread":"it has been released"}'], 0
    cls, code, size = type(owner), view.format, view.nbytes // (view.itemsize or 1)
    if not (cls is bytes or cls is bytearray or dotted_name(cls) == "array.array"):
        reason = _foreign(owner)
    elif view.ndim != 1 or len(code) != 1 or code not in "?bBhHiIlLqQnNfd":
        reason = "it is not a flat row of numbers"
    else:
        head = _buffer_head(size, code, view.itemsize)
        return _buffer_cells(head, size, view.itemsize, most, lambda a, b: view[a:b].tobytes())
    return [f'{{"shape":{list(view.shape)},"type":"|u1","unread":"{reason}"}}'], size
