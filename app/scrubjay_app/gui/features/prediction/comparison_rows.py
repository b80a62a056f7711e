"""A comparison as rows: what was predicted beside what happened, and how the model got there."""

from collections.abc import Callable, Iterator, Mapping, Sequence

from scrubjay.prediction.comparison import Comparison
from scrubjay.prediction.parts import parts_of
from scrubjay.prediction.predictions import Snapshot, Working, is_inverse
from scrubjay.prediction.wording import SIGNS, percent, place_text
from scrubjay_app.gui.features.prediction.column import differing_part
from scrubjay_app.gui.widgets.rows import Row, Span, note_row


def headline(comparison: Comparison) -> str:
    prediction, verdict = comparison.prediction, comparison.verdict
    if verdict == "abstained":
        return "Predicted in part" if prediction.missing else "No prediction"
    title = f"{SIGNS[verdict]} {verdict.capitalize()}"
    if not prediction.needs_model:
        return f"{title} · nothing to compute"
    return f"{title} · {percent(prediction.confidence)} confident"


def comparison_rows(comparison: Comparison, now: Mapping[str, str]) -> Iterator[Row]:
    """Variables that are as they are `now` on both sides are left out."""
    prediction, actual = comparison.prediction, comparison.actual
    if prediction.state is None or actual is None:
        return
    offers = (prediction.state, *prediction.alternatives)
    for number, offer in enumerate(offers, 1):
        where = "From" if is_inverse(comparison.action) else "Next"
        yield from _state_rows(offer, actual, now, f"Past {number}" if offers[1:] else where)


def _state_rows(
    predicted: Snapshot, actual: Snapshot, now: Mapping[str, str], title: str
) -> Iterator[Row]:
    parts = parts_of(predicted, actual)
    same_place = all(part.same for part in parts if part.kind != "variable")
    texts = [place_text(predicted), place_text(actual)]
    if not same_place and texts[0] == texts[1]:
        texts = [f"{state.value} on line {state.line}" for state in (predicted, actual)]
    yield _row(Span(title, "muted", code=False), texts[0], texts[1], same_place)
    for part in sorted(parts, key=lambda part: part.same):
        if part.kind == "variable" and not (part.same and part.actual == now.get(part.name)):
            guess, truth = part.predicted or "not set", part.actual or "not set"
            yield _row(Span(part.name), guess, truth, part.same)


def _row(name: Span, guess: str, truth: str, same: bool) -> Row:
    cells = [_spans(guess, truth, same, "predicted"), _spans(truth, guess, same, "text")]
    sign = Span(SIGNS["match" if same else "mismatch"], "predicted", code=False)
    return Row([[name], *cells], badge=sign, tips=[name.text, guess, truth])


def _spans(text: str, other: str, same: bool, tone: str) -> list[Span]:
    italic = tone == "predicted"
    if same:
        return [Span(text, tone, italic=italic)]
    start, stop = differing_part(text, other)
    head = text[:start] if start < 10 else f"…{text[start - 4 : start]}"
    pieces = ((head, ""), (text[start:stop], "predicted" if italic else "muted"), (text[stop:], ""))
    return [Span(piece, tone, italic=italic, wash=wash) for piece, wash in pieces if piece]


def chain_rows(
    chain: Sequence[Working], unfolded: bool, toggle: Callable[[], object]
) -> Iterator[Row]:
    if not chain:
        return
    title = Span(f"What the model was asked ({len(chain):,})", "accent", code=False)
    yield Row([[title]], 0, unfolded, toggle)
    if not unfolded:
        return
    for working in chain:
        answer = Span(working.answer, "predicted", italic=True)
        piece = "\nOne piece of a longer operation." if working.cropped else ""
        yield Row(
            [[Span(working.question), Span(" → ", "muted"), answer]],
            depth=0,
            badge=Span("✂ " * working.cropped + percent(working.confidence), "muted", code=False),
            tips=[f"{working.question}\n→ {working.answer}{piece}"],
        )
    if any(working.cropped for working in chain):
        yield note_row("✂ marks a piece of a longer operation.", depth=0)
