"""The neural debugger in the window: predictions, what-ifs and finding inputs."""

from scrubjay_app.gui.features.prediction.feature import PredictionFeature
from scrubjay_app.gui.shell.workbench import Workbench


def install(bench: Workbench) -> None:
    bench.provide(PredictionFeature(bench))
