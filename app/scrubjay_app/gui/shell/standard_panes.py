"""The debugger's own panes, and where each belongs."""

from scrubjay_app.gui.panes.diagram.pane import ObjectsPane
from scrubjay_app.gui.panes.output import OutputPane
from scrubjay_app.gui.panes.processes import ProcessesPane
from scrubjay_app.gui.panes.questions.breakpoints import BreakpointsPane
from scrubjay_app.gui.panes.questions.calls import CallsPane
from scrubjay_app.gui.panes.questions.history import HistoryPane
from scrubjay_app.gui.panes.questions.inquiry import Inquiry
from scrubjay_app.gui.panes.questions.line_runs import LineRunsPane
from scrubjay_app.gui.panes.questions.origins import OriginsPane
from scrubjay_app.gui.panes.questions.prompt import PromptPane
from scrubjay_app.gui.panes.questions.search import SearchPane
from scrubjay_app.gui.panes.questions.verdicts import VerdictsPane
from scrubjay_app.gui.panes.state.grid import GridPane
from scrubjay_app.gui.panes.state.stack import StackPane
from scrubjay_app.gui.panes.state.trace_table import TraceTablePane
from scrubjay_app.gui.panes.state.variables import VariablesPane
from scrubjay_app.gui.panes.state.watches import WatchesPane
from scrubjay_app.gui.shell.contributions import Action, Pane
from scrubjay_app.gui.shell.moving.marks import Marks
from scrubjay_app.gui.shell.moving.overview import Overview
from scrubjay_app.gui.shell.moving.printed import Printed
from scrubjay_app.gui.shell.workbench import Workbench


def add_standard_panes(
    bench: Workbench, overview: Overview, marks: Marks, printed: Printed, inquiry: Inquiry
) -> None:
    search = SearchPane(bench, marks, inquiry)
    for pane in (
        Pane(
            "stack",
            "Call Stack",
            StackPane(bench),
            place="upper-left",
            shown=True,
            keys=("Ctrl+2",),
        ),
        Pane(
            "calls",
            "All Calls",
            CallsPane(bench, overview),
            place="left",
            shown=True,
            keys=("Ctrl+3",),
        ),
        Pane(
            "variables",
            "Variables",
            VariablesPane(bench, overview, inquiry),
            place="right",
            shown=True,
            keys=("Ctrl+4",),
        ),
        Pane(
            "objects",
            "Objects",
            ObjectsPane(bench, overview, inquiry),
            place="right",
            shown=True,
            keys=("Ctrl+5",),
        ),
        Pane(
            "table",
            "Table",
            TraceTablePane(bench, overview),
            place="right",
            shown=True,
            keys=("Ctrl+6",),
        ),
        Pane(
            "watches",
            "Watches",
            WatchesPane(bench, inquiry),
            place="right",
            shown=True,
            keys=("Ctrl+7",),
        ),
        Pane(
            "output",
            "Output",
            OutputPane(bench, printed, inquiry),
            place="bottom",
            shown=True,
            keys=("Ctrl+8",),
        ),
        Pane(
            "origins",
            "Origin",
            OriginsPane(bench, marks, inquiry),
            place="bottom",
            keys=("Ctrl+9",),
        ),
        Pane(
            "history",
            "History",
            HistoryPane(bench, marks, inquiry),
            place="bottom",
            keys=("Ctrl+H",),
        ),
        Pane("grid", "Grid", GridPane(bench, overview, inquiry), place="lower-right"),
        Pane("line-runs", "Line", LineRunsPane(bench, marks, inquiry), place="bottom"),
        Pane("processes", "Processes", ProcessesPane(bench), place="bottom"),
        Pane("tests", "Tests", VerdictsPane(bench, marks, inquiry), place="bottom"),
        Pane(
            "prompt", "Prompt", PromptPane(bench), place="bottom", keys=("Ctrl+J",), remembered=True
        ),
        Pane("search", "Search", search, place="bottom"),
        Pane(
            "breakpoints",
            "Breakpoints and Notes",
            BreakpointsPane(bench, marks),
            place="bottom",
            remembered=True,
        ),
    ):
        bench.panes.add(pane)
    for action in (
        Action(
            "next-result",
            "Next Result",
            lambda: search.go_on(1),
            menu="Edit",
            keys=("F3",),
            group="search",
        ),
        Action(
            "previous-result",
            "Previous Result",
            lambda: search.go_on(-1),
            menu="Edit",
            keys=("Shift+F3",),
            group="search",
        ),
    ):
        bench.actions.add(action)
