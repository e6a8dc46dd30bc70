"""The local alignment kernel in log space.

    M(i,j) = s(xᵢ,yⱼ)·(1 + M + X + Y)(i-1,j-1)
    X(i,j) = d·M(i-1,j) + e·X(i-1,j)
    Y(i,j) = d·(M + X)(i,j-1) + e·Y(i,j-1)                        K = 1 + Σ M(i,j)
"""

from libc.math cimport INFINITY

from convkern._core.logspace.base cimport Recurrence, add, add3, recenter
from convkern._core.task cimport Pulse, Span, beat


cdef class LocalAlignment(Recurrence):
    """All weights are logarithms."""

    cdef const int[::1] codes
    cdef const double[:, ::1] s
    cdef double d, e

    def __init__(self, codes, s, double d, double e):
        Recurrence.__init__(self, 3)
        self.codes, self.s, self.d, self.e = codes, s, d, e

    cdef double sweep(self, Span x, Span y, double[::1] row, Pulse* pulse) noexcept nogil:
        # T is 1 + M + X + Y. All three are held less `level`, so the 1 is exp(-level).
        cdef Py_ssize_t i, j, width = y.length + 1
        cdef double[::1] M = row[:width], X = row[width:2 * width], T = row[2 * width:]
        cdef int a
        cdef double diagonal, P, Y, row_sum, total = 0, level = 0

        for j in range(width):
            M[j] = X[j] = -INFINITY
            T[j] = 0
        for i in range(1, x.length + 1):
            a = self.codes[x.start + i - 1]
            diagonal = -level
            P = Y = row_sum = -INFINITY
            for j in range(1, width):
                X[j] = add(self.d + M[j], self.e + X[j])
                M[j] = self.s[a, self.codes[y.start + j - 1]] + diagonal
                Y = add(self.d + P, self.e + Y)
                P = add(M[j], X[j])
                diagonal = T[j]
                T[j] = add3(-level, P, Y)
                row_sum = add(row_sum, M[j])
                if self.recording:
                    self.matches[i - 1, j - 1] = level + M[j]
            total = add(total, level + row_sum)
            level += recenter(row, i)
            if beat(pulse, width):
                break
        return total
