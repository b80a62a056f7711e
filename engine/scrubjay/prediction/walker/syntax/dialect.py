"""How the interpreters that we record differ in the steps that they report."""

import sys
from dataclasses import dataclass


@dataclass(frozen=True)
class Dialect:
    version: tuple[int, ...] = sys.version_info[:2]

    @classmethod
    def of(cls, python_version: str) -> "Dialect":
        parts = python_version.split(".")[:2]
        return cls(tuple(map(int, parts))) if all(map(str.isdecimal, parts)) else cls()

    @property
    def inlines_comprehensions(self) -> bool:
        return self.version >= (3, 12)

    @property
    def reports_closing_idle_generators(self) -> bool:
        return self.version < (3, 13)

    @property
    def dedents_docstrings(self) -> bool:
        return self.version >= (3, 13)

    @property
    def prints_ordered_dicts_as_pairs(self) -> bool:
        return self.version < (3, 12)

    @property
    def applies_decorators_on_their_lines(self) -> bool:
        return self.version >= (3, 11)

    @property
    def revisits_while_true(self) -> bool:
        return self.version >= (3, 10)

    @property
    def revisits_with(self) -> bool:
        """Leaving a `with` block is a step on the `with` line."""
        return self.version >= (3, 10)

    @property
    def calls_methods_on_their_own_line(self) -> bool:
        return self.version >= (3, 10)

    @property
    def jumps_on_the_statements_line(self) -> bool:
        return (3, 10) <= self.version < (3, 12)

    @property
    def loops_on_the_iterables_line(self) -> bool:
        """In a comprehension, rather than on the line of its bracket."""
        return self.version >= (3, 13)

    @property
    def discards_results_on_their_first_line(self) -> bool:
        return self.version < (3, 10)
