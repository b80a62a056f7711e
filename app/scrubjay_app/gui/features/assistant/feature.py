"""The assistant's actions and menus, and what they ask of the pane."""

from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QInputDialog, QMenu

from scrubjay.assistant.permission import HelpLevel
from scrubjay.errors import ScrubjayError
from scrubjay.navigation.flow.lines import line_runs, never_ran
from scrubjay.navigation.scanning import latest
from scrubjay.navigation.variables.places import find_place
from scrubjay_app.gui.features.assistant.answers import Answers
from scrubjay_app.gui.features.assistant.pane import AssistantPane, Page
from scrubjay_app.gui.features.assistant.policy import AssistantPolicy
from scrubjay_app.gui.shell.contributions import Action, LineTarget, Pane, ValueTarget
from scrubjay_app.gui.shell.workbench import Workbench
from scrubjay_app.gui.widgets.basic import Choice
from scrubjay_app.model_choice import Models

if TYPE_CHECKING:
    from scrubjay.assistant.expectations.wanted import Wanted
    from scrubjay.assistant.explaining.account import Account
    from scrubjay.assistant.explaining.explainer import Explainer
    from scrubjay.assistant.fixing.fixer import Proposal
    from scrubjay.assistant.fixing.goals.goal import Goal
    from scrubjay.prediction.comparison import Comparison
    from scrubjay_app.gui.features.assistant.fixes import Fixes

_OUTPUT_OFFERED = 2000
_MORE = (
    "explain-loop",
    "explain-call",
    "explain-ending",
    "fix-with-goal",
    "fix-result",
    "undo-fix",
)


