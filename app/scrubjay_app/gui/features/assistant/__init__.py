"""The Assistant pane: exact accounts, a model's words, and fixes."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from scrubjay_app.gui.shell.workbench import Workbench


def install(bench: "Workbench") -> None:
    from scrubjay_app.gui.features.assistant.feature import AssistantFeature

    bench.provide(AssistantFeature(bench))
