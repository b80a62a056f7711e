"""The variables of the chosen frame, as a tree that stays unfolded while time moves."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import partial
from itertools import zip_longest

from scrubjay.navigation.flow.calls import exception_text
from scrubjay.navigation.scanning import BACKWARD, FORWARD
from scrubjay.navigation.variables.places import Place, variable_place
from scrubjay.recording.state import Frame, State
from scrubjay.recording.text import DEFAULT_LIMIT, STALE
from scrubjay.recording.values import Ref, Value
from scrubjay.session.parts import (
    TEXT_LIMIT,
    data_and_definitions,
    differs,
    part_count,
    part_text,
    parts,
    type_text,
)
from scrubjay_app.gui.panes.questions.inquiry import Inquiry
from scrubjay_app.gui.shell.contributions import LINE_ROW, Cell, VariableColumn
from scrubjay_app.gui.shell.following_pane import FollowingPane
from scrubjay_app.gui.shell.moving.overview import Overview
from scrubjay_app.gui.shell.workbench import Workbench
from scrubjay_app.gui.widgets.basic import column
from scrubjay_app.gui.widgets.row_list import RowList
from scrubjay_app.gui.widgets.rows import Row, RowColumn, Span, note_row
from scrubjay_app.gui.widgets.theme import theme

_FIRST_PAGE = 100
# Beside the names, before zoom.
_ROOM_FOR_NEXT, _ROOM_FOR_ALL = 140, 240
_GLOBALS, _DEFINITIONS = "Globals", "Functions, classes and modules"
_MakeRow = Callable[[], Row]


@dataclass(frozen=True)
class _Moment:
    state: State
    frame: Frame
    before: State | None
    """At the frame's previous step."""
    after: State | None
    columns: list[VariableColumn]


