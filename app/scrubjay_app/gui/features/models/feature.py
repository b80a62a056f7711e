"""The Models action, and the status bar's word on where the models run."""

from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, QTimer

from scrubjay_app.gui.features.models.events import ModelEvents
from scrubjay_app.gui.shell.contributions import Action
from scrubjay_app.gui.shell.workbench import Workbench
from scrubjay_app.gui.widgets.basic import button, tip
from scrubjay_app.model_choice import Models

if TYPE_CHECKING:
    from scrubjay_app.gui.features.models.dialog import ModelsDialog


class ModelsFeature(QObject):
    def __init__(self, bench: Workbench) -> None:
        super().__init__(bench)
        self._bench = bench
        self._models = Models()
        self._events = ModelEvents(self)
        self.dialog: ModelsDialog | None = None
        bench.provide(self._models)
        bench.provide(self._events)
        bench.closing.connect(self._models.close)
        bench.actions.add(
            Action(
                "models",
                "&Models…",
                self._show_dialog,
                menu="Assistant",
                icon="chip",
                group="last",
                tip="Download, add and choose models",
            )
        )
        self.indicator = button("", self._show_dialog, icon="chip", flat=True)
        bench.window.statusBar().addPermanentWidget(self.indicator)
        # Models load on other threads, whenever someone first needs them.
        timer = QTimer(self, interval=500)
        timer.timeout.connect(self._show_devices)
        timer.start()
        self._show_devices()

    def _show_devices(self) -> None:
        devices = " and ".join(self._models.devices())
        self.indicator.setText(f"Models on {devices}" if devices else "Models")
        self.indicator.setToolTip(tip(self._models.status() or "No model has been needed yet."))

    def _show_dialog(self) -> None:
        from scrubjay_app.gui.features.models.dialog import ModelsDialog

        if self.dialog is None:
            self.dialog = ModelsDialog(self._bench, self._models, self._events)
        self.dialog.show()
        self.dialog.raise_()
        self.dialog.activateWindow()
