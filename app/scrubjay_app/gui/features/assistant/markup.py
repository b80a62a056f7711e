"""Answers as rich text. Everything from a program or a model is escaped here."""

import html
import re
from collections.abc import Sequence
from typing import TYPE_CHECKING

from scrubjay.assistant.explaining.account import Fact, spans
from scrubjay_app.gui.widgets.theme import theme

if TYPE_CHECKING:
    from scrubjay.assistant.fixing.diagnosis.suspects import Suspect
    from scrubjay.assistant.fixing.report import Report, Turn

_FENCED = re.compile(r"```[a-z]*\n?(.*?)(?:```|\Z)", re.DOTALL)
_HUNK = re.compile(r"@@ -(\d+)(?:,\d+)? \+(\d+)")


def style_sheet() -> str:
    look = theme()
    code = f"font-family: '{look.code_font().family()}'; font-size: {look.px(12)}px"
    washes = {tone: look.tint(tone, 0.14) for tone in ("good", "bad", "warning", "predicted")}
    rules = [
        f"p {{ margin: 0 0 {look.px(5)}px 0 }}",
        f"a {{ color: {look.hex('accent')}; text-decoration: none }}",
        f"code {{ {code}; white-space: pre-wrap }}",
        # There is no bolder face, and Qt would fake one by smearing this.
        "b { font-weight: 600 }",
        f".muted {{ color: {look.hex('muted')} }}",
        *(f".{tone} {{ color: {look.hex(tone)} }}" for tone in washes),
        *(
            f".{tone}-wash {{ background-color: rgba{color.getRgb()} }}"
            for tone, color in washes.items()
        ),
    ]
    return "\n".join(rules)


def inline(text: str) -> str:
    parts = ((html.escape(part), is_code) for part, is_code in spans(text))
    return "".join(f"<code>{part}</code>" if is_code else part for part, is_code in parts)


def paragraph(text: str, tone: str = "") -> str:
    return f'<p class="{tone}">{inline(text)}</p>' if text else ""


def link(target: str, text: str) -> str:
    return f'<a href="{target}">{html.escape(text).replace(" ", "&nbsp;")}</a>'


def _box(inner: str, tone: str) -> str:
    spacing = theme().px(5)
    return (
        f'<table width="100%" cellspacing="0" cellpadding="{spacing}" '
        f'style="margin: {spacing}px 0"><tr><td class="{tone}-wash">{inner}</td></tr></table>'
    )


def _fact(fact: Fact) -> str:
    text = inline(fact.text)
    if fact.kind == "mistake":
        name, _, evidence = text.partition(": ")
        text = f"<b>{name}:</b> {evidence}"
    return (
        text if fact.step is None else f"{text} {link(f'step:{fact.step}', f'step {fact.step:,}')}"
    )


def facts(found: Sequence[Fact]) -> str:
    """The pane is small, so a mistake goes straight after the first fact."""
    plain = [f"<p>{_fact(fact)}</p>" for fact in found if fact.kind == "fact"]
    advice = [paragraph(fact.text, "muted") for fact in found if fact.kind == "advice"]
    found = [fact for fact in found if fact.kind != "advice"]
    notes = "".join(
        ("<br>" if number else "") + _fact(fact)
        for number, fact in enumerate(fact for fact in found if fact.kind != "fact")
    )
    return "".join([*plain[:1], notes and _box(notes, "warning"), *plain[1:2], *advice, *plain[2:]])


def _words(text: str) -> str:
    pieces = _FENCED.split(text.strip())
    shown = (
        f"<code>{html.escape(piece.rstrip())}</code>" if number % 2 else inline(piece.strip())
        for number, piece in enumerate(pieces)
    )
    return "<br>".join(filter(None, shown)).replace("\n", "<br>")


def model_words(name: str, text: str, mark: str) -> str:
    """`mark` follows each value that is not in the recording."""
    body = _words(text).replace(mark, f'<span class="warning"><b>{mark}</b></span>')
    heading = f'<span class="predicted">{html.escape(name)} says</span>'
    return _box(f"{heading}<br><i>{body or '…'}</i>", "predicted")


def suspects(ranked: Sequence["Suspect"]) -> str:
    rows = (
        f"<p>{number + 1}. {link(f'suspect:{number}', f'{suspect.file}:{suspect.line}')} "
        f"<code>{html.escape(suspect.source[:120])}</code><br>"
        f'<span class="muted">{html.escape("; ".join(suspect.reasons))}</span></p>'
        for number, suspect in enumerate(ranked)
    )
    return "<p><b>Suspects</b></p>" + "".join(rows) if ranked else ""


def turns(taken: Sequence["Turn"]) -> str:
    return "".join(
        (turn.said and _box(_words(turn.said), "predicted")) + f"<p>{_words(turn.result)}</p>"
        for turn in taken
    )


def diff(text: str, with_names: bool = True) -> str:
    """The changed lines with one line around them, and their numbers."""
    lines = text.replace("\r\n", "\n").replace("\ufeff", "").split("\n")
    rows, old, new, in_hunk = [], 0, 0, False
    for index, line in enumerate(lines):
        after = lines[index + 1 : index + 3]
        if hunk := _HUNK.match(line):
            old, new, in_hunk = int(hunk[1]), int(hunk[2]), True
        elif line.startswith("--- a/") and len(after) == 2 and _HUNK.match(after[1]):
            in_hunk = False
            rows += [f'<tr><td class="muted">{html.escape(line[6:])}</td></tr>'] * with_names
        elif in_hunk and line[:1] in ("+", "-", " "):
            near = [other[:1] for other in lines[index - 1 : index + 2]]
            if "+" in near or "-" in near:
                rows.append(_diff_row(line, old if line[0] == "-" else new))
            old, new = old + (line[0] != "+"), new + (line[0] != "-")
    margin = f"margin-bottom: {theme().px(6)}px"
    return f'<table width="100%" cellspacing="0" style="{margin}">{"".join(rows)}</table>'


def _diff_row(line: str, number: int) -> str:
    wash = {"+": "good-wash", "-": "bad-wash"}.get(line[0], "")
    head = f'<span class="muted">{number:>3}</span> {line[0]} '
    return (
        f'<tr><td class="{wash}"><code>{head}{html.escape(line[1:].expandtabs(4))}</code></td></tr>'
    )


def report(found: "Report") -> str:
    def row(label: str, text: str, more: str = "") -> str:
        return f'<p><span class="muted">{label}:</span> {inline(text)} {more}</p>' if text else ""

    has_step = found.before_recording and found.step is not None
    step = link(f"run:{found.step}", "go to this step") if has_step else ""
    origin = "a model" if found.source == "model" else "a search of small edits"
    said = found.summary if found.is_doubtful or not found.fixed else ""
    parts = [
        paragraph(said, "warning" if found.patch else ""),
        diff(found.patch.diff) if found.patch else "",
        row("Why", found.why, step),
        row("Checked", " ".join(found.checked)),
        row("From", (found.source and f"{origin}, after {found.tried:,} tries.") or ""),
        row(
            "Before",
            found.before if found.verdict != "nothing wrong" else "",
            link("run:before", "see this run") if found.before_recording else "",
        ),
        row(
            "After", found.after, link("run:after", "see this run") if found.after_recording else ""
        ),
        suspects(found.suspects[: 3 if found.fixed else None]),
    ]
    return "".join(parts)
