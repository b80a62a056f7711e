"""The program's files, modules and code objects, each described once."""

from __future__ import annotations

from functools import lru_cache
from types import ModuleType

from ..analysis.statements import Source
from ..heap.namespaces import Namespace
from ..paths import abspath
from ..selection import cell_source
from .codes import Code

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import FrameType

    from ..heap.mirror import Heap
    from ..selection import Selection
    from .lines import Line

_parsed = lru_cache(256)(Source)
"""Under pytest, each test has a recorder of its own, and they meet the same files."""


class Catalog:
    def __init__(self, heap: Heap, selection: Selection) -> None:
        self.codes: dict[int, Code] = {}
        """By address: hashing a code object is slow, and equality ignores its file."""
        self.modules: dict[int, Namespace] = {}
        """By the address of their globals."""
        self.defined: set[str] = set()
        """The names of the functions and classes in its files."""
        self.trusted_lines: list[Line] = []
        """Those whose trials found nothing, and so have been dropped."""
        self.heap, self._selection = heap, selection
        self._files: dict[str, tuple[int, Source | None, bytes]] = {}
        heap.module_record = self._module_record

    def code(self, frame: FrameType) -> Code:
        code = frame.f_code
        # A module that runs a second time may have been rewritten in between.
        if code.co_filename not in self._files or code.co_name == "<module>":
            self._read(code.co_filename)
        file, source, _ = self._files[code.co_filename]
        module = self._module(frame.f_globals)
        described = self.codes[id(code)] = Code(code, self, source, file, module)
        return described

    def release(self) -> None:
        for module in self.modules.values():
            module.forget()
            module.held = {}

    def repeat_trials(self) -> None:
        while self.trusted_lines:
            self.trusted_lines.pop().start_trials()

    def _module(self, mapping: dict[str, object]) -> Namespace:
        module = self.modules.get(id(mapping))
        if module is None:
            module = self.modules[id(mapping)] = Namespace(self.heap, mapping)
            module.check_all()
        return module

    def _module_record(self, module: object) -> Namespace | None:
        mapping = vars(ModuleType)["__dict__"].__get__(module) or {}
        file = mapping.get("__file__")
        is_own = id(mapping) in self.modules or (
            type(file) is str and self._selection.owns_file(file)
        )
        return self._module(mapping) if is_own else None

    def _read(self, name: str) -> None:
        data, source = b"", None
        try:
            data = cell_source(name) or b""
            if not data:
                with open(name, "rb") as file:
                    data = file.read()
            if name in self._files and self._files[name][2] == data:
                return
            source = _parsed(data)
        except (OSError, SyntaxError, ValueError, RecursionError):
            pass  # With no syntax tree, every line is taken to change anything.
        if source is not None:
            self.defined |= source.defined
        index = self.heap.journal.define("files", (abspath(name), data))
        self._files[name] = (index, source, data)
