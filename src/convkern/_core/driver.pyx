"""The one parallel loop: threads, progress, Ctrl-C and fork safety."""

import os

from cpython.exc cimport PyErr_CheckSignals
from cython.parallel cimport prange
from posix.time cimport CLOCK_MONOTONIC, clock_gettime, timespec
from posix.unistd cimport usleep

OPENMP = CK_OPENMP
threaded = CK_OPENMP  # Whether this process can use more than one thread.
cdef double SECONDS_BETWEEN_CHECKS = 0.05


cdef class Work:
    """Steps whose results do not depend on the worker. A step may wait only for earlier ones."""

    cdef double cells(self, Py_ssize_t index) noexcept nogil:
        """Return the step's share of the progress bar."""
        return 0

    cdef void step(self, Py_ssize_t index, int worker, Pulse* pulse) noexcept nogil:
        pass


cdef struct Worker:
    Pulse pulse  # It comes first, so that `tell` can get from the pulse to its worker.
    void* team
    bint is_caller  # Only the thread that called `run` may run Python's signal handlers.
    double untold  # What is left of the present step's share of the bar.


cdef class Team:
    cdef int64_t claimed, finished, cells, stopped, out_of_memory, reported
    cdef double checked
    cdef object report, error

    cdef void serve(self, Work work, Py_ssize_t count, int number) noexcept nogil:
        cdef Worker worker = Worker(Pulse(0, False, tell), <void*>self, number == 0, 0)
        cdef int64_t index
        cdef double since
        while not ck_load(&self.stopped):
            index = ck_fetch_add(&self.claimed, 1)
            if index >= count:
                break
            worker.untold = work.cells(index)
            work.step(index, number, &worker.pulse)
            if worker.pulse.out_of_memory:
                ck_fetch_add(&self.out_of_memory, 1)
                ck_fetch_add(&self.stopped, 1)
            worker.pulse.unseen = worker.untold
            tell(&worker.pulse)
            ck_fetch_add(&self.finished, 1)
        # Another thread's last step may be long, and at OpenMP's barrier Ctrl-C would go unheard.
        since = now()
        while worker.is_caller and ck_load(&self.finished) < count and not tell(&worker.pulse):
            if now() - since > 0.002:
                usleep(200)
            else:
                sched_yield()

    cdef void check(self) noexcept:
        cdef int64_t cells = ck_load(&self.cells)
        try:
            PyErr_CheckSignals()
            if self.report is not None:
                self.report(cells - self.reported)
                self.reported = cells
        except BaseException as error:
            self.error = error
            ck_fetch_add(&self.stopped, 1)


cdef bint tell(Pulse* pulse) noexcept nogil:
    cdef Worker* worker = <Worker*>pulse
    cdef double cells = min(pulse.unseen, worker.untold)
    if cells > 0:
        worker.untold -= cells
        ck_fetch_add(&(<Team>worker.team).cells, <int64_t>cells)
    if ck_load(&(<Team>worker.team).stopped):
        return True  # `unseen` stays high, so that every later beat gives up too.
    pulse.unseen = 0
    if worker.is_caller and now() - (<Team>worker.team).checked > SECONDS_BETWEEN_CHECKS:
        with gil:
            (<Team>worker.team).check()
        (<Team>worker.team).checked = now()
    return False


cdef double now() noexcept nogil:
    cdef timespec time
    clock_gettime(CLOCK_MONOTONIC, &time)
    return time.tv_sec + 1e-9 * time.tv_nsec


def run(Work work not None, Py_ssize_t count, int threads, report=None):
    """Take steps 0 to `count` - 1, begun in that order. `report` is given newly finished cells."""
    cdef Team team = Team()
    cdef int number
    team.report = report
    team.checked = now()
    threads = max(1, min(threads, count)) if threaded else 1
    # The static schedule gives number 0 to the calling thread. Steps are claimed inside the loop.
    for number in prange(threads, num_threads=threads, schedule="static", chunksize=1, nogil=True):
        team.serve(work, count, number)
    if team.error is None:
        team.check()
    if team.error is not None:
        raise team.error
    if team.out_of_memory:
        raise MemoryError("there is not enough memory to compare two of the items")


def _before_fork():
    ck_release_threads()


def _in_child():
    global threaded
    threaded = CK_THREADS_AFTER_FORK


os.register_at_fork(before=_before_fork, after_in_child=_in_child)
