"""The Assistant pane: exact accounts, a model's words, and fixes."""

from scrubjay_app.gui.shell.workbench import Workbench


def install(bench: Workbench) -> None:
    from scrubjay_app.gui.features.assistant.feature import AssistantFeature

    bench.provide(AssistantFeature(bench))
