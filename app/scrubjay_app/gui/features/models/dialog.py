"""The Models dialog: list, download, add, convert, quantize, check, choose and remove."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QDialog, QFileDialog, QInputDialog, QScrollArea, QWidget

from scrubjay.errors import ModelError
from scrubjay.monitor import Monitor
from scrubjay_app.gui.features.models.card import ModelCard
from scrubjay_app.gui.features.models.events import ModelEvents
from scrubjay_app.gui.features.models.tasks import Tasks
from scrubjay_app.gui.shell.workbench import Workbench
from scrubjay_app.gui.widgets.basic import (
    Choice,
    ask,
    button,
    column,
    label,
    pop_up,
    row,
    size_dialog,
)
from scrubjay_app.gui.widgets.theme import theme
from scrubjay_app.model_choice import Models
from scrubjay_models import installing, llama_setup
from scrubjay_models.catalog import CATALOG, RECOMMENDED
from scrubjay_models.listing import Listed, list_models
from scrubjay_models.progress import size_text
from scrubjay_models.runtime.support import llama_installed
from scrubjay_models.store import BUNDLED, NO_MODEL, StoredModel, name_from

_INTRODUCTION = (
    "Models run on this computer, and your code never leaves it. Predictions need no download. "
    "A chat model lets the assistant explain in its own words and try larger fixes."
)
_WITHOUT_LLAMA = "Chat models need llama.cpp. Download says what that takes, and then gets both."
_SMALLER = "Q4_K_M"


class ModelsDialog(QDialog):
    def __init__(self, bench: Workbench, models: Models, events: ModelEvents) -> None:
        super().__init__(bench.window)
        self.setWindowTitle("Models")
        self._bench, self._models, self._store, self._events = bench, models, models.store, events
        self.cards: dict[str, ModelCard] = {}
        self.message = label(role="muted", wrap=True)
        self.llama_note = label(_WITHOUT_LLAMA, wrap=True)
        self._list = QScrollArea(widgetResizable=True)
        self._list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self._add = button("Add Another", self._show_ways_to_add, icon="plus")
        self._lay_out()

        self.tasks = Tasks(bench.jobs, self)
        self.tasks.changed.connect(self._refresh)
        self.tasks.advanced.connect(self._show_progress)
        self.tasks.succeeded.connect(self._succeeded)
        self.tasks.failed.connect(self._failed)

    def _lay_out(self) -> None:
        px = theme().px
        close = button("Close", self.close)
        for each in (self._add, close):
            each.setAutoDefault(False)
        layout = column(
            label("Models", "title"),
            label(_INTRODUCTION, "muted", wrap=True),
            margins=(px(20), px(18), px(20), px(16)),
            spacing=px(10),
        )
        layout.addWidget(self.llama_note)
        layout.addWidget(self._list, 1)
        footer = row(self._add, spacing=px(12))
        footer.addWidget(self.message, 1)
        footer.addWidget(close)
        layout.addLayout(footer)
        self.setLayout(layout)
        self.setMinimumSize(px(460), px(340))
        size_dialog(self, 680, 570)

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self._refresh()

    # Showing

    def _refresh(self) -> None:
        self.llama_note.setVisible(not llama_installed())
        listed = {model.name: model for model in list_models(self._store)}
        newcomers = [n for n in (*self.tasks.running, *self.tasks.problems) if n not in listed]
        self.cards = {name: self._card(name, listed.get(name)) for name in (*newcomers, *listed)}
        page = QWidget()
        page.setLayout(column(*self.cards.values(), None, spacing=theme().px(6)))
        position = 0 if newcomers else self._list.verticalScrollBar().value()
        if old := self._list.takeWidget():
            old.deleteLater()  # Not at once: one of its buttons may have brought us here.
        self._list.setWidget(page)
        self._list.verticalScrollBar().setValue(position)
        for name in self.tasks.running:
            self._show_progress(name)

    def _show_progress(self, name: str) -> None:
        self.cards[name].show_progress(*self.tasks.running[name].progress)

    def _card(self, name: str, model: Listed | None) -> ModelCard:
        problem = self.tasks.problems.get(name, "")
        if name in self.tasks.running:
            cancel = Choice("Cancel", partial(self.tasks.cancel, name))
            return ModelCard(name, model.summary if model else "", "", main=cancel)
        if model is None:
            dismiss = Choice("Dismiss", partial(self.tasks.dismiss, name))
            return ModelCard(name, "", "", problem=problem, main=dismiss)
        damaged = model.state == "damaged"
        return ModelCard(
            name,
            "" if damaged else model.summary,
            self._facts(model),
            badge="✓ In use" if model.default or model.state == "built-in" else "",
            problem=problem or (model.summary if damaged else ""),
            main=self._main_choice(model),
            recommended=name == RECOMMENDED.name and model.path is None,
            more=self._other_choices(model),
        )

    def _facts(self, model: Listed) -> str:
        if model.header:
            place = {"built-in": "Built in", "shared": "Shared"}.get(model.state, "Installed")
            facts = [place, size_text(model.size), model.header.quantization]
            running = self._models.running_on(model.path)
            return " · ".join([*facts, running] if running else facts)
        if model.state == "damaged" or model.name not in CATALOG:
            return ""
        begun = "Partly downloaded · " if model.state == "unfinished" else ""
        licence = CATALOG[model.name].licence
        return f"{begun}{size_text(model.size)} from huggingface.co · {licence}"

    def _main_choice(self, model: Listed) -> Choice | None:
        if model.header is None and model.name in CATALOG:
            verb = "Resume" if model.state == "unfinished" else "Download"
            return Choice(verb, partial(self.download, model.name))
        if model.header and model.header.purpose == "chat" and not model.default:
            if not llama_installed():
                return Choice("Set Up…", partial(self._set_up, model.name))
            return Choice("Use", partial(self._choose, model.name))
        return None

    def _other_choices(self, model: Listed) -> list[Choice]:
        if model.name == BUNDLED:
            return []
        choices = []
        if model.default:
            choices.append(Choice("Use No Chat Model", partial(self._choose, NO_MODEL)))
        if model.header:
            choices.append(Choice("Check for Damage", partial(self._verify, model.name)))
            if model.header.quantization in installing.WIDE_ENOUGH_TO_QUANTIZE:
                text = f"Make a Smaller Copy ({_SMALLER})"
                choices.append(Choice(text, partial(self._quantize, model.name)))
        if model.state in ("installed", "damaged", "unfinished"):
            choices.append(Choice("Remove…", partial(self._remove, model)))
        return choices

    def _succeeded(self, message: str) -> None:
        self.message.setText(message)
        if not self.isVisible():
            self._bench.notify(message, "good", key="models")
        self._default_may_have_changed()

    def _failed(self, message: str) -> None:
        self.message.clear()
        if not self.isVisible():
            self._bench.notify(message, "bad", key="models")

    def _default_may_have_changed(self) -> None:
        self._models.unload_all_but_default()
        self._events.changed.emit()

    # Installing

    def _show_ways_to_add(self) -> None:
        choices = [
            Choice("A GGUF File…", self._ask_for_file),
            Choice("A Folder of Safetensors…", self._ask_for_folder),
            Choice("From Hugging Face…", self._ask_for_source),
        ]
        pop_up(self, self._add.mapToGlobal(QPoint(0, self._add.height())), choices)

    def _ask_for_file(self) -> None:
        kinds = "GGUF models (*.gguf);;All files (*)"
        if file := QFileDialog.getOpenFileName(self, "Add a Model", "", kinds)[0]:
            self.add(Path(file))

    def _ask_for_folder(self) -> None:
        if folder := QFileDialog.getExistingDirectory(self, "Convert a Model"):
            self.convert(Path(folder))

    def _ask_for_source(self) -> None:
        question = "The address of a .gguf file, or OWNER/REPOSITORY to convert its safetensors:"
        source, accepted = QInputDialog.getText(self, "Download a Model", question)
        if accepted and source.strip():
            self.download(source.strip())

    def download(self, source: str) -> None:
        def work(name: str, monitor: Monitor) -> StoredModel:
            installing.split_source(source)  # A mistyped name is not worth ten minutes.
            if not llama_installed():
                llama_setup.install_llama(monitor)
            return installing.download_model(self._store, source, name, monitor=monitor)

        if llama_installed() or self._agrees_to_llama(source):
            self._install(installing.name_for_download(source), work)

    def _set_up(self, name: str) -> None:
        def work(monitor: Monitor) -> str:
            llama_setup.install_llama(monitor)
            return "llama.cpp is installed."

        if self._agrees_to_llama(name):
            self.tasks.start(name, work)

    def _agrees_to_llama(self, source: str) -> bool:
        name = installing.name_for_download(source)
        if self.tasks.running:  # Two of pip must not write to one environment.
            self.message.setText("Wait until the work above has ended.")
            return False
        needs = llama_setup.needs_of(self._store, source)
        if missing := [str(need) for need in needs if not need.met]:
            self.tasks.problems[name] = "\n".join([*missing, "Nothing was downloaded."])
            self._refresh()
            self._list.ensureWidgetVisible(self.cards[name])
            return False
        detail = "\n\n".join(["This is what it takes.", *(need.text for need in needs)])
        return bool(ask(self, f"Set up {name}?", detail, "Install"))

    def add(self, file: Path) -> None:
        self._install(name_from(file.name), partial(installing.add_model, self._store, file))

    def convert(self, folder: Path) -> None:
        work = partial(installing.convert_model, self._store, folder)
        self._install(name_from(folder.name), work)

    def _quantize(self, name: str) -> None:
        work = partial(installing.quantize_model, self._store, name, quantization=_SMALLER)
        self._install(name_from(f"{name}-{_SMALLER}"), work)

    def _install(self, name: str, work: Callable[..., StoredModel]) -> None:
        self.message.clear()
        self.tasks.start(
            name, lambda monitor: f"{work(name=name, monitor=monitor).name} is installed."
        )

    # Keeping

    def _verify(self, name: str) -> None:
        def work(monitor: Monitor) -> str:
            compared = self._store.verify(name, monitor)
            return f"{name} is intact." if compared else f"{name} is complete, but has no checksum."

        self.tasks.start(name, work)

    def _choose(self, name: str) -> None:
        self._change(name, partial(self._store.choose, name))

    def _remove(self, model: Listed) -> None:
        detail = f"This deletes {model.path or 'the part that was downloaded'}."
        if ask(self, f"Remove {model.name}?", detail, "Remove"):
            if model.path:
                self._models.unload(model.path)  # Windows will not delete an open file.
            self._change(model.name, partial(self._store.remove, model.name))

    def _change(self, name: str, change: Callable[[], None]) -> None:
        self.message.clear()
        self.tasks.problems.pop(name, None)
        try:
            change()
        except ModelError as error:
            self.tasks.problems[name] = str(error)
        self._default_may_have_changed()
        self._refresh()
