"""The Predict menu, and the panes, column and lane that it brings."""

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, Qt
from PySide6.QtWidgets import QDialog, QInputDialog

from scrubjay.errors import ScrubjayError
from scrubjay_app.gui.features.prediction.column import PredictedColumn
from scrubjay_app.gui.features.prediction.expectations import Expectations
from scrubjay_app.gui.features.prediction.expecting import Expecting
from scrubjay_app.gui.features.prediction.lane import PredictionLane
from scrubjay_app.gui.features.prediction.pane import PredictionPane
from scrubjay_app.gui.features.prediction.predictions import Predictions
from scrubjay_app.gui.shell.contributions import Action, LineTarget, Pane, ValueTarget
from scrubjay_app.gui.shell.workbench import Workbench
from scrubjay_app.gui.widgets.basic import Choice

if TYPE_CHECKING:
    from scrubjay_app.gui.features.prediction.what_if_pane import WhatIfPane

_BUNDLED = "The bundled model, one operation at a time"


class PredictionFeature(QObject):
    def __init__(self, bench: Workbench) -> None:
        super().__init__(bench)
        self._bench = bench
        self._playhead = bench.playhead
        self.predictions = predictions = Predictions(bench)
        self.pane = PredictionPane(bench, predictions)
        self.dialog: QDialog | None = None
        self._what_if: WhatIfPane | None = None
        bench.provide(predictions)
        bench.panes.add(
            Pane("prediction", "Prediction", self.pane, place="lower-right", shown=True)
        )
        bench.add_lane(PredictionLane(bench, predictions))
        self.expectations = expectations = Expectations(bench, predictions)
        self.expecting = Expecting(bench, expectations)
        bench.add_variable_column(PredictedColumn(bench, predictions, expectations))
        bench.value_menus.append(self._value_choices)
        bench.line_menus.append(self._line_choices)
        for action in self._actions():
            bench.actions.add(action)
        predictions.start_over()

    def _actions(self) -> list[Action]:
        predictions, action = self.predictions, partial(Action, menu="Predict")
        mismatch = partial(
            action, group="go", enabled=lambda: self._is_free() and predictions.shown
        )
        return [
            action(
                "predictions",
                "Show &Predictions",
                self._set_shown,
                icon="sparkle",
                tip="Set what a small neural network expected beside what happened",
                checked=predictions.shown,
                toolbar=True,
            ),
            mismatch(
                "next-mismatch",
                "&Next Confident Mismatch",
                partial(predictions.go_to_confident_mismatch, 1),
                keys=("Ctrl+M",),
                tip="Go to the next step at which the model was sure, and wrong",
            ),
            mismatch(
                "previous-mismatch",
                "Pre&vious Confident Mismatch",
                partial(predictions.go_to_confident_mismatch, -1),
                keys=("Ctrl+Shift+M",),
            ),
            action(
                "ask-what-if",
                "&What If…",
                self.ask_what_if,
                keys=("Ctrl+Shift+W",),
                icon="branch",
                tip="Change a variable or the source, and step through the imagined future",
                group="ask",
                enabled=self._is_free,
            ),
            action(
                "find-input",
                "Find an &Input…",
                self.ask_for_input,
                keys=("Ctrl+Shift+I",),
                icon="target",
                tip="Find arguments that make a function return or raise something",
                group="ask",
                enabled=self._is_free,
            ),
            action("predictor", "Predict With…", self._choose_model, icon="chip", group="last"),
        ]

    def _set_shown(self, shown: bool) -> None:
        self.predictions.set_shown(shown)
        self.expectations.follow_recording()

    def _is_free(self) -> bool:
        """There is a step to start from, and no lesson is hiding what follows it."""
        return self._playhead.state is not None and self._playhead.horizon is None

    def _value_choices(self, target: ValueTarget) -> list[Choice]:
        state = self._playhead.state
        if not self._is_free() or state is None or target.frame != state.frame.number:
            return []
        return [Choice(f"What If {target.name} Were…", partial(self.ask_what_if, target.name))]

    def _line_choices(self, target: LineTarget) -> list[Choice]:
        state = self._playhead.state
        if not self._is_free() or state is None or target.file != state.step.file:
            return []

        def predict() -> None:
            self._bench.panes.show("prediction")
            self.pane.predict_at_line(target.line)

        return [Choice("Predict the State at This Line", predict)]

    @property
    def what_if(self) -> "WhatIfPane":
        """Made on first use, since the walker takes a while to import."""
        if self._what_if is None:
            from scrubjay_app.gui.features.prediction.what_if_pane import ID, WhatIfPane

            self._what_if = WhatIfPane(self._bench, self.predictions)
            self._bench.panes.add(Pane(ID, "What If", self._what_if, place="right"))
        return self._what_if

    def ask_what_if(self, name: str = "") -> None:
        from scrubjay_app.gui.features.prediction.what_if_dialog import WhatIfDialog

        state, recording = self._playhead.state, self._playhead.recording
        if state is not None and recording is not None:
            source = recording.sources.get(state.step.file, "")
            dialog = WhatIfDialog(self._bench.window, state, source, name)
            dialog.accepted.connect(lambda: self.what_if.explore(dialog.change()))
            self._open(dialog)

    def ask_for_input(self) -> None:
        from scrubjay.prediction.literals import read_script
        from scrubjay.source.outline import functions_in
        from scrubjay_app.gui.features.prediction.find_input_dialog import FindInputDialog

        if (state := self._playhead.state) is None or not self._bench.documents.save_all():
            return None
        script = Path(state.step.file)
        try:
            functions = list(functions_in(read_script(script)))
        except ScrubjayError as error:
            return self._bench.notify(str(error), "warning")
        if not functions:
            return self._bench.say(f"{script.name} has no top-level function to find an input for.")
        dialog = FindInputDialog(self._bench, self.predictions, script, functions)
        dialog.function.setCurrentText(state.step.function)
        return self._open(dialog)

    def _choose_model(self) -> None:
        stored = self.predictions.models().store.models()
        names = [m.name for m in stored if m.header and m.header.purpose != "operations"]
        dialog = QInputDialog(self._bench.window)
        dialog.setWindowTitle("Predict With")
        dialog.setLabelText("A language model predicts a whole state at once. It is far slower.")
        dialog.setComboBoxItems([_BUNDLED, *names])
        dialog.setTextValue(self.predictions.choice or _BUNDLED)
        dialog.textValueSelected.connect(
            lambda name: self.predictions.choose(name if name in names else None)
        )
        self._open(dialog)

    def _open(self, dialog: QDialog) -> None:
        self.dialog = dialog
        dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        dialog.open()
