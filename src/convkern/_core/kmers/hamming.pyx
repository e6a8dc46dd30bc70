"""The sum, over all pairs of windows, of a weight for their Hamming distance."""

from cpython.pycapsule cimport PyCapsule_GetPointer
from libc.stdint cimport int64_t

from convkern._core.engine cimport Engine
from convkern._core.kmers.windows cimport MAX_WINDOW, ROW, String, Sweep, Windows, as_x, as_y
from convkern._core.task cimport Pulse, Span, Task, beat

LONGEST_WINDOW = MAX_WINDOW
LETTERS_IN_ROW = ROW


cdef class Hamming(Engine):
    """Slides two windows along each diagonal, for any number of distinct letters."""

    cdef const int[:, ::1] codes
    cdef Windows windows

    def __init__(self, codes, Py_ssize_t k, bint both_strands, weights):
        if not 0 < len(weights) <= k + 1 <= MAX_WINDOW + 1:
            raise ValueError("the window is too long, or has too many weights")
        Engine.__init__(self, "windows")
        self.codes = codes
        self.windows.codes = &self.codes[0, 0] if len(codes) else NULL
        self.windows.k, self.windows.both_strands = k, both_strands
        self.windows.distances = len(weights)
        for d, weight in enumerate(weights):
            self.windows.weights[d] = weight

    cdef double pair(self, Span of_x, Span of_y, double[::1] _, Pulse* pulse) noexcept nogil:
        cdef Py_ssize_t shift, t, d, length, run, k = self.windows.k
        cdef int64_t pairs[MAX_WINDOW + 1]
        cdef const int* a
        cdef const int* b
        cdef double total = 0
        cdef String x = as_x(&self.windows, of_x), y = as_y(&self.windows, of_y)
        for d in range(k + 1):
            pairs[d] = 0
        for shift in range(k - x.length, y.length - k + 1):
            a = x.codes + max(0, -shift)
            b = y.codes + max(0, shift)
            length = min(x.length - max(0, -shift), y.length - max(0, shift))
            d = run = 0
            for t in range(length):
                d += (a[t] != b[t]) - (t >= k and a[t - k] != b[t - k])
                run = run + 1 if (a[t] | b[t]) >= 0 else 0
                pairs[d] += run >= k
            if beat(pulse, length):
                break
        for d in range(self.windows.distances):
            total += self.windows.weights[d] * pairs[d]
        return total


cdef class HammingLanes(Hamming):
    """The same sum by one instruction set's build of ``byte_lanes.pyx``."""

    cdef Sweep sweep

    def __init__(self, codes, k, both_strands, weights, variant):
        Hamming.__init__(self, codes, k, both_strands, weights)
        self.name, self.lanes = "byte lanes", 128
        self.sweep = <Sweep>PyCapsule_GetPointer(variant.SWEEP, "convkern.Sweep")

    cdef void task(self, Task* task, double[::1] scratch) noexcept nogil:
        self.sweep(&self.windows, task, self.lanes)
