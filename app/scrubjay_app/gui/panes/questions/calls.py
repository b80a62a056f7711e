"""Every call of the run, with its arguments and its result."""

from collections.abc import Callable, Iterator
from functools import partial

from scrubjay.navigation.flow.calls import VALUE_LIMIT, Call, CallTree
from scrubjay_app.gui.panes.names import code_name, name_spans
from scrubjay_app.gui.shell.following_pane import FollowingPane
from scrubjay_app.gui.shell.moving.overview import CallLayout, Overview
from scrubjay_app.gui.shell.workbench import Workbench
from scrubjay_app.gui.widgets.basic import Choice, column
from scrubjay_app.gui.widgets.row_list import RowList
from scrubjay_app.gui.widgets.rows import Row, Span, note_row

_PAGE = 100
_SMALL_RUN = 16
_DEEPEST_INDENT = 5
_MOST_THREADS = 12
_DEEPEST_PATH = 80
_Entry = tuple[int | None, Callable[[], Row]]


class CallsPane(FollowingPane):
    """The way to the current step unfolds by itself. The rest is as the user left it."""

    def __init__(self, bench: Workbench, overview: Overview) -> None:
        super().__init__(bench)
        self.rows = RowList("Calls")
        self._overview = overview
        self._chosen: dict[int, bool] = {}
        self._pages: dict[tuple[int, int], int] = {}
        self._words: dict[int, tuple[str, str, bool]] = {}
        self._path: list[int] = []
        self._left_out = 0
        self.setLayout(column(self.rows))
        overview.changed.connect(self.refresh_if_seen)
        self.playhead.horizon_changed.connect(self._words.clear)
        self.playhead.recording_changed.connect(self._chosen.clear)

    def refresh(self) -> None:
        shape, state = self._overview.shape, self.playhead.state
        if shape is None or state is None:
            self.rows.show_rows([], "Every call, with its arguments and result")
            return
        step = state.step
        depths = range(max(0, step.depth - _DEEPEST_PATH), step.depth + 1)
        around = (shape.call_around(step.thread, depth, step.index) for depth in depths)
        path, self._left_out = [number for number in around if number is not None], depths.start
        moved = path != self._path
        if moved:
            self._path, self._pages = path, {}
        entries = list(self._entries(shape))
        self.rows.set_rows(len(entries), lambda number: entries[number][1]())
        if moved and path:
            numbers = [number for number, _ in entries]
            shown = next(number for number in [*reversed(path), numbers[0]] if number in numbers)
            self.rows.reveal(numbers.index(shown))

    def _entries(self, shape: CallLayout) -> Iterator[_Entry]:
        stop, on_path = self.playhead.visible.stop, set(self._path)
        # With a loop of its own, since recursion in the program may be deeper than we can go.
        threads = list(shape.depths)
        if len(threads) > _MOST_THREADS:
            threads = [self.playhead.here()[0].step.thread]
        pending = [self._outermost(shape, thread, stop) for thread in reversed(threads)]
        if self._left_out and self._path:
            outer = partial(self.playhead.jump, int(shape.starts[self._path[0]]))
            yield None, partial(note_row, f"Inside {self._left_out:,} more calls", outer)
            pending = [self._level(range(self._path[0], self._path[0] + 1), 0)]
        while pending:
            found = next(pending[-1], None)
            if found is None:
                pending.pop()
            elif callable(found):
                yield None, found
            else:
                number, depth = found
                is_open = self._chosen.get(
                    number, number in on_path or len(shape.starts) <= _SMALL_RUN
                )
                yield number, partial(self._row, shape, number, depth, is_open)
                if is_open:
                    pending.append(self._level(shape.children(number, stop), depth + 1))

    def _outermost(
        self, shape: CallLayout, thread: int, stop: int
    ) -> Iterator[tuple[int, int] | Callable[[], Row]]:
        calls = shape.calls(thread, 0, 0, stop)
        if calls and len(shape.depths) > 1 and self.playhead.horizon is None:
            yield partial(note_row, shape.recording.threads[thread])
        yield from self._level(calls, 0)

    def _level(self, calls: range, depth: int) -> Iterator[tuple[int, int] | Callable[[], Row]]:
        """One page of a call's children: the current step's, unless the user has turned it."""
        inside = depth < len(self._path) and self._path[depth] in calls
        key = (calls.start, depth)
        page = self._pages.get(key, (self._path[depth] - calls.start) // _PAGE if inside else 0)
        shown = calls[page * _PAGE : (page + 1) * _PAGE]
        indent = self._indent(depth)
        if page:
            turn = partial(self._turn, key, page - 1)
            yield partial(note_row, f"{page * _PAGE:,} earlier", turn, indent)
        yield from ((number, depth) for number in shown)
        if shown and shown.stop < calls.stop:
            turn = partial(self._turn, key, page + 1)
            yield partial(note_row, f"{calls.stop - shown.stop:,} later", turn, indent)

    def _indent(self, depth: int) -> int:
        deepest = _DEEPEST_INDENT if self.rows.characters_fitting() > 32 else _DEEPEST_INDENT - 1
        return max(0, depth - max(0, len(self._path) - deepest))

    def _row(self, shape: CallLayout, number: int, depth: int, is_open: bool) -> Row:
        if number not in self._words:
            self._words[number] = self._describe(shape, number)
        label, result, raised = self._words[number]
        name, bracket, arguments = label.partition("(")
        start, end = int(shape.starts[number]), int(shape.ends[number])
        has_children = bool(shape.children(number, self.playhead.visible.stop))
        return Row(
            [[*name_spans(name), Span(bracket + arguments, "muted")]],
            self._indent(depth),
            is_open if has_children else None,
            partial(self._toggle, number, not is_open) if has_children else None,
            run=partial(self.playhead.jump, start),
            menu=lambda: [Choice("Go to Its End", partial(self.playhead.jump, end))],
            badge=Span(
                "raised" if raised else result,
                "bad" if raised else "good",
                code=False,
                shorter="!" if raised else "",
            )
            if result
            else None,
            current=self._path[-1:] == [number],
            tips=[f"{label} {result}".strip()],
        )

    def _describe(self, shape: CallLayout, number: int) -> tuple[str, str, bool]:
        tree, call, visible = CallTree(shape.recording), shape.call(number), self.playhead.visible
        label = _short_label(tree, call) if call.start in visible else call.code.name
        if call.end is None or call.end not in visible:
            return label, "", False
        return label, tree.result(call).removesuffix("→ None"), call.raised

    def _toggle(self, number: int, is_open: bool) -> None:
        self._chosen[number] = is_open
        self.refresh()

    def _turn(self, key: tuple[int, int], page: int) -> None:
        self._pages[key] = page
        self.refresh()


def _short_label(tree: CallTree, call: Call) -> str:
    """Without the parameters' names, which would leave a narrow pane no room for their values."""
    if call.code.kind == "module":
        return code_name(call.code)
    if call.resumed:
        return f"{code_name(call.code)}(resumed)"
    if call.code.kind == "class":
        return tree.label(call)
    state = tree.recording.state(call.start)
    variables = state.frame.variables
    names = [n for n in call.code.parameters if n in variables and n.isidentifier() and n != "self"]
    arguments = ", ".join(state.text(variables[name], VALUE_LIMIT) for name in names)
    return f"{code_name(call.code).removesuffix('.__init__')}({arguments})"
