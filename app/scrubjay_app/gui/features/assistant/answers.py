"""Explanations in the pane: the exact account at once, and then the model's words."""

import itertools
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, QTimer, Signal

from scrubjay.assistant.explaining.account import MARK, Account, Fact
from scrubjay.navigation.flow.verdicts import failing_step
from scrubjay.recording.recording import Recording
from scrubjay_app.gui.features.assistant import markup
from scrubjay_app.gui.features.assistant.pane import AssistantPane, Page
from scrubjay_app.gui.features.assistant.policy import AssistantPolicy
from scrubjay_app.gui.shell.jobs import Job
from scrubjay_app.gui.shell.workbench import Workbench
from scrubjay_app.gui.widgets.basic import Choice
from scrubjay_app.model_choice import Models
from scrubjay_models.catalog import speaks_unasked

if TYPE_CHECKING:  # Loaded at first use, so that the window opens sooner.
    from scrubjay.assistant.explaining.conversation import Conversation
    from scrubjay.assistant.explaining.explainer import Explainer

_JOB = "assistant answer"
_GLANCE = "assistant glance"
_FACTS_AT_A_GLANCE = 3
_SETTLE_MILLISECONDS = 80


@dataclass
class AssistantAnswer:
    title: str
    facts: list[Fact] = field(default_factory=list)
    model: str = ""
    words: str = ""
    problem: str = ""
    offers_model: bool = False
    choices: list[Choice] = field(default_factory=list)

    def html(self) -> str:
        offer = f'<p class="muted">{markup.link("models:", "Add a chat model")} to hear more.</p>'
        return (
            markup.facts(self.facts)
            + (markup.model_words(self.model, self.words, MARK) if self.model else "")
            + markup.paragraph(self.problem, "bad")
            + (offer if self.offers_model else "")
        )


