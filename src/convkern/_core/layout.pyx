"""From the order in which values are computed to the user's order, within the result itself.

The distinct item of rank r writes to row rows[r], its first place in the user's order, and to
column r. Neighbouring ranks then touch neighbouring memory, and copies of items need no room.
"""

import numpy as np

from libc.stdint cimport uint32_t, uint64_t
from libc.string cimport memcpy

from convkern._core.driver cimport Work
from convkern._core.task cimport Pulse

from convkern._core import driver

ctypedef fused word:  # Values are only moved here, so their size is all that matters.
    uint32_t
    uint64_t

cdef enum:
    BAND = 32  # Rows to a step.


cdef class Rows(Work):
    cdef unsigned char[:, ::1] out
    cdef const Py_ssize_t[::1] rows
    cdef bint single

    def __init__(self, out, rows):
        self.out = out.view(np.uint8)
        self.rows = rows
        self.single = out.itemsize == 4

    def run(self, threads):
        driver.run(self, (self.rows.shape[0] + BAND - 1) // BAND, threads)


cdef class Mirror(Rows):
    """Copy the triangle of columns up to r, in the row of each rank r, to the other side."""

    cdef void step(self, Py_ssize_t index, int worker, Pulse* pulse) noexcept nogil:
        if self.single:
            mirror(<uint32_t*>&self.out[0, 0], self.out.shape[1] // 4, self.rows, index * BAND)
        else:
            mirror(<uint64_t*>&self.out[0, 0], self.out.shape[1] // 8, self.rows, index * BAND)


cdef void mirror(
    word* out, Py_ssize_t stride, const Py_ssize_t[::1] rows, Py_ssize_t first
) noexcept nogil:
    cdef Py_ssize_t i, j, count = rows.shape[0], corner = first
    cdef word* target
    while corner < count:
        for i in range(first, min(first + BAND, count)):
            target = out + rows[i] * stride
            for j in range(max(corner, i + 1), min(corner + BAND, count)):
                target[j] = out[rows[j] * stride + i]
        corner += BAND


cdef class Spread(Rows):
    """In each of `rows`, give column c the value that stands in column ranks[c]."""

    cdef const Py_ssize_t[::1] ranks
    cdef unsigned char[:, ::1] copies

    def __init__(self, out, rows, ranks, threads):
        Rows.__init__(self, out, rows)
        self.ranks = ranks
        self.copies = np.empty((threads, (ranks.max() + 1) * out.itemsize), dtype=np.uint8)

    cdef void step(self, Py_ssize_t index, int worker, Pulse* pulse) noexcept nogil:
        cdef Py_ssize_t r
        cdef void* row
        cdef void* copy = &self.copies[worker, 0]
        for r in range(index * BAND, min((index + 1) * BAND, self.rows.shape[0])):
            row = &self.out[self.rows[r], 0]
            memcpy(copy, row, self.copies.shape[1])
            if self.single:
                spread(<uint32_t*>row, <uint32_t*>copy, self.ranks)
            else:
                spread(<uint64_t*>row, <uint64_t*>copy, self.ranks)


cdef void spread(word* row, word* copy, const Py_ssize_t[::1] ranks) noexcept nogil:
    cdef Py_ssize_t c
    for c in range(ranks.shape[0]):
        row[c] = copy[ranks[c]]
