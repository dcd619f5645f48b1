"""The one thread that calls the library.

Callers only wait for it, so Ctrl-C reaches them whatever the library is doing. Calls run whole and
in order, so none sees a simulation halfway through another, and MPI, HDF5, OpenMP and CUDA all meet
a single thread.
"""

from __future__ import annotations

import os
import queue
import signal
import threading
from collections.abc import Callable
from typing import Any, Generic, TypeVar

from ._errors import Error, InputError

T = TypeVar("T")

STACK_BYTES = 64 << 20  # the model compiler recurses
GRACE_SECONDS = 0.5  # in which an interrupted call mostly ends, unless it is compiling


class Job(Generic[T]):
    def __init__(self, work: Callable[[], T]) -> None:
        self.work = work
        self.is_interrupted = False
        self.failure: BaseException | None = None
        self._results: list[T] = []
        self._running = threading.Lock()  # unlike an Event, sound if a wait is interrupted
        self._running.acquire()

    @property
    def is_done(self) -> bool:
        return not hasattr(self, "work")

    def perform(self) -> None:
        try:
            self._results.append(self.work())
        except BaseException as failure:
            self.failure = failure
        del self.work  # or it would keep a simulation alive
        self._running.release()

    def wait(self, seconds: float | None = None) -> None:
        # In short waits, as a signal that goes to another thread does not wake this one.
        while not self.is_done:
            self._running.acquire(timeout=seconds or 0.1)
            if seconds:
                return

    def outcome(self) -> T:
        """Given once, so that the job holds on to nothing."""
        try:
            if isinstance(self.failure, Error):
                raise self.failure.with_traceback(None)  # the cause is not in our frames
            if self.failure is not None:
                raise self.failure
            return self._results.pop()
        finally:
            self.failure = None


class Worker:
    def __init__(self) -> None:
        self.stays_on_main_thread = False  # as an MPI that allows no threads demands
        self._reset()
        os.register_at_fork(after_in_child=self._reset)

    def _reset(self) -> None:
        self._queue: queue.SimpleQueue[Job[Any]] = queue.SimpleQueue()
        self._thread: threading.Thread | None = None
        self._starting = threading.RLock()
        self._latest: Job[Any] | None = None
        self._is_ending = False

    @property
    def is_idle(self) -> bool:
        return self._queue.empty() and (self._latest is None or self._latest.is_done)

    def is_interrupted(self) -> bool:
        """Whether the work that asks should end early."""
        return self._is_ending or (self._latest is not None and self._latest.is_interrupted)

    def call(self, work: Callable[[], T], *, patient: bool = False) -> T:
        """After Ctrl-C the work goes on in the background, unless the caller is `patient`."""
        job = Job(work)
        self._leave_if_ending()
        if self.stays_on_main_thread:
            self._perform_here(job)
            return job.outcome()
        try:
            self._submit(job)
            job.wait()
        except BaseException as interruption:
            job.is_interrupted = True
            if not self.is_idle:  # Ctrl-C may have come before the job was queued
                job.wait(None if patient else GRACE_SECONDS)
            if isinstance(job.failure, Exception):
                raise interruption from job.failure
            raise
        self._leave_if_ending()
        return job.outcome()

    def call_soon(self, work: Callable[[], None]) -> None:
        """Waits for the work only if no other comes before it. A finaliser may call this."""
        is_worker = threading.current_thread() is self._thread
        if self.stays_on_main_thread or (self.is_idle and not is_worker):
            self.call(work)
        else:
            self._submit(Job(work))

    def wind_down(self) -> None:
        """Cuts short what daemon threads have asked for, and ends those that ask for more."""
        self._is_ending = True

    def _leave_if_ending(self) -> None:
        if self._is_ending and threading.current_thread() is not threading.main_thread():
            raise SystemExit

    def _submit(self, job: Job[Any]) -> None:
        with self._starting:
            if self._thread is None:
                usual = threading.stack_size(STACK_BYTES)
                self._thread = threading.Thread(target=self._serve, name="halocline", daemon=True)
                self._thread.start()
                threading.stack_size(usual)
        self._queue.put(job)

    def _serve(self) -> None:
        while True:
            self._latest = self._queue.get()
            self._latest.perform()

    def _perform_here(self, job: Job[Any]) -> None:
        if threading.current_thread() is not threading.main_thread() or not self.is_idle:
            raise InputError(
                "MPI was started without MPI_THREAD_MULTIPLE, so only the main thread can use "
                "halocline, and not from a signal handler"
            )

        # Python's own handler would raise inside a callback, where the exception is lost.
        def note(*_: object) -> None:
            job.is_interrupted = True

        self._latest = job
        usual = signal.signal(signal.SIGINT, note)
        job.perform()
        signal.signal(signal.SIGINT, usual)
        if job.is_interrupted:
            signal.raise_signal(signal.SIGINT)


worker = Worker()
