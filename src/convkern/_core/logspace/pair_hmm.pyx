"""The pair-HMM kernel in log space. With M(0,0) = 1:

    M(i,j) = s(xᵢ,yⱼ)·Y(i-1,j-1)
    X(i,j) = M(i,j) + g(xᵢ)·X(i-1,j)
    Y(i,j) = X(i,j) + g(yⱼ)·Y(i,j-1)                              K = end·Y(n,m)

where s = γ(1-β)²·K₁, g = β·q and end = (1-γ)(1-β)².
"""

from libc.math cimport INFINITY

from convkern._core.logspace.base cimport Recurrence, add, recenter
from convkern._core.task cimport Pulse, Span, beat


cdef class PairHMM(Recurrence):
    """All weights are logarithms."""

    cdef const int[::1] codes
    cdef const double[:, ::1] s
    cdef const double[::1] g
    cdef double end

    def __init__(self, codes, s, g, double end):
        Recurrence.__init__(self, 2)
        self.codes, self.s, self.g, self.end = codes, s, g, end

    cdef double sweep(self, Span x, Span y, double[::1] row, Pulse* pulse) noexcept nogil:
        cdef double[::1] X = row[:y.length + 1], Y = row[y.length + 1:]
        cdef Py_ssize_t i, j
        cdef int a, b
        cdef double diagonal, M, level = 0

        X[0] = Y[0] = 0
        for j in range(1, y.length + 1):
            X[j] = -INFINITY
            Y[j] = self.g[self.codes[y.start + j - 1]] + Y[j - 1]
        for i in range(1, x.length + 1):
            a = self.codes[x.start + i - 1]
            diagonal = Y[0]
            X[0] = Y[0] = self.g[a] + X[0]
            for j in range(1, y.length + 1):
                b = self.codes[y.start + j - 1]
                M = self.s[a, b] + diagonal
                diagonal = Y[j]
                X[j] = add(M, self.g[a] + X[j])
                Y[j] = add(X[j], self.g[b] + Y[j - 1])
                if self.recording:
                    self.matches[i - 1, j - 1] = level + M
            level += recenter(row, i)
            if beat(pulse, y.length + 1):
                break
        return level + Y[y.length] + self.end
