"""How the releases of Python differ in the steps that they report.

Where it can, the walker goes by the recording interpreter's own `line_tables`. They do not show
where a jump leads, so what happens at a branch is settled here, by release.
"""

import re
import sys
from dataclasses import dataclass


@dataclass(frozen=True)
class Dialect:
    version: tuple[int, ...] = sys.version_info[:3]

    @classmethod
    def of(cls, python_version: str) -> "Dialect":
        numbers = re.match(r"(\d+)\.(\d+)\.?(\d*)", python_version)
        return cls(tuple(int(each or 0) for each in numbers.groups())) if numbers else cls()

    @property
    def has_exact_lines(self) -> bool:
        """PEP 626. Before it, a jump or a clean-up took whatever line the compiler had come to."""
        return self.version >= (3, 10)

    @property
    def jumps_on_the_statements_line(self) -> bool:
        return self.version < (3, 12)

    @property
    def tests_at_a_loops_end(self) -> bool:
        """A `while` has a second copy of its test there, and jumps back only if that passes."""
        return (3, 10) <= self.version < (3, 14)

    @property
    def applies_decorators_on_their_lines(self) -> bool:
        return self.version >= (3, 11)

    @property
    def inlines_comprehensions(self) -> bool:
        return self.version >= (3, 12)

    @property
    def loops_on_the_iterables_line(self) -> bool:
        """In a comprehension, rather than on the line of its bracket."""
        return self.version >= (3, 12, 6)

    @property
    def opens_generator_expressions_on_their_line(self) -> bool:
        return self.version < (3, 15)

    @property
    def inlined_consumers(self) -> tuple[str, ...]:
        """The built-ins that, given a generator expression, become a loop in their caller."""
        added = {(3, 14): ("all", "any", "tuple"), (3, 15): ("list", "set")}
        return tuple(name for since in added if self.version >= since for name in added[since])

    @property
    def reports_closing_idle_generators(self) -> bool:
        return self.version != (3, 13, 0)

    @property
    def defers_annotations(self) -> bool:
        return self.version >= (3, 14)

    @property
    def dedents_docstrings(self) -> bool:
        return self.version >= (3, 13)

    @property
    def prints_ordered_dicts_as_pairs(self) -> bool:
        return self.version < (3, 12)
