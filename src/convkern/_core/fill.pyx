"""Cutting a matrix into tasks for an engine, and storing their values."""

import numpy as np

from cython cimport floating
from libc.math cimport isnan

from convkern._core.driver cimport Work
from convkern._core.engine cimport Engine
from convkern._core.task cimport Pulse, Span, Task


# A task's x's are few enough that one vector a letter stays in the second-level cache, and
# many enough to pay for what is done once for its y's.
cdef enum:
    TASK_ROWS = 6144
    TASK_ITEMS = 512


cdef class Fill(Work):
    """Compute x[i] against y[j] into out[x.places[i] + y.places[j]], plus x.terms[i] + y.terms[j].

    `x` and `y` are `sides.Side`s. `shape` is "rectangle", "triangle" (i <= j) or "diagonal".
    With `redo`, only entries that hold NaN are computed.
    """

    cdef Engine engine
    cdef const Py_ssize_t[:, ::1] x_spans, y_spans
    cdef const Py_ssize_t[::1] x_places, y_places, x_before, chunks
    cdef const double[::1] x_terms, y_terms
    cdef double[::1] doubles
    cdef float[::1] floats
    cdef double[:, ::1] scratch, values, undone
    cdef bint single, triangle, diagonal, redo
    cdef Py_ssize_t group
    cdef readonly Py_ssize_t count
    cdef readonly int threads

    def __init__(self, Engine engine not None, x, y, out, str shape, bint redo, int threads):
        self.engine = engine
        self.x_spans, self.x_places, self.x_terms = x.spans, x.places, x.terms
        self.y_spans, self.y_places, self.y_terms = y.spans, y.places, y.terms
        self.single = out.dtype == np.float32
        if self.single:
            self.floats = out
        else:
            self.doubles = out
        self.triangle, self.diagonal, self.redo = shape == "triangle", shape == "diagonal", redo

        before = np.concatenate([[0], np.cumsum(x.lengths)])
        self.x_before = before
        chunks = [0]
        while chunks[len(chunks) - 1] < len(x.lengths):
            first = chunks[len(chunks) - 1]
            last = np.searchsorted(before, before[first] + TASK_ROWS, "right") - 1
            chunks.append(min(max(last, first + 1), first + TASK_ITEMS))
        self.chunks = np.array(chunks, dtype=np.intp)

        self.group = 1 if self.diagonal else engine.lanes
        self.count = (len(y.lengths) + self.group - 1) // self.group
        self.count *= 1 if self.diagonal else len(chunks) - 1
        self.threads = max(1, min(threads, self.count))
        size = engine.scratch_size(
            int(np.diff(before[chunks]).max()), int(np.diff(chunks).max()),
            int(x.lengths.max()), int(y.lengths.max()),
        )
        # The spare 16 doubles keep threads off each other's cache lines.
        self.scratch = np.empty((self.threads, size + 16))
        self.values = np.empty((self.threads, TASK_ITEMS * engine.lanes + 16))
        self.undone = np.zeros((self.threads, 16))

    def left_over(self):
        """Return how many pairs, and how many cells, the engine has declined."""
        return tuple(np.sum(self.undone, axis=0)[:2])

    cdef inline (Py_ssize_t, Py_ssize_t, Py_ssize_t, Py_ssize_t) bounds(
        self, Py_ssize_t index
    ) noexcept nogil:
        """Return the ranges of x and y for a step. Those of the longest y's come first."""
        if self.diagonal:
            return index, index + 1, index, index + 1
        cdef Py_ssize_t chunk_count = self.chunks.shape[0] - 1
        cdef Py_ssize_t j0 = index // chunk_count * self.group
        cdef Py_ssize_t j1 = min(j0 + self.group, self.y_spans.shape[0])
        cdef Py_ssize_t i0 = self.chunks[index % chunk_count]
        cdef Py_ssize_t i1 = self.chunks[index % chunk_count + 1]
        return i0, max(i0, min(i1, j1)) if self.triangle else i1, j0, j1

    cdef double cells(self, Py_ssize_t index) noexcept nogil:
        cdef Py_ssize_t i0, i1, j0, j1, i, j
        cdef double cells = 0
        i0, i1, j0, j1 = self.bounds(index)
        for j in range(j0, j1):
            i = max(i0, min(i1, j + 1)) if self.triangle else i1
            cells += <double>(self.x_before[i] - self.x_before[i0]) * self.y_spans[j, 1]
        return cells

    cdef inline bint wanted(self, Py_ssize_t i, Py_ssize_t j) noexcept nogil:
        if self.triangle and i > j:
            return False
        if not self.redo:
            return True
        if self.single:
            return isnan(self.floats[self.x_places[i] + self.y_places[j]])
        return isnan(self.doubles[self.x_places[i] + self.y_places[j]])

    cdef void step(self, Py_ssize_t index, int worker, Pulse* pulse) noexcept nogil:
        cdef Span xs[TASK_ITEMS]
        cdef Py_ssize_t chosen[TASK_ITEMS]
        cdef Py_ssize_t i0, i1, j0, j1, i, j, count = 0
        i0, i1, j0, j1 = self.bounds(index)
        for i in range(i0, i1):
            for j in range(j0, j1):
                if self.wanted(i, j):
                    xs[count] = Span(self.x_spans[i, 0], self.x_spans[i, 1])
                    chosen[count] = i
                    count += 1
                    break
        if count == 0:
            return

        cdef const Span* ys = <const Span*>&self.y_spans[j0, 0]
        cdef Task task = Task(&xs[0], ys, count, j1 - j0, &self.values[worker, 0], pulse)
        self.engine.task(&task, self.scratch[worker])

        for j in range(j0, j1):
            if self.single:
                store(self, &self.floats[self.y_places[j]], &task, chosen, j, j - j0, worker)
            else:
                store(self, &self.doubles[self.y_places[j]], &task, chosen, j, j - j0, worker)


cdef inline void store(
    Fill work,
    floating* out,
    const Task* task,
    const Py_ssize_t* chosen,
    Py_ssize_t j,
    Py_ssize_t lane,
    int worker,
) noexcept nogil:
    """Store the values of y[j]. For short items this loop is a fair part of all the work."""
    cdef const Py_ssize_t* places = &work.x_places[0]
    cdef const double* terms = &work.x_terms[0]
    cdef const double* values = task.values + lane
    cdef Py_ssize_t i, k, lanes = work.engine.lanes, count = task.x_count
    cdef double value, term = work.y_terms[j]
    cdef bint redo = work.redo
    while work.triangle and count and chosen[count - 1] > j:
        count -= 1
    for k in range(count):
        i = chosen[k]
        if redo and not isnan(out[places[i]]):
            continue
        value = values[k * lanes] + (terms[i] + term)
        out[places[i]] = <floating>value
        if isnan(value):
            work.undone[worker, 0] += 1
            work.undone[worker, 1] += <double>task.xs[k].length * work.y_spans[j, 1]
