"""The Assistant pane: exact accounts, a model's words, and fixes."""

from scrubjay_app.gui.shell.workbench import Workbench


def install(bench: Workbench) -> None:
    from scrubjay_app.gui.features.assistant.feature import AssistantFeature
    from scrubjay_app.gui.features.assistant.plain_words import PlainWords

    feature = AssistantFeature(bench)
    bench.provide(feature)
    PlainWords(bench, feature.policy)
