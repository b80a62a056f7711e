"""Sizes and progress in words."""


def size_text(size: int) -> str:
    if size >= 1e9:
        return f"{size / 1e9:.1f} GB"
    return f"{size / 1e6:.0f} MB" if size >= 1e7 else f"{size / 1e6:.1f} MB"


def describe(stage: str, done: int, total: int) -> str:
    """Large totals are bytes; small ones count tensors or steps, and are given as a share."""
    if not total:
        return f"{stage}…"
    if total >= 100_000:
        return f"{stage}: {size_text(done)} of {size_text(total)}"
    return f"{stage}: {done / total:.0%}"
