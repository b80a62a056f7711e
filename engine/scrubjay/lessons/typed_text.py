"""Text as people really type and save it."""

import codecs
import re

_LOOK_ALIKES = str.maketrans(
    {
        **dict.fromkeys("‘’‚′", "'"),
        **dict.fromkeys("“”„″", '"'),
        **dict.fromkeys("−–", "-"),
        **dict.fromkeys("\u00a0\u202f\u3000", " "),
        **dict.fromkeys("\u200b\ufeff"),
    }
)
_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
    (codecs.BOM_UTF8, "utf-8-sig"),
)


def decode(data: bytes) -> str:
    """Whatever Notepad or an old Mac saved, with plain line ends."""
    encoding = next((name for mark, name in _MARKS if data.startswith(mark)), "utf-8")
    if encoding == "utf-8" and b"\0" in data[:2]:
        encoding = "utf-16-be" if data[0] == 0 else "utf-16-le"
    try:
        text = data.decode(encoding)
    except UnicodeDecodeError:
        text = data.decode("cp1252", "replace")
    return re.sub(r"\r+\n|\r", "\n", text).lstrip("\ufeff").rstrip("\x1a")


def straighten(text: str) -> str:
    """Undo what word processors and phone keyboards do to quotes, dashes and spaces."""
    return text.translate(_LOOK_ALIKES)
