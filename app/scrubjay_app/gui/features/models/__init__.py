"""The window's models: it owns them, says where they run, and has a dialog to manage them."""

from scrubjay_app.gui.shell.workbench import Workbench


def install(bench: Workbench) -> None:
    from scrubjay_app.gui.features.models.feature import ModelsFeature

    bench.provide(ModelsFeature(bench))
