"""An answer made of facts, each tied to the step that shows it."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

MARK = " [not in the recording]"
"""Follows a value that a model quoted and the run never held."""
_CODE = re.compile(r"(?<!`)(`+)(?!`)(.+?)(?<!`)\1(?!`)")


def code(text: object) -> str:
    """Mark a program's text, as Markdown does, whatever backticks it holds."""
    text = re.sub(r"\s*\n\s*", " ", str(text))
    fence = "`" * (max(map(len, re.findall("`+", text)), default=0) + 1)
    return f"{fence} {text} {fence}" if "`" in text or not text else f"`{text}`"


def spans(text: str) -> Iterator[tuple[str, bool]]:
    """Its pieces, each with whether it is a program's text."""
    done = 0
    for match in _CODE.finditer(text):
        yield text[done : match.start()], False
        yield match[2].strip() if len(match[1]) > 1 else match[2], True
        done = match.end()
    yield text[done:], False


def listed(parts: Sequence[str]) -> str:
    return " and ".join(filter(None, [", ".join(parts[:-1]), *parts[-1:]]))


def counted(number: int, noun: str, plural: str = "") -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


@dataclass(frozen=True)
class Fact:
    text: str
    step: int | None = None
    kind: Literal["fact", "mistake", "remedy", "advice"] = "fact"
    """A remedy follows a mistake. Advice is what to try when no mistake was recognised."""
    library: str = ""
    """A package that is worth recording too."""

    def __str__(self) -> str:
        return self.text if self.step is None else f"{self.text} (step {self.step})"


@dataclass(frozen=True)
class Wish:
    """A value that the asker says is wrong, as `fix --step --value` takes it."""

    step: int
    expression: str
    """Empty for what the call returns."""
    literal: str


@dataclass(frozen=True)
class Account:
    title: str
    facts: Sequence[Fact]
    step: int | None
    """The step that it is mainly about."""
    understood: bool = True
    wish: Wish | None = None

    @property
    def text(self) -> str:
        return "\n".join(map(str, self.facts))

    @property
    def steps(self) -> list[int]:
        return list(dict.fromkeys(fact.step for fact in self.facts if fact.step is not None))
