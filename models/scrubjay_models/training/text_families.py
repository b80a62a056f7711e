"""Random operations on strings."""

from typing import Any

from scrubjay_models.training.families import Keywords, OperationFamily, each, family
from scrubjay_models.training.values import Values

FAMILIES: list[OperationFamily] = []


@family(FAMILIES, "method", each(7, "upper lower") | each(2.5, "title capitalize swapcase"))
@family(FAMILIES, "method", {"casefold": 0.7})
def _case(r: Values, name: str) -> list[Any]:
    return [r.character() if r.chance(0.35) else r.text()]


@family(FAMILIES, "method", each(6, "isalpha isdigit isupper islower") | each(3, "isalnum isspace"))
@family(FAMILIES, "method", each(2, "isnumeric isdecimal istitle isascii"))
@family(FAMILIES, "method", each(0.7, "isidentifier isprintable"))
def _classify(r: Values, name: str) -> list[Any]:
    if r.chance(0.5):
        return [r.one_of(*" \n\t") if r.chance(0.08) else r.character()]
    text = r.text(typical=7)
    if r.chance(0.5):
        if name in ("isdigit", "isnumeric", "isdecimal"):
            text = "".join(r.choices("0123456789", k=len(text)))
        elif name == "isspace":
            text = "".join(r.choices("     \n\t", k=r.size(3)))
        else:
            text = r.one_of(text.upper(), text.lower(), text.title())
    return [r.altered(text) if r.chance(0.2) else text]


@family(FAMILIES, "method", each(6, "strip lstrip rstrip"))
def _strip(r: Values, name: str) -> list[Any]:
    text = r.text(typical=7)
    plain = r.chance(0.45)
    marks = "      \n\t" if plain else r.letters(r.one_of(1, 1, 1, 2, 3, 5))
    before, after = ("".join(r.choices(marks, k=r.one_of(0, 0, 1, 1, 2, 3, 4))) for _ in range(2))
    if plain:
        return [before + text + after]
    if r.chance(0.3):
        return [text, r.one_of(text[:2], text[-2:], text[:1] + text[-1:], r.part_of(text), text)]
    return [before + text + after, marks]


@family(FAMILIES, "method", each(8, "startswith endswith") | each(2, "removeprefix removesuffix"))
def _affix(r: Values, name: str) -> list[Any]:
    text, length = r.text(), r.one_of(1, 1, 2, 3, r.size(4))
    affix = text[:length] if name in ("startswith", "removeprefix") else text[-length:]
    affix = r.one_of(affix, affix, affix, r.altered(affix), r.part_of(text), r.word())
    if name.endswith("with") and r.chance(0.1):
        if r.chance(0.5):
            return [text, tuple(r.sample([affix, r.word(), r.character()], 2))]
        start = r.index(len(text))
        return [text, r.one_of(affix, text[start:][:length]), start]
    return [text, affix]


@family(FAMILIES, "method", {"find": 12, "rfind": 5, "index": 6, "rindex": 2.5, "count": 12})
def _search(r: Values, name: str) -> list[Any]:
    text = r.text()
    bounds = [r.index(len(text)) for _ in range(r.one_of(*[0] * 9, 1, 1, 2))]
    return [text, r.part_of(text), *sorted(bounds)]


@family(FAMILIES, "binary", {"in": 16, "not in": 5})
def _substring(r: Values, name: str) -> list[Any]:
    if r.chance(0.15):
        return [r.character(), r.one_of("aeiou", "aeiouAEIOU", "0123456789", ".,!?", "([{", "+-*/")]
    text = r.text()
    return [r.part_of(text), text]


@family(FAMILIES, "method", {"split": 20, "rsplit": 4, "partition": 4, "rpartition": 3})
def _split(r: Values, name: str) -> list[Any]:
    if name.endswith("split") and r.chance(0.35):
        text = r.text(r.one_of(" ", " ", " ", " ", " ", "  ", "\n", "\t", None), 12)
        if r.chance(0.1):
            return r.choice([[text, None, r.between(0, 3)], [text, Keywords(maxsplit=1)]])
        return [text]
    separator = r.separator()
    text = r.text(r.one_of(separator, separator, None), 11)
    operands: list[Any] = [text, separator if r.chance(0.6) else r.part_of(text)]
    if name.endswith("split") and r.chance(0.6 if name == "rsplit" else 0.12):
        operands.append(r.one_of(1, 1, 1, 2, 3, 0, -1))
    return operands


@family(FAMILIES, "method", {"splitlines": 2.5})
def _lines(r: Values, name: str) -> list[Any]:
    return [r.text(r.one_of("\n", "\n", "\n", "\n", "\r\n", None), 13), *[True] * r.chance(0.1)]


