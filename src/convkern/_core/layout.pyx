"""From the order in which values are computed to the user's order, within the result itself.

The distinct item of rank r writes to row rows[r], its first place in the user's order, and to
column r. Neighbouring ranks then touch neighbouring memory, and copies of items need no room.
"""

import numpy as np

from libc.stdint cimport int64_t, uint32_t, uint64_t
from libc.string cimport memcpy

from convkern._core.driver cimport Work, ck_fetch_add, ck_load, sched_yield
from convkern._core.task cimport Pulse

from convkern._core import driver


cdef extern from * nogil:
    void prefetch "__builtin_prefetch"(const void* address)

ctypedef fused word:  # Values are only moved here, so their size is all that matters.
    uint32_t
    uint64_t

cdef enum:
    BAND = 16  # Rows to a step of a triangle.
    AHEAD = 24  # Rows between a prefetch and its use.


def arrange(out, rows, ranks, bint triangle, int threads):
    """In each of `rows`, give column c the value for rank ranks[c].

    In a `triangle`, the row of rank r holds only the columns up to r, and later rows the rest.
    """
    cdef Arrange work = Arrange()
    work.out, work.rows, work.ranks = out.view(np.uint8), rows, ranks
    work.single, work.triangle = out.itemsize == 4, triangle
    work.band, work.distinct = BAND if triangle else 1, ranks.max() + 1
    # An odd number of cache lines to a row keeps the rows of a band out of each other's sets.
    work.copies = np.empty(
        (threads, work.band, 64 * (work.distinct * out.itemsize // 64 + 1 | 1)), dtype=np.uint8
    )
    driver.run(work, (len(rows) + work.band - 1) // work.band, threads)


cdef class Arrange(Work):
    cdef unsigned char[:, ::1] out
    cdef unsigned char[:, :, ::1] copies
    cdef const Py_ssize_t[::1] rows, ranks
    cdef Py_ssize_t band, distinct
    cdef bint single, triangle
    cdef int64_t copied  # How many steps have read all that they need.

    cdef void step(self, Py_ssize_t index, int worker, Pulse* pulse) noexcept nogil:
        if self.single:
            move(self, index, <uint32_t*>&self.out[0, 0], <uint32_t*>&self.copies[worker, 0, 0])
        else:
            move(self, index, <uint64_t*>&self.out[0, 0], <uint64_t*>&self.copies[worker, 0, 0])


cdef void move(Arrange work, Py_ssize_t index, word* out, word* copies) noexcept nogil:
    cdef Py_ssize_t r, c, first = index * work.band, distinct = work.distinct
    cdef Py_ssize_t count = min(work.band, work.rows.shape[0] - first)
    cdef Py_ssize_t columns = work.ranks.shape[0], stride = work.copies.shape[2] // sizeof(word)
    cdef const Py_ssize_t* ranks = &work.ranks[0]
    cdef const Py_ssize_t* rows = &work.rows[0]
    cdef word* row
    cdef word* copy

    for r in range(count):
        c = first + r + 1 if work.triangle else distinct
        memcpy(copies + r * stride, out + rows[first + r] * columns, c * sizeof(word))
    if work.triangle:
        for c in range(first + 1, distinct):
            row = out + rows[min(c + AHEAD, distinct - 1)] * columns + first
            prefetch(row)
            prefetch(row + count // 2)
            prefetch(row + count - 1)
            row = out + rows[c] * columns + first
            for r in range(min(count, c - first)):
                copies[r * stride + c] = row[r]
        while ck_load(&work.copied) < index:  # Earlier steps read these rows.
            sched_yield()
        ck_fetch_add(&work.copied, 1)

    for r in range(count):
        row, copy = out + rows[first + r] * columns, copies + r * stride
        for c in range(columns):
            row[c] = copy[ranks[c]]