class AssistantFeature(QObject):
    def __init__(self, bench: Workbench) -> None:
        super().__init__(bench)
        self._bench = bench
        self._playhead = bench.playhead
        self.policy = AssistantPolicy(bench.playhead)
        self.pane = pane = AssistantPane()
        self.answers = Answers(bench, pane, self.policy)
        bench.provide(self.policy)
        bench.panes.add(Pane("assistant", "Assistant", pane, place="lower-right", shown=True))
        bench.value_menus.append(self._value_choices)
        bench.line_menus.append(self._line_choices)
        self._add_actions()
        self._menu = QMenu(pane)
        self._menu.addActions([bench.actions[name] for name in _MORE])
        pane.explain_pressed.connect(self.explain)
        pane.fix_pressed.connect(self.fix)
        pane.more_pressed.connect(lambda: self._menu.popup(pane.mapToGlobal(pane.more.pos())))
        pane.asked.connect(self.answers.ask)
        self.answers.wished.connect(lambda w: self._fix_to(w.step, w.expression, w.literal))
        pane.link_clicked.connect(self._follow_link)
        pane.dismissed.connect(self._close_page)
        self.policy.changed.connect(self._start_afresh)
        for signal in (self.policy.changed, bench.playhead.recording_changed, bench.runs.changed):
            signal.connect(self._enable)
        self._enable()

    @cached_property
    def fixes(self) -> "Fixes":
        """Loaded at first use, so that the window opens sooner."""
        from scrubjay_app.gui.features.assistant.fixes import Fixes

        fixes = Fixes(self._bench, self.pane, self.policy)
        fixes.took_the_pane.connect(self.answers.make_way)
        return fixes

    def _add_actions(self) -> None:
        def has_steps() -> bool:
            return self._may("explain") and self._playhead.state is not None

        def in_function() -> bool:
            frame = self._playhead.frame
            return self._may_fix() and frame is not None and frame.code.kind == "function"

        def can_undo() -> bool:
            return "fixes" in vars(self) and bool(self.fixes.applied) and self._may("full")

        explaining = [
            Action("explain", "&Explain This Step", self.explain, keys=("Ctrl+E",), icon="sparkle"),
            Action("explain-loop", "Explain This &Loop", self._explain_loop),
            Action("explain-call", "Explain This &Call", self._explain_call),
            Action("explain-ending", "Explain How the &Run Ended", self._explain_ending),
            Action("ask", "&Ask a Question", self._focus_question, keys=("Ctrl+Shift+A",)),
        ]
        fixing = [
            Action("fix", "&Fix", self.fix, keys=("Ctrl+Shift+F",), icon="wrench"),
            Action("fix-with-goal", "Fix, with a &Goal…", self.fix_with_goal),
            Action(
                "fix-result", "This Call &Should Return…", self._fix_result, enabled=in_function
            ),
            Action("undo-fix", "&Undo the Last Fix", lambda: self.fixes.undo(), enabled=can_undo),
        ]
        for group, actions, usual in (
            ("explain", explaining, has_steps),
            ("fix", fixing, self._may_fix),
        ):
            for action in actions:
                enabled = action.enabled or usual
                self._bench.actions.add(
                    replace(action, menu="Assistant", group=group, enabled=enabled)
                )

    def _may(self, level: HelpLevel) -> bool:
        return self.policy.permission.allows(level)

    def _may_fix(self) -> bool:
        is_open = self._bench.runs.settings is not None and self._playhead.horizon is None
        return is_open and self._may("hints")

    def _enable(self) -> None:
        explains = self._may("explain") and self._playhead.recording is not None
        for widget in (self.pane.explain, self.pane.question, self.pane.more):
            widget.setEnabled(explains)
        self.pane.fix.setEnabled(self._may_fix())
        self.pane.fix.setText("Hint" if self.policy.level == "hints" else "Fix")
        self._bench.actions.refresh()

    def _start_afresh(self) -> None:
        if "fixes" in vars(self):
            self.fixes.dismiss()
        self.pane.show_page(Page(str))
        self.answers.forget()

    def _close_page(self) -> None:
        if self.answers.answer is None:
            self._start_afresh()
        else:
            self.answers.forget()
            if "fixes" in vars(self):
                self.fixes.show_report()

    def _follow_link(self, address: str) -> None:
        kind, _, target = address.partition(":")
        if kind == "step":
            self._playhead.jump(int(target))
        elif kind == "models":
            self._bench.actions["models"].trigger()
        else:
            self.fixes.follow_link(kind, target)

    def _focus_question(self) -> None:
        self._bench.panes.show("assistant")
        self.pane.question.setFocus()

    def explain(self) -> None:
        if self._playhead.state is None:
            self._explain_ending()
            return
        step, comparison = self._chosen_step(), self._mismatch()
        self.answers.explain("This step", lambda explainer: explainer.step(step, comparison))

    def _chosen_step(self) -> int:
        frame, state = self._playhead.frame, self._playhead.state
        chose_caller = frame and state and frame.number != state.frame.number
        return frame.step if frame and chose_caller else self._playhead.step

    def _mismatch(self) -> "Comparison | None":
        from scrubjay_app.gui.features.prediction.predictions import Predictions

        predictions = self._bench.find(Predictions)
        comparison = predictions.comparison(self._chosen_step()) if predictions else None
        return comparison if comparison and comparison.verdict == "mismatch" else None

    def _explain_loop(self) -> None:
        step = self._chosen_step()
        self.answers.explain("This loop", lambda explainer: explainer.loop(step))

    def _explain_call(self) -> None:
        step = self._chosen_step()
        self.answers.explain("This call", lambda explainer: explainer.call(step))

    def _explain_ending(self) -> None:
        self.answers.explain("How the run ended", lambda explainer: explainer.ending())

    def _line_choices(self, target: LineTarget) -> list[Choice]:
        here, recording = self._playhead.step, self._playhead.recording
        if recording is None or self._playhead.state is None or not self._may("explain"):
            return []

        def why_not(explainer: "Explainer") -> "Account":
            return explainer.why_not(target.file, target.line, here)

        def build(explainer: "Explainer") -> "Account":
            runs = line_runs(recording, target.file, target.line, monitor=explainer.monitor)
            runs = runs[runs < explainer.stop]
            if len(runs):
                return explainer.step(max(int(runs[0]), latest(runs.tolist(), here)))
            return why_not(explainer)

        # In a lesson the menu itself must not tell whether a line runs later.
        is_dimmed = self._playhead.horizon is None and target.line in never_ran(
            recording, target.file
        )
        text, account = (
            ("Why Didn't This Line Run?", why_not) if is_dimmed else ("Explain This Line", build)
        )
        return [Choice(text, lambda: self.answers.explain("This line", account))]

    def _value_choices(self, target: ValueTarget) -> list[Choice]:
        def build(explainer: "Explainer") -> "Account":
            state = explainer.recording.state(target.step)
            frame = next((f for f in state.stack if f.number == target.frame), None)
            return explainer.value(target.step, find_place(state, target.expression, frame))

        why = Choice("Explain This Value", lambda: self.answers.explain("This value", build))
        should = Choice(
            "This Value Should Be…", lambda: self._fix_value(target.expression, target.text)
        )
        return [why] * self._may("explain") + [should] * self._may_fix()

    def _goal(self) -> "Goal | None":
        """The open program, with the input and seeds of its run."""
        from scrubjay.assistant.fixing.goals.pointing import goal_for, goal_of

        settings, recording = self._bench.runs.settings, self._playhead.recording
        if "fixes" in vars(self):
            self.fixes.dismiss()
            recording = self._playhead.recording
        ran = recording.settings if recording else None
        same = ran and settings and (ran.module, ran.script) == (settings.module, settings.script)
        try:
            if recording and same:
                return goal_of(recording)
            if settings and settings.script:
                return goal_for(settings, settings.script)
            raise ScrubjayError("Record the program first, so that there is a run to fix.")
        except ScrubjayError as error:
            self._bench.notify(str(error), "bad")
            return None

    def fix(self) -> None:
        """A run that failed is goal enough. After one that did not, ask what is wrong."""
        from scrubjay.assistant.fixing.fixer import FixOptions

        goal, recording = self._goal(), self._playhead.recording
        if goal is None:
            return
        fine = recording is not None and recording.ending.exit_code == 0
        if fine and not any(
            ">>> " in text for text in (recording.sources.values() if recording else ())
        ):
            self.fix_with_goal()
        else:
            self.fixes.start(goal, FixOptions())

    def confirm(self, proposal: "Proposal", wanted: "Wanted | None") -> None:
        """Run an edit that was only imagined. If it does not hold, look for one that does."""
        from scrubjay.assistant.fixing.fixer import FixOptions
        from scrubjay.assistant.fixing.goals.pointing import wanted_value

        recording = self._playhead.recording
        if recording is None or (goal := self._goal()) is None:
            return
        if wanted:
            value = wanted_value(recording, wanted.step, wanted.expression, wanted.literal)
            goal = replace(goal, value=value)
        self.fixes.start(goal, FixOptions(proposal=proposal))

    def fix_with_goal(self) -> None:
        from scrubjay_app.gui.features.assistant.goal_dialog import GoalDialog

        goal, models, recording = self._goal(), self._bench.find(Models), self._playhead.recording
        if goal is None:
            return
        output = recording.output[:_OUTPUT_OFFERED] if recording else ()
        printed = "".join(part.text for part in output if part.stream == "stdout")
        has_model = self._may("full") and models is not None and models.language_model() is not None
        dialog = GoalDialog(self._bench.window, goal, printed, has_model)
        if dialog.exec():
            self.fixes.start(dialog.goal(), dialog.plan())
        dialog.deleteLater()

    def _fix_result(self) -> None:
        self._fix_value("", "")

    def _fix_value(self, expression: str, now: str) -> None:
        step = self._chosen_step()
        question = "What should it be? Write a Python value, such as 12, 'text' or [1, 2]."
        literal, agreed = QInputDialog.getText(self._bench.window, "Fix", question, text=now)
        if agreed:
            self._fix_to(step, expression, literal)

    def _fix_to(self, step: int, expression: str, literal: str) -> None:
        from scrubjay.assistant.fixing.fixer import FixOptions
        from scrubjay.assistant.fixing.goals.pointing import wanted_value

        shown, goal = self._playhead.recording, self._goal()
        if goal is None or shown is None:
            return
        try:
            value = wanted_value(shown, step, expression, literal.strip())
        except ScrubjayError as error:
            self._bench.notify(str(error), "bad")
            return
        self.fixes.start(replace(goal, value=value), FixOptions())
