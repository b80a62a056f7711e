"""Lesson ▸ Assess Submissions: a class's programs beside the teacher's solution."""

from scrubjay_app.gui.shell.contributions import Action
from scrubjay_app.gui.shell.workbench import Workbench


def install(bench: Workbench) -> None:
    def assess() -> None:
        from scrubjay_app.gui.features.assessing.class_window import ClassWindow
        from scrubjay_app.gui.features.assessing.start_dialog import StartDialog

        waiting = (w for w in bench.window.findChildren(ClassWindow) if w.is_set_aside)
        if window := next(waiting, None):
            window.show()
        else:
            StartDialog(bench).open()

    tip = "Find each student's mistake, in a folder of submissions"
    bench.actions.add(
        Action("assess", "Assess Submissions…", assess, menu="Lesson", group="assess", tip=tip)
    )
