"""Random operands that look like those of small programs."""

import random
import string
from collections.abc import Callable
from typing import Any

from scrubjay_models.bundled.vocabulary import MAX_ELEMENTS

Maker = Callable[[], Any]

_WORDS = """
a I an as at be by do go he if in is it me my no of on or so to up we all and are bar box but cat
day dog end foo for fox get has her his key let new not now old one out red run see set six sun ten
the top two was who yes you abc xyz age baz book blue code data door each file fish five four from
good have here home item left line list love moon name next noon open over pear read some test text
that this time tree user what when with word year zero apple brown count first green happy hello
house level lemon price quick right score seven small table there three total value water world
banana cherry letter little number orange python school second string yellow example morning
student program racecar Alice Bob Carol Dave Eve John Mary Sam Paris London mississippi something
""".split()  # noqa: SIM905
_LOWER, _UPPER, _DIGITS = string.ascii_lowercase, string.ascii_uppercase, string.digits
_COMMON_MARKS = ".,.,!?-_:;/'\"#*+=@$%&()[]<>|"
_ALPHABETS = (
    *[_LOWER] * 6,
    *[_LOWER + _UPPER] * 2,
    _UPPER,
    _DIGITS,
    _LOWER + _DIGITS,
    _LOWER + " " * 5,
    _LOWER + _UPPER + _DIGITS * 2 + " " * 4,
    _LOWER * 2 + _COMMON_MARKS + " " * 6,
    _LOWER + _UPPER + _DIGITS + string.punctuation + "     \n\t",
    _COMMON_MARKS + _DIGITS + "   ",
)
_BEYOND_ASCII = "éñüßåçøÉÖÑабвгдежиАБВГДαβγΩ日本語한글אב٣५²½\xa0★→×…–\u0301\x85"
_SEPARATORS = (*"      ,,,--__..::;/|\n\t+=", ", ", ", ", "  ", ": ", " - ", "--", "::", ". ")


