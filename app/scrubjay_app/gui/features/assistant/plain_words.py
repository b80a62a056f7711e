"""The simple view has no Assistant pane, so a mistake is explained above the source."""

from PySide6.QtCore import QObject

from scrubjay.recording.recording import Recording
from scrubjay_app.gui.features.assistant.policy import AssistantPolicy
from scrubjay_app.gui.shell.jobs import Job, is_short
from scrubjay_app.gui.shell.running.endings import ENDING
from scrubjay_app.gui.shell.workbench import Workbench
from scrubjay_app.gui.widgets.basic import Choice

_KEY = "plain words"


class PlainWords(QObject):
    def __init__(self, bench: Workbench, policy: AssistantPolicy) -> None:
        super().__init__(bench)
        self._bench = bench
        self._policy = policy
        bench.playhead.horizon_changed.connect(self._tell)
        bench.panes.simple_changed.connect(self._tell)
        bench.runs.changed.connect(self._withdraw_if_running)

    def _withdraw(self) -> None:
        self._bench.jobs.cancel(_KEY)
        self._bench.dismiss(_KEY)

    def _withdraw_if_running(self) -> None:
        if self._bench.runs.running:
            self._withdraw()

    def _tell(self) -> None:
        self._withdraw()
        playhead, recording = self._bench.playhead, self._bench.playhead.recording
        is_wanted = self._bench.panes.simple and self._policy.permission.allows("explain")
        if recording is None or playhead.horizon is not None or not is_wanted:
            return
        if recording.ending.failure:
            self._explain_error(recording)
        elif is_short(recording) and not self._bench.panes.is_shown("lesson"):
            # A lesson may be about to ask for this very mistake.
            self._point_out_slip(recording)

    def _explain_error(self, recording: Recording) -> None:
        advises = self._policy.permission.allows("full")

        def work(job: Job) -> str:
            from scrubjay.assistant.explaining.errors import plain_error

            plain = plain_error(recording)
            return f"{plain.happened} {plain.advice * advises}".strip() if plain else ""

        def tell(words: str) -> None:
            if words:
                self._bench.notices.explain(ENDING, words)

        self._bench.jobs.start(work, tell, key=_KEY, essential=True)

    def _point_out_slip(self, recording: Recording) -> None:
        bench, permission = self._bench, self._policy.permission

        def work(job: Job) -> tuple[int | None, str]:
            from scrubjay.assistant.explaining.explainer import Explainer

            facts = Explainer(recording, permission, job.unpaused).slips()[:2]
            told = [fact for fact in facts if fact is facts[0] or fact.kind == "remedy"]
            return facts[0].step if facts else None, " ".join(fact.text for fact in told)

        def tell(found: tuple[int | None, str]) -> None:
            step, words = found
            if words:
                go = [] if step is None else [Choice("Go There", lambda: bench.playhead.jump(step))]
                bench.notify("It ran, but this may not be what you meant.", "warning", go, _KEY)
                bench.notices.explain(_KEY, words)

        bench.jobs.start(work, tell, key=_KEY, essential=True)
