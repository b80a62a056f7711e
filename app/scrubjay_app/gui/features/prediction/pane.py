"""The Prediction pane: where the model expects an action to lead, beside where it did."""

from typing import TYPE_CHECKING

from PySide6.QtWidgets import QComboBox

from scrubjay.prediction.predictions import ACTIONS, Action
from scrubjay_app.gui.features.prediction.predictions import Predictions
from scrubjay_app.gui.shell.following_pane import FollowingPane
from scrubjay_app.gui.shell.jobs import Job
from scrubjay_app.gui.shell.workbench import Workbench
from scrubjay_app.gui.widgets.basic import ElidedLabel, column, label, row
from scrubjay_app.gui.widgets.row_list import RowList
from scrubjay_app.gui.widgets.rows import RowColumn

if TYPE_CHECKING:
    from scrubjay.prediction.comparison import Comparison

_TITLES: dict[Action, str] = {
    "step-into": "Step into",
    "step-over": "Step over",
    "step-return": "Step return",
    "breakpoint": "This line again",
    "continue": "Continue",
    "inverse-step-into": "Back, into",
    "inverse-step-over": "Back, over",
    "inverse-step-call": "Back to the call",
}
_KEY = "predict-action"


class PredictionPane(FollowingPane):
    def __init__(self, bench: Workbench, predictions: Predictions) -> None:
        super().__init__(bench)
        self._predictions = predictions
        self._line: int | None = None
        self._shows_chain = False
        self._asked: object = None
        self._answer: Comparison | None = None
        self.action = QComboBox()
        self.action.setAccessibleName("Action to predict")
        for action in ACTIONS:
            self.action.addItem(_TITLES[action], action)
        self.action.setCurrentIndex(ACTIONS.index("step-over"))
        self.action.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToContents)
        self.action.currentIndexChanged.connect(self.refresh_if_seen)
        self.headline = ElidedLabel()
        self.rows = RowList("Prediction")
        self.rows.set_columns(
            [
                RowColumn("", 0.6),
                RowColumn("Predicted", 1.2, tone="predicted"),
                RowColumn("Actual", 1.4),
            ]
        )
        self.note = label(role="muted", wrap=True)
        self.note.setContentsMargins(10, 2, 10, 6)
        top = row(self.action, self.headline, margins=(8, 2, 8, 2), spacing=10)
        top.setStretch(1, 1)
        self.setLayout(column(top, self.rows.header, self.rows, self.note))
        predictions.changed.connect(self.refresh_if_seen)

    def predict_at_line(self, line: int) -> None:
        self._line = line
        self.action.setItemText(ACTIONS.index("breakpoint"), f"Run to line {line}")
        self.action.setCurrentIndex(ACTIONS.index("breakpoint"))
        self.refresh_if_seen()

    def refresh(self) -> None:
        obstacle = self._obstacle()
        comparison = None if obstacle else self._comparison()
        if comparison is None or not self._predictions.may_show(comparison):
            hidden = self.playhead.horizon is not None
            waiting = (
                "Hidden, since the lesson has not shown what comes next."
                if hidden
                else "Predicting…"
            )
            self._show_only(obstacle or waiting)
        else:
            self._show(comparison)

    def _obstacle(self) -> str:
        if self.playhead.state is None:
            return "Record a run to see what the neural debugger expected at each step."
        if not self._predictions.shown:
            return "Predictions are off. Turn them on in the Predict menu."
        return self._predictions.problem

    def _show_only(self, text: str, headline: str = "") -> None:
        self.headline.setText(headline)
        self.rows.header.hide()
        self.rows.show_rows([], text)
        self.note.hide()

    def _show(self, comparison: "Comparison") -> None:
        from scrubjay.prediction.snapshots import recorded_snapshot
        from scrubjay.prediction.surprises import surprise
        from scrubjay.prediction.wording import MISMATCH_NOTE
        from scrubjay_app.gui.features.prediction import comparison_rows as rows

        assert self.playhead.state is not None
        if comparison.verdict == "abstained":
            return self._show_only(comparison.prediction.reason, rows.headline(comparison))
        now = recorded_snapshot(self.playhead.state).locals
        chain = rows.chain_rows(comparison.prediction.chain, self._shows_chain, self._toggle_chain)
        self.headline.setText(rows.headline(comparison))
        self.rows.header.show()
        self.rows.show_rows([*rows.comparison_rows(comparison, now), *chain])
        self.note.setText(surprise(comparison) or MISMATCH_NOTE)
        self.note.setVisible(comparison.verdict == "mismatch")
        return None

    def _toggle_chain(self) -> None:
        self._shows_chain = not self._shows_chain
        self.refresh()

    def _comparison(self) -> "Comparison | None":
        action, step = self.action.currentData(), self.playhead.step
        if action == "step-over":
            self._asked = None
            self.bench.jobs.cancel(_KEY)
            return self._predictions.comparison(step)
        question = (self._predictions.filler, step, action, self._line)
        if question != self._asked:
            self._asked, self._answer = question, None
            self._ask(step, action)
        return self._answer

    def _ask(self, step: int, action: Action) -> None:
        recording, make, line = (
            self.playhead.recording,
            self._predictions.predictor_maker(),
            self._line,
        )
        assert recording is not None

        def work(job: Job) -> "Comparison":
            from scrubjay.prediction.comparison import compare

            return compare(recording, make(), step, action, line, job.monitor().silent())

        def arrive(comparison: "Comparison") -> None:
            self._answer = comparison
            self.refresh_if_seen()

        self.bench.jobs.start(work, arrive, key=_KEY, failed=self._show_only)
