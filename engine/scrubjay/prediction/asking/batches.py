"""Many walks at once, so that the model gets their questions in batches.

One walk has only one question at a time, since its next depends on the answer, and the model takes
hardly longer over sixteen short questions than over one. So each walk gets a thread, which here is
only a way to keep its place: one runs at a time, in a fixed order, until it needs an answer that is
not remembered. When all are waiting, the model is asked for all of them together.
"""

import threading
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Generic, TypeVar

from scrubjay.errors import Cancelled
from scrubjay.prediction.asking.memory import RememberingModel
from scrubjay.prediction.operations import Operation

T = TypeVar("T")
Job = Callable[[RememberingModel], T]

WIDTH = 32


def side_by_side(model: RememberingModel, jobs: Iterable[Job[T]], width: int = WIDTH) -> list[T]:
    """Each job's result, in order. A job must ask only the model that it is given.

    An iterator that has run dry is asked again after each batch, so a job may give rise to others.
    """
    queue, results = enumerate(jobs), dict[int, T]()
    workers: list[_Worker[T]] = []
    try:
        while True:
            for number in range(width):
                if number == len(workers):
                    workers.append(_Worker(model, queue, results))
                if not workers[number].wanted:
                    workers[number].take_turn()
                    if not workers[number].wanted:
                        break
            if not (waiting := [worker for worker in workers if worker.wanted]):
                break
            model.learn({key: each for worker in waiting for key, each in worker.wanted.items()})
            for worker in waiting:
                worker.take_turn()
    finally:
        for worker in workers:
            worker.stop()
    return [results[number] for number in range(len(results))]


class _Worker(Generic[T]):
    """Does one job after another, and gives up its turn whenever it has a new question."""

    def __init__(
        self, model: RememberingModel, queue: Iterator[tuple[int, Job[T]]], results: dict[int, T]
    ) -> None:
        self.wanted: Mapping[str, Operation] = {}
        self._model, self._queue, self._results = model.through(self._wait_for), queue, results
        self._failure: BaseException | None = None
        self._is_stopped = False
        self._its_turn, self._our_turn = threading.Semaphore(0), threading.Semaphore(0)
        self._thread = threading.Thread(target=self._work, name="walk", daemon=True)
        self._thread.start()

    def take_turn(self) -> None:
        self.wanted = {}
        self._its_turn.release()
        self._our_turn.acquire()
        if self._failure:
            raise self._failure

    def stop(self) -> None:
        self._is_stopped = True
        self._its_turn.release()
        self._thread.join()

    def _work(self) -> None:
        self._its_turn.acquire()
        try:
            while not self._is_stopped:
                if numbered := next(self._queue, None):
                    self._results[numbered[0]] = numbered[1](self._model)
                else:
                    self._wait_for({})
        except BaseException as failure:
            self._failure = failure
        self._our_turn.release()

    def _wait_for(self, operations: Mapping[str, Operation]) -> None:
        if not self._is_stopped:
            self.wanted = operations
            self._our_turn.release()
            self._its_turn.acquire()
        if self._is_stopped:
            raise Cancelled
