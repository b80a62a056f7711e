"""Teaching in the window: lessons, quizzes, class results, presenting, export and turtles."""

from scrubjay_app.gui.shell.workbench import Workbench


def install(bench: Workbench) -> None:
    from scrubjay_app.gui.features.lessons.feature import LessonsFeature

    bench.provide(LessonsFeature(bench))
