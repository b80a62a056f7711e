"""Well-known wrong beliefs about Python, in words. `mistaken_rules` makes them walkable."""

from collections.abc import Mapping
from dataclasses import dataclass


@dataclass(frozen=True)
class Misconception:
    id: str
    """Stored in results, so it never changes."""
    belief: str
    """Follows "It thinks that"."""
    supposing: str
    """Follows "That is what would happen if"."""
    correction: str

    @property
    def diagnosis(self) -> str:
        return f"That is what would happen if {self.supposing}. {self.correction}"


_ALL = (
    Misconception(
        "assignment-copies",
        "`=` copies a list or a dictionary",
        "`=` copied the list or dictionary",
        "It only gives the same object another name.",
    ),
    Misconception(
        "call-copies",
        "a function gets its own copy of a list or a dictionary",
        "the function had been given a copy",
        "It is given the caller's own object.",
    ),
    Misconception(
        "repetition-copies",
        "`[row] * n` makes `n` separate rows",
        "`*` had made separate rows",
        "It repeats the very same one.",
    ),
    Misconception(
        "range-includes-end",
        "`range` includes its end",
        "`range` included its end",
        "It stops just before it.",
    ),
    Misconception(
        "range-from-one",
        "`range(n)` counts from 1 to `n`",
        "`range(n)` counted from 1 to `n`",
        "It counts from 0 to `n - 1`.",
    ),
    Misconception(
        "index-from-one",
        "indices start at 1",
        "indices started at 1",
        "The first item is at index 0.",
    ),
    Misconception(
        "slice-includes-end",
        "a slice includes its end",
        "a slice included its end",
        "It stops just before it.",
    ),
    Misconception(
        "sort-returns-list",
        "`sort`, `reverse` and `append` return the list",
        "that method returned the list",
        "It changes the list and returns `None`.",
    ),
    Misconception(
        "sorted-changes-list",
        "`sorted` changes the list that it is given",
        "`sorted` changed the list",
        "It makes a new list, and leaves the old one as it was.",
    ),
    Misconception(
        "default-afresh",
        "a default is made afresh for each call",
        "the default were made afresh for each call",
        "It is made once, when `def` runs.",
    ),
    Misconception(
        "string-method-changes",
        "a string method changes the string",
        "the method changed the string",
        "A string never changes: its methods return new ones.",
    ),
    Misconception(
        "elif-tested-anyway",
        "an `elif` is tested even after a branch above it has run",
        "`elif` were tested anyway",
        "Only the first branch whose condition is true runs.",
    ),
    Misconception(
        "while-watches",
        "a `while` loop stops the moment that its condition turns false",
        "`while` stopped the moment that its condition turned false",
        "The condition is tested only at the top of the loop.",
    ),
    Misconception(
        "local-is-global",
        "assigning in a function changes the outer variable of that name",
        "the assignment in the function changed the outer variable",
        "It sets the function's own variable.",
    ),
    Misconception(
        "try-carries-on",
        "the rest of a `try` block still runs after an exception",
        "the `try` block carried on after the exception",
        "The rest of the block is skipped.",
    ),
    Misconception(
        "division-is-whole",
        "`/` on whole numbers gives a whole number",
        "`/` gave a whole number",
        "It always gives a float; `//` is the one that rounds down.",
    ),
)
MISCONCEPTIONS: Mapping[str, Misconception] = {each.id: each for each in _ALL}
