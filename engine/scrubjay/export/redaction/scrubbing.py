"""Rewrite the stored changes of objects so that no secret is left in them."""

import json
from collections.abc import Callable, Iterator
from typing import Any

from scrubjay.export.redaction.masking import MASK, Masker
from scrubjay.export.redaction.slots import Bucket, Replayer
from scrubjay.export.redaction.survey import SecretSurvey, is_plain_word, texts_of
from scrubjay.recording.format.cells import SET, SPLICE, WHOLE, CellChange, Cells
from scrubjay.recording.format.value_cells import decode
from scrubjay.recording.recording import Recording
from scrubjay.recording.text import CUT
from scrubjay.recording.values import Cut, Opaque

_WHERE_THE_CELLS_ARE = {SET: 2, WHOLE: 2, SPLICE: 3}


class Scrubber:
    """A value that held a secret becomes one that is known by its text alone, so that no watch
    computes with the mask as if the program had."""

    def __init__(
        self,
        recording: Recording,
        found: SecretSurvey,
        masker: Masker,
        is_chosen: Callable[[str], bool],
    ) -> None:
        self.has_masked_others = False
        """A secret was found in some value that was not chosen by name."""
        self._replayer = Replayer(recording)
        self._found, self._masker, self._is_chosen = found, masker, is_chosen
        self._rewritten_grids: set[int] = set()

    def bucket(self, bucket: Bucket) -> Bucket:
        return {key: list(self._changes(int(key), changes)) for key, changes in bucket.items()}

    def _changes(self, number: int, changes: list[CellChange]) -> Iterator[CellChange]:
        replayer = self._replayer
        for cells, of_one_step in replayer.steps(number, changes):
            scrubbed, has_written = [], False
            for change in of_one_step:
                written = replayer.apply(cells, change)
                has_written |= bool(written)
                if written and not replayer.is_grid(cells):
                    change = self._change(number, cells, change, written)
                scrubbed.append(change)
            # A secret may lie across two of an array's cells, so those are judged together.
            if has_written and replayer.is_grid(cells) and (text := self._grid(number, cells)):
                offset = of_one_step[0][0]
                scrubbed = [
                    [offset, cells.type, [text], cells.length],
                    *[[offset, True]] * cells.stale,
                ]
            yield from scrubbed

    def _change(self, number: int, cells: Cells, change: CellChange, written: range) -> CellChange:
        old = cells.cells[written.start : written.stop]
        new = [self._slot(number, cells, position) for position in written]
        if all(a is b for a, b in zip(old, new, strict=True)):
            return change
        at = _WHERE_THE_CELLS_ARE[len(change)]
        return [*change[:at], new[0] if len(change) == SET else new, *change[at + 1 :]]

    def _slot(self, number: int, cells: Cells, position: int) -> Any:
        cell = cells.cells[position]
        if cell is None or type(cell) is bool or cell == []:
            return cell
        role, name = self._replayer.slot(number, cells, position)
        if role == "structure":
            return cell
        if role in ("name", "label") and type(cell) is str:
            return self._masker.text(cell)
        is_ref = type(cell) is list and len(cell) == 1
        if self._is_chosen(name) and not (is_ref and cell[0] not in self._found.objects):
            return _hidden(cell)
        if is_ref:
            return cell
        if number in self._found.objects and not (role == "key" and is_plain_word(cell)):
            return _hidden(cell)
        return self._value(cell)

    def _value(self, cell: Any) -> Any:
        masker = self._masker
        if type(cell) is str:
            masked = MASK if masker.is_part(cell) else masker.text(cell)
            new = cell if masked == cell else ["opaque", "str", repr(masked), ""]
        elif type(cell) is list:
            new = self._compound(cell)
        else:
            new = _hidden(cell) if masker.has_numbers and masker.spans(repr(cell)) else cell
        self.has_masked_others |= new is not cell
        return new

    def _compound(self, cell: list[Any]) -> Any:
        masker, value = self._masker, decode(cell)
        if isinstance(value, Cut):
            start = masker.text(value.start, is_cut=True)
            return cell if start == value.start else ["opaque", value.type_name, start + CUT, ""]
        parts = cell[1:]
        if masker.data(parts) == parts and not any(map(masker.spans, texts_of(cell))):
            return cell
        text = value.text if isinstance(value, Opaque) else repr(value)
        masked = masker.text(text)
        hidden = _hidden(cell)
        return hidden if masked == text else ["opaque", masker.text(hidden[1]), masked, ""]

    def _grid(self, number: int, cells: Cells) -> str:
        """Its whole text, once it has had anything to hide. Numbers in arrays are not searched."""
        is_chosen = number in self._found.objects
        if not (is_chosen or number in self._rewritten_grids):
            is_numeric = cells.cells[0].endswith('"bytes":"')
            if is_numeric or not self._masker.spans("".join(cells.cells)):
                return ""
        self._rewritten_grids.add(number)
        stored = json.loads("".join(cells.cells))
        if is_chosen:
            return json.dumps({"shape": stored["shape"], "type": "|O", "unread": "it is redacted"})
        return json.dumps(self._column(stored))

    def _column(self, stored: Any) -> Any:
        if isinstance(stored, list):
            return [self._column(each) for each in stored]
        if not isinstance(stored, dict):
            return stored
        column = {key: self._column(value) for key, value in stored.items()}
        for key in column.keys() & {"items", "names"}:
            column[key] = [self._value(cell) for cell in stored[key]]
        if "name" in column:
            column["name"] = self._value(stored["name"])
        text = column.get("text", "")
        for start, stop in self._masker.spans(text):  # A buffer must keep its length.
            self.has_masked_others = True
            text = column["text"] = text[:start] + "*" * (stop - start) + text[stop:]
        return column


def _hidden(cell: Any) -> list[str]:
    value = None if type(cell) is list and len(cell) == 1 else decode(cell)
    type_name = value.type_name if isinstance(value, Cut | Opaque) else type(value).__name__
    return ["opaque", "object" if value is None else type_name, MASK, ""]
