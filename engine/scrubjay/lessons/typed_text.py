"""Text as people really type it."""

_LOOK_ALIKES = str.maketrans(
    {
        **dict.fromkeys("‘’‚′", "'"),
        **dict.fromkeys("“”„″", '"'),
        **dict.fromkeys("−–", "-"),
        **dict.fromkeys("\u00a0\u202f\u3000", " "),
        **dict.fromkeys("\u200b\ufeff"),
    }
)


def straighten(text: str) -> str:
    """Undo what word processors and phone keyboards do to quotes, dashes and spaces."""
    return text.translate(_LOOK_ALIKES)
