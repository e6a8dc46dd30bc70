"""The soft edit kernel in log space. With F(0,0) = 1:

    F(i,j) = s(xᵢ,yⱼ)·F(i-1,j-1) + g·F(i-1,j) + g·F(i,j-1)        K = F(n,m)
"""

from convkern._core.logspace.base cimport Recurrence, add3, recenter
from convkern._core.task cimport Pulse, Span, beat


cdef class SoftEdit(Recurrence):
    """All weights are logarithms. Without a table `s`, unequal codes weigh `mismatch`."""

    cdef const int[::1] codes
    cdef const double[:, ::1] s
    cdef bint tabled
    cdef double mismatch, g

    def __init__(self, codes, s, double mismatch, double g):
        Recurrence.__init__(self, 1)
        self.codes, self.s, self.tabled = codes, s, s is not None
        self.mismatch, self.g = mismatch, g

    cdef double sweep(self, Span x, Span y, double[::1] F, Pulse* pulse) noexcept nogil:
        cdef Py_ssize_t i, j
        cdef int a, b
        cdef double diagonal, match, level = 0

        for j in range(y.length + 1):
            F[j] = j * self.g if j else 0
        for i in range(1, x.length + 1):
            a = self.codes[x.start + i - 1]
            diagonal = F[0]
            F[0] += self.g
            for j in range(1, y.length + 1):
                b = self.codes[y.start + j - 1]
                match = diagonal + (self.s[a, b] if self.tabled else 0 if a == b else self.mismatch)
                diagonal = F[j]
                F[j] = add3(match, self.g + F[j], self.g + F[j - 1])
                if self.recording:
                    self.matches[i - 1, j - 1] = level + match
            level += recenter(F, i)
            if beat(pulse, y.length + 1):
                break
        return level + F[y.length]