@family(FAMILIES, "method", {"join": 18})
def _join(r: Values, name: str) -> list[Any]:
    separator = r.one_of("", "", "", " ", r.separator(), r.separator(), r.word())
    maker = r.one_of(r.word, r.word, r.character, r.character, lambda: r.text(typical=3))
    parts = r.items(r.one_of(3, 4, 8), r.scalar if r.chance(0.02) else maker)
    return [separator, r.one_of(*[parts] * 8, tuple(parts), r.text(typical=5))]


@family(FAMILIES, "method", {"replace": 22})
def _replace(r: Values, name: str) -> list[Any]:
    text = r.text()
    new = r.one_of("", r.character(), r.character(), r.word())
    return [text, r.part_of(text), new, *[r.one_of(1, 1, 1, 2, 3, 0, -1)] * r.chance(0.17)]


@family(FAMILIES, "method", each(2.5, "center ljust rjust zfill"))
def _pad(r: Values, name: str) -> list[Any]:
    text = str(r.integer()) if name == "zfill" and r.chance(0.5) else r.text(typical=6)
    width = len(text) + r.between(-3, 8) if r.chance(0.7) else r.between(0, 20)
    return [text, width, *[r.character()] * (name != "zfill" and r.chance(0.6))]


@family(FAMILIES, "method", {"expandtabs": 1})
def _tabs(r: Values, name: str) -> list[Any]:
    return [r.text(r.one_of("\t", "\t", None), 6), *[r.one_of(0, 1, 2, 4, 4, 3)] * r.chance(0.8)]


@family(FAMILIES, "method", each(1, "encode decode"))
def _recode(r: Values, name: str) -> list[Any]:
    text = r.text(typical=6)
    encoding = [r.one_of("utf-8", "utf-8", "ascii", "utf8", "latin-1")] * r.chance(0.5)
    return [text.encode("ascii", "ignore") if name == "decode" else text, *encoding]


_WHOLE_FORMATS = ("d", ",", ",", "b", "x", "+d", "08b", "04b")


def _specification(r: Values, value: object) -> str:
    width = str(r.one_of(2, 2, 3, 4, 5, 6, 8, 10, 12))
    aligned = r.one_of("", "", "", "*", "0", "-") + r.choice("<>>^") + width
    if type(value) is str:
        return r.choice((aligned, aligned, width, "s"))
    places = r.one_of(".2f", ".2f", ".2f", ".1f", ".1f", ".0f", ".3f")
    if type(value) is float:
        return r.choice((*[places] * 6, width + places, ">" + width + places, ".1%", ".0%", ",.2f"))
    return r.choice((aligned, width, width + "d", "02d", "0" + width, places, *_WHOLE_FORMATS))


@family(FAMILIES, "call", {"format": 32})
def _format_value(r: Values, name: str) -> list[Any]:
    if r.chance(0.35):
        return [r.one_of(r.scalar, r.scalar, r.anything, r.text)(), *[""] * r.chance(0.8)]
    value = r.one_of(r.word, r.integer, r.decimal, r.decimal)()
    return [value, _specification(r, value)]


def _template(r: Values, fields: list[str]) -> str:
    parts = [r.one_of("", "", r.word(), r.word() + r.separator(), r.separator()) for _ in fields]
    body = "".join(part + field for part, field in zip(parts, fields, strict=True))
    return body + r.choice(("", "", "!", " " + r.word()))


@family(FAMILIES, "method", {"format": 5})
def _format_fields(r: Values, name: str) -> list[Any]:
    values = [r.scalar() for _ in range(r.one_of(1, 1, 1, 2, 2, 3))]
    fields = [f"{{:{_specification(r, each)}}}" if r.chance(0.1) else "{}" for each in values]
    if r.chance(0.2):
        fields = [f"{{{i}}}" for i in r.sample(range(len(values)), len(values))]
    return [r.text() if r.chance(0.08) else _template(r, fields), *values]


@family(FAMILIES, "binary", {"%": 7})
def _percent(r: Values, name: str) -> list[Any]:
    values = [r.scalar() for _ in range(r.one_of(1, 1, 2))]
    codes: dict[type, tuple[str, ...]] = {
        int: ("%d", "%d", "%d", "%s", "%r", "%02d", "%3d", "%5d"),
        float: ("%.2f", "%.1f", "%s", "%6.2f"),
        str: ("%s", "%s", "%s", "%r", "%-8s", "%8s"),
    }
    fields = [r.choice(codes.get(type(each), ("%s",))) for each in values]
    return [_template(r, fields), values[0] if len(values) == 1 else tuple(values)]


@family(FAMILIES, "call", {"str": 12, "repr": 2})
def _to_text(r: Values, name: str) -> list[Any]:
    return [r.one_of(r.integer, r.integer, r.number, r.scalar, r.text, r.anything)()]


@family(FAMILIES, "call", {"ord": 4})
def _code_point(r: Values, name: str) -> list[Any]:
    return [r.character() if r.chance(0.98) else r.word()]


@family(FAMILIES, "call", {"chr": 3})
def _character(r: Values, name: str) -> list[Any]:
    return [r.one_of(r.between(97, 122), r.between(65, 90), r.between(0, 140))]