class Answers(QObject):
    wished = Signal(object)
    """The user wants a fix that meets a `Wish`."""

    def __init__(self, bench: Workbench, pane: AssistantPane, policy: AssistantPolicy) -> None:
        super().__init__(pane)
        self.answer: AssistantAnswer | None = None
        self._bench = bench
        self._pane = pane
        self._policy = policy
        self._conversation: Conversation | None = None
        self._job: Job | None = None
        self._settle = QTimer(self, singleShot=True, interval=_SETTLE_MILLISECONDS)
        self._settle.timeout.connect(self._glance)
        bench.playhead.moved.connect(self._follow)
        bench.playhead.recording_changed.connect(self.forget)
        bench.ready_checks.append(lambda: not self._settle.isActive())
        pane.came_into_view.connect(self._follow)

    def forget(self) -> None:
        """Drop the answer and its conversation, and follow the playhead again."""
        self._bench.jobs.cancel(_JOB)
        self._bench.jobs.cancel(_GLANCE)
        if self.answer is not None or not self._pane.page.title:
            self._pane.show_page(Page(str))
        self.answer = self._conversation = None
        self._follow()

    def make_way(self) -> None:
        """Another page is about to be shown."""
        self._bench.jobs.cancel(_JOB)
        self.answer = None

    def ask(self, question: str) -> None:
        from scrubjay.assistant.explaining.questions import answer

        step = self._bench.playhead.step
        self.explain(question, lambda explainer: answer(explainer, question, step), question)

    def explain(
        self,
        title: str,
        build: Callable[["Explainer"], Account],
        question: str = "",
        *,
        asks_model: bool = False,
    ) -> None:
        recording, permission = self._bench.playhead.recording, self._policy.permission
        if recording is None:
            return
        models = self._bench.find(Models)
        speaks = permission.allows("full") and permission.horizon is None
        answer = self.answer = AssistantAnswer(title)

        def work(job: Job) -> None:
            from scrubjay.assistant.explaining.conversation import Conversation
            from scrubjay.assistant.explaining.explainer import Explainer

            account = build(Explainer(recording, permission, job.unpaused, job.send))
            job.send(account)
            model = models.language_model() if models and speaks else None
            if model is None:
                answer.offers_model = models is not None and speaks
                return
            if not (asks_model or speaks_unasked(model.name)):
                again = partial(self.explain, title, build, question, asks_model=True)
                job.send(Choice("Ask the Model", again))
                return
            if self._conversation is None or self._conversation.model is not model:
                self._conversation = Conversation(model, recording, permission)
            conversation, words = self._conversation, ""
            job.send((model.name, words))
            for piece in conversation.reply(account, question, job.unpaused):
                words += piece
                job.send((model.name, words))
            job.check()
            job.send((model.name, conversation.quotations(account).marked(words)))

        def finished() -> None:
            if self.answer is answer:
                self._job = None
                self._show()

        self._job = self._bench.jobs.start(
            work,
            key=_JOB,
            partial=self._take,
            failed=lambda message: setattr(answer, "problem", message),
            finished=finished,
        )
        self._bench.panes.show("assistant")
        self._show(keep_place=False)

    def _take(self, news: Fact | Account | Choice | tuple[str, str]) -> None:
        if self.answer is None:
            return
        bar = self._pane.view.verticalScrollBar()
        at_end = bar.value() >= bar.maximum() - 2
        if isinstance(news, Fact):
            self.answer.facts.append(news)
        elif isinstance(news, Account):
            self.answer.title, self.answer.facts = news.title, list(news.facts)
            self.answer.choices = self._choices_for(news)
        elif isinstance(news, Choice):
            self.answer.choices.append(news)
        else:
            self.answer.model, self.answer.words = news
        self._show()
        if at_end and isinstance(news, tuple):
            self._pane.scroll_to_end()

    def _choices_for(self, account: Account) -> list[Choice]:
        runs, wish = self._bench.runs, account.wish

        def record_too(package: str) -> None:
            if runs.settings is not None:
                wider = replace(runs.settings, include=(*runs.settings.include, package))
                runs.choose(wider, runs.trusted)
                runs.record(keep_place=True, compare=False, done=self._go_to_the_failure)

        packages = dict.fromkeys(fact.library for fact in account.facts if fact.library)
        can_run = runs.settings is not None and self._policy.permission.horizon is None
        choices = [Choice(f"Record {name} Too", partial(record_too, name)) for name in packages]
        choices += [Choice("Find a Fix", lambda: self.wished.emit(wish))] if wish else []
        return choices if can_run else []

    def _go_to_the_failure(self, recording: Recording) -> None:
        if (step := failing_step(recording)) is not None:
            self._bench.playhead.jump(step)

    def _stop(self) -> None:
        self._bench.jobs.cancel(_JOB)
        if self.answer is not None:  # Its values have not been checked, so it may not stay.
            self.answer.model = ""

    def _show(self, keep_place: bool = True) -> None:
        if self.answer is None:
            return
        choices = [Choice("Stop", self._stop)] if self._job else [*self.answer.choices]
        if self.answer.model and self._pane.view.verticalScrollBar().maximum():
            words = "Model's Answer" if self.answer.words or not self._job else "Model Is Reading…"
            choices.insert(0, Choice(words, self._pane.scroll_to_end))
        self._pane.show_page(Page(self.answer.html, self.answer.title, choices), keep_place)

    def _follow(self) -> None:
        answer = self.answer
        if answer and not (self._job or answer.model):
            cited = any(fact.step == self._bench.playhead.step for fact in answer.facts)
            if not cited:
                self.answer = None
                self._pane.show_page(Page(str))
        wanted = self._pane.isVisible() and not self._pane.page.title
        if wanted and not self._bench.playhead.scrubbing_fast:
            self._settle.start()

    def _glance(self) -> None:
        """Between questions the pane says, briefly, what the current step does."""
        playhead, permission = self._bench.playhead, self._policy.permission
        recording, step = playhead.recording, playhead.step

        def show(html: Callable[[], str]) -> None:
            if not self._pane.page.title:
                self._pane.show_page(Page(html))

        def work(job: Job) -> list[Fact]:
            from scrubjay.assistant.explaining.explainer import Explainer

            assert recording is not None
            explainer = Explainer(recording, permission, job.unpaused)
            facts = explainer.step_facts(step, brief=True)
            first = itertools.islice(facts, _FACTS_AT_A_GLANCE)
            return list(explainer.account("", step, first).facts)

        def say(message: str) -> None:
            show(lambda: markup.paragraph(message, "muted"))

        if playhead.state is None:
            say("Record a program, and each step is explained here with its real values.")
        else:
            self._bench.jobs.start(
                work, lambda facts: show(lambda: markup.facts(facts)), key=_GLANCE, failed=say
            )
