"""The source that the walker follows: as it was recorded, or with one file edited."""

import ast
import re
from collections.abc import Mapping, Sequence

from scrubjay.prediction.abstention import Abstention
from scrubjay.prediction.walker.syntax.routines import Definition, FileRoutines, Routine
from scrubjay.source.line_map import nearest_lines


class Program:
    def __init__(self, sources: Mapping[str, str], edits: Mapping[str, str] | None = None) -> None:
        self._sources = {**sources, **(edits or {})}
        self._outlines: dict[str, FileRoutines] = {}
        self._by_heading: dict[tuple[str, str], Sequence[Routine]] = {}
        self._moves = {
            file: nearest_lines(sources.get(file, ""), text) for file, text in (edits or {}).items()
        }

    def outline(self, file: str) -> FileRoutines:
        if file not in self._outlines:
            if file not in self._sources:
                raise Abstention("The source of this code is not in the recording.")
            try:
                self._outlines[file] = FileRoutines(file, self._sources[file])
            except (SyntaxError, ValueError, RecursionError):
                raise Abstention("The source uses syntax that this Python cannot read.") from None
        return self._outlines[file]

    def is_edited(self, file: str) -> bool:
        return file in self._moves

    def line(self, file: str, recorded_line: int) -> int:
        """Where a recorded line is now."""
        return self._moves.get(file, {}).get(recorded_line, recorded_line)

    def find(self, file: str, name: str, recorded_line: int) -> list[Routine]:
        return self.outline(file).find(name, self.line(file, recorded_line))

    def functions(self, file: str, recorded_line: int) -> list[Routine]:
        line = self.line(file, recorded_line)
        routines = self.outline(file).beginning_at(line) if file in self._sources else ()
        return [each for each in routines if isinstance(each.node, Definition)]

    def classes(self, qualified_name: str) -> Sequence[Routine]:
        routines = self._headed("class", qualified_name.rpartition(".")[2])
        return [each for each in routines if each.qualified_name == qualified_name]

    def defined_as(self, name: str) -> Sequence[Routine]:
        return self._headed("def", name)

    def _headed(self, word: str, name: str) -> Sequence[Routine]:
        if (word, name) not in self._by_heading:
            heading = re.compile(rf"{word} {re.escape(name)}\b")
            files = [file for file, text in self._sources.items() if heading.search(text)]
            routines = (each for file in files for each in self.outline(file).routines.values())
            kind = ast.ClassDef if word == "class" else ast.FunctionDef
            named = [each for each in routines if each.name == name and isinstance(each.node, kind)]
            self._by_heading[word, name] = named
        return self._by_heading[word, name]

    def mentioning(self, words: str) -> list[str]:
        return [file for file, text in self._sources.items() if words in text]
