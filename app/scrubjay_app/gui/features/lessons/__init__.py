"""Teaching in the window: lessons, quizzes, class results, presenting, export and turtles."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from scrubjay_app.gui.shell.workbench import Workbench


def install(bench: "Workbench") -> None:
    from scrubjay_app.gui.features.lessons.feature import LessonsFeature

    bench.provide(LessonsFeature(bench))
