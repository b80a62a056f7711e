"""The window's predictions for the open recording. Reading them never blocks."""

from collections.abc import Callable
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, Signal

from scrubjay_app.gui.shell.workbench import Workbench
from scrubjay_app.model_choice import Models

if TYPE_CHECKING:
    from scrubjay.prediction.comparison import Comparison
    from scrubjay.prediction.operations import OperationModel
    from scrubjay.prediction.predictions import Predictor
    from scrubjay_app.gui.features.prediction.filling import Filler

SHOWN, MODEL = "prediction.shown", "prediction.model"
_REACH, _SLOW_REACH = 1_000, 1
_FILL, _SEARCH = "predict", "predict-search"


class Predictions(QObject):
    changed = Signal()

    def __init__(self, bench: Workbench) -> None:
        super().__init__(bench)
        self._bench = bench
        self._playhead = bench.playhead
        self._filling = self._is_paused = False
        self.filler: Filler | None = None
        self.problem = ""
        """Why there are no predictions, if the model could not be used."""
        bench.playhead.recording_changed.connect(self.start_over)
        bench.playhead.moved.connect(self._follow)
        bench.ready_checks.append(self._has_caught_up)
        self.changed.connect(bench.redraw)

    @property
    def shown(self) -> bool:
        return bool(self._bench.preferences.get(SHOWN, True))

    def set_shown(self, shown: bool) -> None:
        self._bench.preferences.set(SHOWN, shown)
        self.start_over()

    @property
    def choice(self) -> str | None:
        """A language model's name, or None for the bundled model."""
        return str(self._bench.preferences.get(MODEL, "")) or None

    def choose(self, name: str | None) -> None:
        self._bench.preferences.set(MODEL, name or "")
        self.start_over()

    def models(self) -> Models:
        if (models := self._bench.find(Models)) is None:
            self._bench.provide(models := Models())
            self._bench.closing.connect(models.close)
        return models

    def predictor_maker(self) -> Callable[[], "Predictor"]:
        """Call what this gives on the thread that will predict."""
        models, choice = self.models(), self.choice

        def make() -> "Predictor":
            from scrubjay_app.predictor_choice import choose_predictor

            return choose_predictor(models, choice)

        return make

    def walker_model_maker(self) -> Callable[[], "OperationModel"]:
        return self.models().operation_model

    def comparison(self, step: int) -> "Comparison | None":
        """Of step over. None until it is ready, and if it would give away a hidden step."""
        found = self.filler.comparison(step) if self.filler else None
        return found if found and self.may_show(found) else None

    def may_show(self, comparison: "Comparison") -> bool:
        visible = self._playhead.visible
        reaches = comparison.target is not None and comparison.target in visible
        return self._playhead.horizon is None or (comparison.step in visible and reaches)

    def pause(self, paused: bool) -> None:
        """Predict only the step that the user is at, or again those around it."""
        self._is_paused = paused
        self._follow()

    def start_over(self) -> None:
        for key in (_FILL, _SEARCH):
            self._bench.jobs.cancel(key)
        self.filler, self.problem = None, ""
        self._follow()
        self.changed.emit()

    def _follow(self) -> None:
        recording = self._playhead.recording
        if recording is None or self._playhead.state is None or not self.shown or self.problem:
            return
        if self.filler is None or self.filler.recording is not recording:
            from scrubjay_app.gui.features.prediction.filling import Filler

            self.filler = Filler(recording, self.predictor_maker())
        self.filler.reach = 0 if self._is_paused else _SLOW_REACH if self.choice else _REACH
        self.filler.focus = self._playhead.step
        if not self._filling and self.filler.wanted() is not None:
            self._filling = True
            self._bench.jobs.start(
                self.filler.fill,
                key=_FILL,
                partial=self._tell,
                failed=self._fail,
                finished=self._rest,
            )

    def _tell(self, _: object) -> None:
        self.changed.emit()

    def _fail(self, message: str) -> None:
        self.problem = message
        self.changed.emit()

    def _rest(self) -> None:
        self._filling = False
        self._follow()

    def _has_caught_up(self) -> bool:
        filler = self.filler
        if filler is None or self.problem:
            return True
        return not self._filling or (
            len(filler.marks) > 200 and bool(filler.comparison(filler.focus))
        )

    def go_to_confident_mismatch(self, direction: int) -> None:
        if (filler := self.filler) is None:
            return
        playhead = self._playhead
        end = playhead.visible.stop if direction > 0 else playhead.visible.start - 1
        steps = range(playhead.step + direction, end, direction)

        def arrive(step: int | None) -> None:
            if step is None:
                side = "after" if direction > 0 else "before"
                self._bench.say(f"There is no confident mismatch {side} this step.")
            else:
                playhead.jump(step)
                self._bench.panes.show("prediction")

        self._bench.jobs.start(
            lambda job: filler.next_confident_mismatch(job, steps),
            arrive,
            title="Looking for a confident mismatch",
            key=_SEARCH,
            partial=self._tell,
        )
