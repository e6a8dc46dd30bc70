"""The weighted degree kernel. If the last r letters agree, with r capped at the degree d, the
k-mers that end here add Σ 2(d-k+1) over k ≤ r, which is r·(2d+1-r). K is the total over d(d+1).
"""

from libc.stdint cimport int16_t, int32_t

from convkern._core.engine cimport Engine
from convkern._core.task cimport Task, beat


cdef enum:
    LANES = 32
    BLOCK = 128


cdef class Positional(Engine):
    """All strings have one length. A negative code agrees with nothing. The degree is below 4096,
    so that 32 bits hold the sum of a block.
    """

    cdef const int[::1] codes
    cdef int16_t degree

    def __init__(self, codes, degree):
        Engine.__init__(self, "positions", LANES)
        self.codes, self.degree = codes, degree

    def scratch_size(self, rows, count, longest_x, longest_y):
        return count * LANES

    cdef void task(self, Task* task, double[::1] scratch) noexcept nogil:
        cdef int32_t y[BLOCK][LANES]
        cdef int32_t block[LANES]
        cdef int16_t runs[LANES]
        cdef int32_t letter
        cdef int16_t r, d = self.degree
        cdef Py_ssize_t i, j, t, size, start = 0, length = task.ys[0].length
        for j in range(task.x_count * LANES):
            task.values[j] = scratch[j] = 0
        while start < length:
            size = min(length - start, <Py_ssize_t>BLOCK)
            for j in range(LANES):
                for t in range(size):
                    y[t][j] = self.codes[task.ys[j].start + start + t] if j < task.y_count else -1
            for i in range(task.x_count):
                for j in range(LANES):
                    runs[j], block[j] = <int16_t>scratch[i * LANES + j], 0
                for t in range(size):
                    letter = self.codes[task.xs[i].start + start + t]
                    letter = -2 if letter < 0 else letter
                    for j in range(LANES):
                        r = min(<int16_t>(runs[j] + 1), d) & -<int16_t>(y[t][j] == letter)
                        runs[j] = r
                        block[j] += <int32_t>r * <int16_t>(2 * d + 1 - r)
                for j in range(LANES):
                    scratch[i * LANES + j] = runs[j]
                    task.values[i * LANES + j] += block[j]
            start += size
            if beat(task.pulse, task.x_count * size * LANES):
                return
        for j in range(task.x_count * LANES):
            task.values[j] /= d * (d + 1.0)