class VariablesPane(FollowingPane):
    follows_fast_scrubbing = True

    def __init__(self, bench: Workbench, overview: Overview, inquiry: Inquiry) -> None:
        super().__init__(bench)
        self.rows = RowList("Variables")
        self._overview = overview
        self._inquiry = inquiry
        self._shows_next = True
        self._unfolded: dict[str, int] = {}
        """By expression, so that it holds in every frame: how many parts are shown."""
        self.setLayout(column(self.rows.header, self.rows))
        overview.changed.connect(self.refresh_if_seen)
        self.rows.resized.connect(self.refresh_if_seen)
        bench.redrawn.connect(self.refresh_if_seen)

    def refresh(self) -> None:
        state, frame = self.playhead.state, self.playhead.frame
        self.rows.header.setVisible(state is not None)
        if state is None or frame is None:
            self.rows.show_rows([], "Record a run to see its variables at every step.")
            return
        # Where room is short, names and values come first.
        room = self.width() / theme().zoom
        longest = max((len(name) for name in frame.variables if name.isidentifier()), default=0)
        names = min(max(longest + (4 if self._unfolded else 0), 6) * 8 + 22, room * 0.58)
        extra = [each for each in self.bench.variable_columns if each.shown()]
        extra = extra if room - names > _ROOM_FOR_ALL else []
        self._shows_next = room - names > _ROOM_FOR_NEXT
        self.rows.set_columns(
            [
                RowColumn("Name", width=round(names)),
                RowColumn("Value", 1.2),
                *([RowColumn("Next", 0.95)] if self._shows_next else []),
                *(RowColumn(each.title, 1.35, tone="predicted") for each in extra),
            ]
        )
        in_detail = frame.number == state.frame.number and not self.playhead.scrubbing_fast
        before = self._neighbour(frame, BACKWARD) if in_detail else None
        after = self._neighbour(frame, FORWARD) if in_detail else None
        makers = list(self._rows(_Moment(state, frame, before, after, extra if in_detail else [])))
        self.rows.set_rows(len(makers), lambda number: makers[number]())

    def _neighbour(self, frame: Frame, direction: int) -> State | None:
        shape = self._overview.shape
        step = shape.neighbour(frame, direction) if shape else None
        if shape is None or step is None or step not in self.playhead.visible:
            return None
        return shape.recording.state(step)

    def _rows(self, now: _Moment) -> Iterator[_MakeRow]:
        state, frame = now.state, now.frame
        yield partial(self._line_row, now)
        is_module = frame.code.kind == "module"
        data, definitions = data_and_definitions(state, frame.variables)
        for name, value in (data if is_module else data | definitions).items():
            yield from self._tree(now, name, variable_place(frame, name), value, 0)
        coming = data_and_definitions(now.after, now.after.frame.variables)[0] if now.after else {}
        for name in coming:
            if name not in frame.variables:
                yield partial(self._unbound_row, now, name)
        if frame.number == state.frame.number:
            yield from self._outcome(now)
        if is_module:
            yield from self._group(now, _DEFINITIONS, definitions, frame.scope)
        else:
            shared = data_and_definitions(state, frame.globals)[0]
            yield from self._group(now, _GLOBALS, shared, frame.globals_scope)

    def _line_row(self, now: _Moment) -> Row:
        step, coming = now.after.step if now.after else None, ""
        if step is not None:
            coming = str(step.line) if step.event == "line" else step.detail or step.event
            coming = coming.replace("unwind", "leaves")
        cells = [[Span("line", "muted", code=False)], [Span(str(max(1, now.frame.line)), "muted")]]
        return self._with_future(Row(cells, 0), now, coming, LINE_ROW)

    def _outcome(self, now: _Moment) -> Iterator[_MakeRow]:
        step, text = now.state.step, partial(now.state.text, now.state.value)
        if step.event == "exception":
            word, tone, brief = "raised", "bad", exception_text(now.state, TEXT_LIMIT)
        elif (
            step.event == "return"
            and step.detail != "unwind"
            and step.site.code.kind not in ("module", "class")
            and (step.detail, step.site.code.kind) != ("yield", "coroutine")
        ):
            word, tone = "yields" if step.detail == "yield" else "returns", "accent"
            brief = text(TEXT_LIMIT)
        else:
            return
        yield lambda: Row(
            [[Span(word, tone, code=False)], [Span(brief, tone)]],
            depth=0,
            link=1,
            run=self._inquiry.inputs_asked.emit,
            tips=["", f"{text()}\n\nClick to see what it was computed from."],
        )

    def _group(
        self, now: _Moment, title: str, variables: Mapping[str, Value], scope: int
    ) -> Iterator[_MakeRow]:
        if not variables:
            return
        is_open = title in self._unfolded
        heading = Span(f"{title} ({len(variables):,})", "muted", code=False)
        yield lambda: Row([[heading]], 0, is_open, partial(self._toggle, title))
        for name, value in variables.items() if is_open else ():
            yield from self._tree(now, name, Place(scope, name), value, 1)

    def _tree(
        self, now: _Moment, label: str, place: Place, value: Value, depth: int
    ) -> Iterator[_MakeRow]:
        yield partial(self._row, now, label, place, value, depth)
        if not isinstance(value, Ref) or not (limit := self._unfolded.get(str(place))):
            return
        item, shown = now.state.object(value), 0
        for name, part, inner in parts(now.state, item, limit):
            yield from self._tree(now, name, place.extended([part]), inner, depth + 1)
            shown += 1
        if (hidden := part_count(item) - shown) > 0:
            more = partial(self._unfold, str(place), limit * 4)
            yield partial(note_row, f"Show more of the other {hidden:,}", more, depth + 1)
        elif item.cut:
            left_out = item.length - len(item.items) - len(item.entries)
            yield partial(note_row, f"{left_out:,} more were not recorded", None, depth + 1)

    def _row(self, now: _Moment, label: str, place: Place, value: Value, depth: int) -> Row:
        state = now.state
        text = part_text(state, place, value)
        tone = "muted" if text.endswith(STALE) else "text"  # The mark is often out of view.
        is_grid = isinstance(value, Ref) and state.object(value).grid is not None
        ask = self._inquiry.grid_asked if is_grid else self._inquiry.origin_asked
        outcome = "it as a grid" if is_grid else "where it came from"
        changed = now.before is not None and _changes(place, state, value, now.before)
        has_parts = isinstance(value, Ref) and part_count(state.object(value)) > 0
        row = Row(
            [
                [Span(label, "muted" if place.path else "text")],
                [Span(text, tone, wash="changed" if changed else "")],
            ],
            depth,
            str(place) in self._unfolded if has_parts else None,
            partial(self._toggle, str(place)) if has_parts else None,
            run=partial(ask.emit, place),
            link=1,
            menu=partial(self._inquiry.value_menu, place),
            tips=[
                f"{place}: {type_text(state, value)}",
                lambda: (
                    f"{part_text(state, place, value, DEFAULT_LIMIT)}\n\nClick to see {outcome}."
                ),
            ],
        )
        coming = ""
        if now.after is not None and _changes(place, state, value, now.after):
            coming = _text_at(place, now.after)
        return self._with_future(row, now, coming, "" if depth else place.name)

    def _unbound_row(self, now: _Moment, name: str) -> Row:
        coming = _text_at(variable_place(now.after.frame, name), now.after) if now.after else ""
        row = Row([[Span(name, "muted")], [Span("not set yet", "faint", code=False)]], 0)
        return self._with_future(row, now, coming, name)

    def _with_future(self, row: Row, now: _Moment, coming: str, name: str) -> Row:
        if not self._shows_next:
            return row
        cells = [each.cell(now.state.step.index, name) if name else None for each in now.columns]
        tips = [*(row.tips or ("", "")), f"After this line: {coming}" if coming else ""]
        badge = next((cell for cell in reversed(cells) if cell and cell.badge), None)
        present = row.cell_text(1)
        following = [Span(coming, "muted", focus=_first_change(present, coming))] if coming else []
        return replace(
            row,
            cells=[*row.cells, following, *(_spans(cell, present) for cell in cells)],
            tips=[*tips, *(cell.tip if cell else "" for cell in cells)],
            badge=Span(badge.badge, badge.tone, code=False) if badge else None,
        )

    def _toggle(self, key: str) -> None:
        if self._unfolded.pop(key, None) is None:
            self._unfolded[key] = _FIRST_PAGE
        self.refresh()

    def _unfold(self, key: str, limit: int) -> None:
        self._unfolded[key] = limit
        self.refresh()


def _changes(place: Place, state: State, value: Value, other: State) -> bool:
    try:
        return differs(state, value, other, place.value_at(other))
    except KeyError:
        return True


def _text_at(place: Place, state: State) -> str:
    try:
        return place.text_at(state, TEXT_LIMIT)
    except KeyError:
        return "gone"


def _first_change(old: str, new: str) -> int:
    pairs = enumerate(zip_longest(old, new))
    return next((position for position, (was, now) in pairs if was != now), 0)


def _spans(cell: Cell | None, present: str) -> list[Span]:
    if cell is None:
        return []
    if cell.emphasis is None:
        return [Span(cell.text, cell.tone, italic=True, focus=_first_change(present, cell.text))]
    start, stop = cell.emphasis
    # In a narrow column, the part that differs matters more than what comes before it.
    head = cell.text[:start] if start < 8 else f"…{cell.text[start - 3 : start]}"
    pieces = ((head, ""), (cell.text[start:stop], cell.tone), (cell.text[stop:], ""))
    return [Span(text, cell.tone, italic=True, wash=wash) for text, wash in pieces if text]
