"""The outer layer of a `.jay` file: a signature, then checksummed blocks of compressed sections.

docs/formats.md describes the whole format.
"""

import gc
import json
import struct
import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import accumulate
from typing import Any, BinaryIO

import ujson
from isal import isal_zlib

from scrubjay.errors import RecordingError

FORMAT = 2
MAGIC = b"\x89JAY\r\n\x1a\n"
SIGNATURE = MAGIC + struct.pack("<I", FORMAT)

HEAD, PART, TAIL = b"HEAD", b"PART", b"TAIL"

# The sections of a part.
SUMMARY, OLDER, COLUMNS, EVENTS, FIRST_BUCKET = range(5)
BUCKETS = 16
SECTIONS = {HEAD: 1, PART: FIRST_BUCKET + BUCKETS, TAIL: 1}

LARGEST_SECTION = 256 << 20
_BLOCK_HEADER = struct.Struct("<4sII")

_decode = json.JSONDecoder().raw_decode


def to_json(data: object) -> bytes:
    """Writing is a third of the cost of a step, hence the faster encoder and compressor."""
    text = ujson.dumps(data, ensure_ascii=False, escape_forward_slashes=False)
    return text.encode("utf-8", "surrogatepass")


def from_json(data: bytes) -> Any:
    return json.loads(data.decode("utf-8", "surrogatepass"))


def json_member(text: str, key: int) -> Any:
    """One member of a JSON object that holds no other objects, without parsing the rest.

    A quote inside a string is escaped, so only the key itself can match. None if it is absent.
    """
    name = f'"{key}":['
    for before in ",{":
        if (at := text.find(before + name)) >= 0:
            with _collector_paused():
                return _decode(text, at + len(name))[0]
    return json.loads(text).get(str(key)) if f'"{key}"' in text else None


@contextmanager
def _collector_paused() -> Iterator[None]:
    """Thousands of new lists, with no cycle among them, would set off one pass after another."""
    was_on = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_on:
            gc.enable()


def pack_block(tag: bytes, sections: Sequence[bytes]) -> bytes:
    packed = [section and isal_zlib.compress(section, 1) for section in sections]
    payload = struct.pack(f"<{len(packed)}I", *map(len, packed)) + b"".join(packed)
    return _BLOCK_HEADER.pack(tag, len(payload), zlib.crc32(payload, zlib.crc32(tag))) + payload


def inflate(packed: bytes, most: int = LARGEST_SECTION) -> bytes:
    if not packed:
        return b""
    inflater = zlib.decompressobj()
    data = inflater.decompress(packed, most + 1)
    if not inflater.eof:
        raise ValueError("a section is too large or incomplete")
    return data


@dataclass(frozen=True, slots=True)
class Block:
    tag: bytes
    offsets: tuple[int, ...]
    """Where in the file each section starts, and where the last one ends."""


def check_signature(file: BinaryIO, name: str) -> int:
    """Return the file's format."""
    start = file.read(len(SIGNATURE))
    if not start.startswith(MAGIC) or len(start) < len(SIGNATURE):
        what = "is empty" if not start else "is not a Scrubjay recording"
        raise RecordingError(f"{name} {what}. Make a recording with `scrubjay record SCRIPT`.")
    version = int.from_bytes(start[len(MAGIC) :], "little")
    if not 1 <= version <= FORMAT:
        raise RecordingError(
            f"{name} is a recording of format {version}, and this Scrubjay reads up to format "
            f"{FORMAT}. Update Scrubjay, or record the program again."
        )
    return version


def sound_blocks(file: BinaryIO, size: int) -> Iterator[Block]:
    """The blocks after the signature, up to the first that is cut or damaged."""
    position = len(SIGNATURE)
    while position + _BLOCK_HEADER.size <= size:
        file.seek(position)
        tag, length, checksum = _BLOCK_HEADER.unpack(file.read(_BLOCK_HEADER.size))
        start, table = position + _BLOCK_HEADER.size, 4 * SECTIONS.get(tag, 0)
        if not table or not table <= length <= size - start:
            return
        sizes = file.read(table)
        found = zlib.crc32(sizes, zlib.crc32(tag))
        for offset in range(table, length, 1 << 20):
            found = zlib.crc32(file.read(min(length - offset, 1 << 20)), found)
        if found != checksum:
            return
        offsets = tuple(accumulate(struct.unpack(f"<{table // 4}I", sizes), initial=start + table))
        position = start + length
        if offsets[-1] != position:
            return
        yield Block(tag, offsets)
