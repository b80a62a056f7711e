"""Predicting the steps around the user's position, nearest first, off the window's thread."""

import math
import threading
import time
from collections import OrderedDict
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cached_property

import numpy as np

from scrubjay import paths
from scrubjay.errors import Cancelled
from scrubjay.monitor import Monitor
from scrubjay.prediction.comparison import Comparison, judge, predict_each
from scrubjay.prediction.predictions import Prediction, Predictor
from scrubjay.prediction.store import CONFIDENT_MISMATCH, PredictionStore, mark_of
from scrubjay.recording.recording import Recording
from scrubjay_app.gui.shell.jobs import Job

_KEPT = 4_000
_PATIENCE_SECONDS = 1.0
"""A step that takes longer is put off until last, and until the user is near it."""
_NEAR = 50
_AT_ONCE = 48
_REPORT_SECONDS = 0.25


class Filler:
    """For one recording and one predictor. The window reads it while one job at a time works."""

    def __init__(self, recording: Recording, make: Callable[[], Predictor]) -> None:
        self.recording = recording
        self.marks = np.zeros(len(recording), np.uint8)
        self.focus = 0
        self.reach = 0
        """How many steps on each side of the focus are wanted."""
        self._ahead: dict[int, Prediction] = {}
        self._batched: set[int] = set()
        self._make = make
        self._comparisons: OrderedDict[int, Comparison] = OrderedDict()
        self._put_off: set[int] = set()
        self._unsaved: list[Comparison] = []
        self._working = threading.Lock()

    def comparison(self, step: int) -> Comparison | None:
        return self._comparisons.get(step)

    @cached_property
    def _predictor(self) -> Predictor:
        return self._make()

    @cached_property
    def _store(self) -> PredictionStore:
        folder = paths.cache_folder() / "predictions"
        store = PredictionStore(folder, self.recording.identity, self._predictor.identity)
        for step, mark in store.marks().items():
            if 0 <= step < len(self.marks):
                self.marks[step] = mark
        return store

    def wanted(self) -> int | None:
        focus = self.focus
        if focus not in self._comparisons:
            return focus
        start = max(focus - self.reach, 0)
        missing = np.flatnonzero(self.marks[start : focus + self.reach + 1] == 0) + start
        if self._put_off:
            quick = np.setdiff1d(missing, list(self._put_off))
            missing = quick if len(quick) else missing[np.abs(missing - focus) <= _NEAR]
        return int(missing[np.abs(missing - focus).argmin()]) if len(missing) else None

    def fill(self, job: Job) -> None:
        for _ in self._work(job, iter(self.wanted, None), gives_way=True):
            pass

    def next_confident_mismatch(self, job: Job, steps: range) -> int | None:
        def unsettled() -> Iterator[int]:
            for count, step in enumerate(steps):
                job.progress(count / len(steps), f"step {step:,}")
                if self.marks[step] in (0, CONFIDENT_MISMATCH):
                    yield step

        for step in self._work(job, unsettled(), gives_way=False):
            if self.marks[step] == CONFIDENT_MISMATCH:
                return step
        return None

    def _work(self, job: Job, steps: Iterator[int], gives_way: bool) -> Iterator[int]:
        reported = 0.0
        try:
            for step in steps:
                job.check()
                with self._working:
                    self._settle(job, step, gives_way)
                if step == self.focus or time.monotonic() > reported + _REPORT_SECONDS:
                    reported = time.monotonic()
                    self._save()
                    job.send(None)
                yield step
        finally:
            self._save()
            job.send(None)

    def _save(self) -> None:
        unsaved, self._unsaved = self._unsaved, []
        if unsaved:
            self._store.put(unsaved)

    def _work_ahead(self, step: int, stop: Callable[[], bool]) -> None:
        """Predict the steps beyond this one along with it, since a batch is quicker."""
        if self.reach < _AT_ONCE or step in self._batched:
            return
        direction = 1 if step > self.focus else -1
        beyond = range(step, step + direction * _AT_ONCE, direction)
        steps = [each for each in beyond if 0 <= each < len(self.marks) and not self.marks[each]]
        self._batched.update(steps)
        with suppress(Cancelled):  # One of them is slow, so they go one by one.
            predictions = predict_each(
                self.recording, self._predictor, steps, monitor=Monitor(cancelled=stop)
            )
            self._ahead.update(zip(steps, predictions, strict=True))

    def _settle(self, job: Job, step: int, gives_way: bool) -> None:
        store = self._store
        waits = gives_way and step in self._put_off
        deadline = math.inf if waits else time.monotonic() + _PATIENCE_SECONDS
        monitor = job.monitor()

        def stop() -> bool:
            late = time.monotonic() > deadline
            needed_elsewhere = gives_way and self.focus not in self._comparisons
            return monitor.is_cancelled() or (step != self.focus and (late or needed_elsewhere))

        kept = store.get(step) if self.marks[step] else None
        try:
            if not kept and step != self.focus and step not in self._ahead:
                self._work_ahead(step, stop)
                deadline += _PATIENCE_SECONDS
            prediction = kept or self._ahead.pop(step, None)
            prediction = prediction or self._predictor.predict(self.recording, step, cancelled=stop)
            comparison = judge(
                self.recording, step, "step-over", prediction, None, Monitor(None, stop)
            )
        except Cancelled:
            job.check()
            if time.monotonic() > deadline:
                self._put_off.add(step)
            return
        self.marks[step] = mark_of(comparison)
        self._comparisons[step] = comparison
        self._unsaved += [] if kept else [comparison]
        if len(self._comparisons) > _KEPT:
            self._comparisons.popitem(last=False)
