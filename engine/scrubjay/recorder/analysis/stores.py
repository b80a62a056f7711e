"""The variables that each line binds or deletes, from the bytecode.

It knows of some that the source does not show, such as at the end of an `except … as` block. `dis`
would describe every instruction, at a twentieth of the cost of recording a test suite, so the few
that matter are picked out here.
"""

from __future__ import annotations

from dis import findlinestarts
from functools import lru_cache
from opcode import EXTENDED_ARG, opmap

from ..interpreter import A_JUMP_TO_ITSELF_IS_SILENT, EVERY_LINE_HAS_AN_EVENT

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import CodeType

    Store = tuple[str, str]
    """The kind of variable, as in the instruction's name, and the variable's name."""

SPIN = ("SPIN", "")
"""Among a line's stores: it jumps to itself."""

_KINDS = ("FAST", "DEREF", "NAME", "GLOBAL")
_STORES = {
    number: name.split("_")
    for name, number in opmap.items()
    if name.startswith(("STORE", "DELETE")) or name.endswith("AND_CLEAR")
    if name.split("_")[1] in _KINDS and number < 256
}
_JUMP = opmap.get("JUMP_BACKWARD", opmap.get("JUMP_ABSOLUTE"))
_IS_WANTED = bytes(
    number in _STORES or (number == _JUMP and A_JUMP_TO_ITSELF_IS_SILENT) for number in range(256)
)


@lru_cache(4096)
def stores_by_line(code: CodeType, address: int) -> dict[int | None, tuple[Store, ...]]:
    """Under pytest, each test's recorder asks again. The address tells apart code objects that are
    equal but for their lines."""
    starts: list[tuple[int, int | None]] = (
        [(start, line) for start, _, line in code.co_lines()]
        if EVERY_LINE_HAS_AN_EVENT
        else [*findlinestarts(code)]
    )
    opcodes, arguments = code.co_code[::2], code.co_code[1::2]
    wanted = opcodes.translate(_IS_WANTED)
    stores: dict[int | None, list[Store]] = {}
    line, passed, index = None, 0, wanted.find(1)
    while index >= 0:
        while passed < len(starts) and starts[passed][0] <= 2 * index:
            line, passed = starts[passed][1], passed + 1
        first = index
        while first and opcodes[first - 1] == EXTENDED_ARG:
            first -= 1
        argument = int.from_bytes(arguments[first : index + 1], "big")
        if opcodes[index] != _JUMP:
            stores.setdefault(line, []).extend(_stores(code, _STORES[opcodes[index]], argument))
        elif argument == (1 if "JUMP_BACKWARD" in opmap else index):
            stores.setdefault(line, []).append(SPIN)
        index = wanted.find(1, index + 1)
    return {line: tuple(found) for line, found in stores.items()}


def _stores(code: CodeType, words: list[str], argument: int) -> list[Store]:
    kind = words[1]
    if kind == "NAME" or kind == "GLOBAL":
        return [(kind, code.co_names[argument])]
    if not hasattr(code, "_varname_from_oparg"):  # Before 3.11, cells are numbered apart.
        names = code.co_varnames if kind == "FAST" else code.co_cellvars + code.co_freevars
        return [(kind, names[argument])]
    slots = [argument]
    if words[3:] == ["FAST"]:  # Two instructions in one, with four bits for each.
        slots = [argument >> 4, argument & 15] if words[2] == "STORE" else [argument >> 4]
    return [(kind, code._varname_from_oparg(slot)) for slot in slots]