class Values(random.Random):
    """A source of operands. `scale`, from 0 to 1, shortens them early in training."""

    scale = 1.0

    def chance(self, probability: float) -> bool:
        return self.random() < probability

    def between(self, low: int, high: int) -> int:
        return low + int(self.random() * (high - low + 1))

    def one_of(self, *options: Any) -> Any:
        return options[int(self.random() * len(options))]

    def size(self, typical: float) -> int:
        """A length: mostly near `typical`, sometimes nought, now and then far greater."""
        if self.chance(0.04):
            return 0
        if self.chance(0.02 * self.scale**2):
            return self.between(1, int(MAX_ELEMENTS * self.scale))
        return min(1 + int(self.gammavariate(2, typical * self.scale / 2)), MAX_ELEMENTS)

    def small(self) -> int:
        roll = self.random()
        if roll < 0.55:
            return self.between(0, 10)
        if roll < 0.75:
            return self.between(0, 30)
        if roll < 0.88:
            return self.between(0, 100)
        return self.between(-10, -1) if roll < 0.97 else self.between(-99, -1)

    def integer(self) -> int:
        if self.chance(0.68):
            return self.small()
        digits: int = self.one_of(2, 2, 2, 3, 3, 3, 3, 3, 3, 4, 4, 5, self.between(4, 10))
        number = self.between(10 ** (digits - 1), 10**digits - 1)
        if self.chance(0.2):
            unit = 10 ** self.between(1, digits - 1)
            number = number // unit * unit - self.chance(0.15)
        return -number if self.chance(0.1) else number

    def decimal(self) -> float:
        roll = self.random()
        if roll < 0.6:
            return self.small() + float(self.one_of(0, 0, 0, 0.5, 0.5, 0.25, 0.75))
        if roll < 0.93:
            return round(self.small() + self.random(), self.choice((1, 1, 2, 2, 3)))
        if roll < 0.97:
            return round(self.random() * 2000, self.between(0, 2))
        return self.small() / self.between(1, 12)

    def number(self) -> float:
        return self.decimal() if self.chance(0.15) else self.integer()

    def character(self) -> str:
        if self.chance(0.01):
            return self.choice(_BEYOND_ASCII)
        return self.choice(self.choice(_ALPHABETS))

    def separator(self) -> str:
        return self.choice(_SEPARATORS)

    def letters(self, length: int) -> str:
        alphabet = self.choice(_ALPHABETS)
        if self.chance(0.25):
            alphabet = "".join(self.choices(alphabet, k=self.between(1, 5)))
        if self.chance(0.03):
            alphabet = alphabet[:20] + "".join(self.choices(_BEYOND_ASCII, k=8))
        return "".join(self.choices(alphabet, k=length))

    def word(self) -> str:
        roll = self.random()
        if roll < 0.45:
            return self.letters(self.between(1, 5))
        word = self.choice(_WORDS)
        return word if roll < 0.85 else word.title() if roll < 0.96 else word.upper()

    def text(self, separator: str | None = None, typical: float = 9) -> str:
        length, roll = self.size(typical), self.random()
        if separator is None and roll < 0.5:
            return self.letters(length)
        text = self.word()
        if separator is None and roll < 0.6:
            return text
        separator = self.separator() if separator is None else separator
        while len(text) < length:
            text += separator * (1 + self.chance(0.07)) + self.word()
        if self.chance(0.2):
            text += self.one_of(separator, separator, ".", "!", "?", " ")
        return (separator * self.chance(0.1) + text)[:MAX_ELEMENTS]

    def part_of(self, text: str) -> str:
        """Something to look for in a text: often there, and sometimes only nearly."""
        roll = self.random()
        if roll < 0.025:
            return ""
        length = self.one_of(1, 1, 1, 1, 1, 1, 2, 2, 3, self.between(2, 7))
        if not text or roll < 0.22:
            return self.letters(length)
        start = self.between(0, len(text) - 1)
        part = text[start : start + length]
        return self.altered(part) if roll < 0.34 else part

    def altered(self, text: str) -> str:
        at = self.between(0, max(0, len(text) - 1))
        middle: str = self.one_of(self.character(), self.character(), text[at : at + 1].swapcase())
        if self.chance(0.3):
            return self.choice((text[:-1], text + self.character(), text[::-1], text[1:]))
        return text[:at] + middle + text[at + 1 :]

    def scalar(self) -> Any:
        return self.one_of(*[self.integer] * 4, *[self.word] * 3, self.character, self.oddment)()

    def oddment(self) -> Any:
        return self.one_of(None, None, True, False, "", self.decimal(), self.decimal())

    def anything(self) -> Any:
        if self.chance(0.7):
            return self.scalar()
        return self.one_of(self.items, self.items, self.row, self.mapping, self.members)(2)

    def keys(self) -> Maker:
        """A maker of hashable values that are alike."""
        if self.chance(0.05):
            return lambda: (self.small(), self.small())
        makers = (*[self.small] * 3, self.integer, *[self.word] * 3, *[self.character] * 2)
        return self.choice((*makers, self.scalar))

    def ordered(self) -> Maker:
        """A maker of values that can be compared with each other."""
        if self.chance(0.06):
            first, second = (self.one_of(self.small, self.small, self.word) for _ in range(2))
            return lambda: (first(), second())
        makers = (*[self.small] * 7, self.integer, self.integer, self.word, self.word)
        return self.choice((*makers, self.character, self.character, self.decimal))

    def elements(self) -> Maker:
        roll = self.random()
        if roll < 0.75:
            return self.ordered()
        if roll < 0.83:
            inner = self.one_of(self.small, self.small, self.word)
            return lambda: [inner() for _ in range(self.between(0, 4))]
        return self.choice((self.scalar, self.scalar, self.anything, self.oddment, self.text))

    def items(self, typical: float = 4.5, maker: Maker | None = None) -> list[Any]:
        maker, length = maker or self.elements(), self.size(typical)
        if self.chance(0.15):
            return self.choices([maker() for _ in range(self.between(1, 4))], k=length)
        if maker == self.small and self.chance(0.2):
            start = self.one_of(0, 1, 1, self.between(-3, 20))
            return list(range(start, start + length))
        return [maker() for _ in range(length)]

    def row(self, typical: float = 3) -> tuple[Any, ...]:
        return tuple(self.items(typical))

    def members(self, typical: float = 3.5, maker: Maker | None = None) -> set[Any]:
        return set(self.items(typical, maker or self.keys()))

    def mapping(self, typical: float = 3, maker: Maker | None = None) -> dict[Any, Any]:
        value = self.elements()
        return {key: value() for key in self.items(typical, maker or self.keys())[:32]}

    def sequence(self) -> Any:
        return self.one_of(*[self.text] * 4, *[self.items] * 5, self.row)()

    def collection(self) -> Any:
        return self.one_of(*[self.sequence] * 6, self.mapping, self.mapping, self.members)()

    def index(self, length: int) -> int:
        roll = self.random()
        if roll < 0.62:
            return self.between(0, max(0, length - 1))
        if roll < 0.82:
            return self.choice((0, 0, -1, -1, 1, -2))
        if roll < 0.91:
            return -self.between(1, max(1, length))
        return self.choice((length, length, length + 1, -length - 1, self.small(), self.integer()))

    def cut(self, length: int, steps: float = 0.12) -> slice:
        start, stop = (None if self.chance(0.36) else self.index(length) for _ in range(2))
        if start and stop and start > stop > 0 and self.chance(0.8):
            start, stop = stop, start
        if not self.chance(steps):
            return slice(start, stop)
        step = self.one_of(-1, -1, -1, -1, -1, 2, 2, 2, 3, -2, 1)
        if self.chance(0.65):
            return slice(self.one_of(None, None, None, 1) if step > 0 else None, None, step)
        return slice(start, stop, step) if step > 0 else slice(stop, start, step)

    def member_of(self, collection: Any, maker: Maker, present: float = 0.65) -> Any:
        if collection and self.chance(present):
            return self.choice(list(collection))
        return maker() if self.chance(0.9) else self.scalar()

    def counting(self) -> range:
        start, length = self.one_of(0, 0, 1, self.small()), self.size(5)
        step = self.one_of(1, 1, 1, 1, 1, 2, 3, -1, -1, -2)
        return range(start, start + length * step, step)
