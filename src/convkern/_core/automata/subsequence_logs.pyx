"""The subsequence kernel in log space. With A₀ = 1, and for each length l up to k:

    Mₗ(i,j) = s(xᵢ,yⱼ)·Aₗ₋₁(i-1,j-1)
    Bₗ(i,j) = Mₗ(i,j) + λ·Bₗ(i,j-1)
    Aₗ(i,j) = Bₗ(i,j) + λ·Aₗ(i-1,j)                               K = λ²ᵏ·Σ Mₖ(i,j)

Aₗ sums over the shared subsequences of l letters, with λ for each letter skipped since they began.
"""

from libc.math cimport INFINITY

from convkern._core.logspace.base cimport Recurrence, add
from convkern._core.task cimport Pulse, Span, beat


cdef class Subsequence(Recurrence):
    """All weights are logarithms. Without a table `s`, only equal codes match.

    With `both_strands`, `codes` is its own reverse complement, so that the other strand of an
    item lies as far from the end as the item does from the start.
    """

    cdef const int[::1] codes
    cdef const double[:, ::1] s
    cdef bint tabled, both_strands
    cdef double decay

    def __init__(self, codes, s, Py_ssize_t k, double decay, bint both_strands):
        Recurrence.__init__(self, k)
        self.codes, self.s, self.tabled = codes, s, s is not None
        self.decay, self.both_strands = decay, both_strands

    cdef double sweep(self, Span x, Span y, double[::1] row, Pulse* pulse) noexcept nogil:
        if y.length < self.states:
            return -INFINITY
        cdef double total = self.strand(x, y, row, pulse)
        if self.both_strands:
            x.start = self.codes.shape[0] - x.start - x.length
            total = add(total, self.strand(x, y, row, pulse))
        return total + 2 * self.states * self.decay

    cdef double strand(self, Span x, Span y, double[::1] A, Pulse* pulse) noexcept nogil:
        cdef Py_ssize_t i, j, length, here, width = y.length + 1, k = self.states
        cdef int a, b
        cdef double B, M, total = -INFINITY

        A[:width] = 0
        A[width:] = -INFINITY
        for i in range(x.length):
            a = self.codes[x.start + i]
            # Longer subsequences go first, while the shorter ones' row is still that of i - 1.
            for length in range(k, 0, -1):
                here = length * width
                B = -INFINITY
                for j in range(y.length):
                    b = self.codes[y.start + j]
                    M = self.s[a, b] if self.tabled else 0 if a == b else -INFINITY
                    M += A[here - width + j]
                    if length == k:
                        B = add(M, B)
                    else:
                        B = add(M, self.decay + B)
                        A[here + j + 1] = add(B, self.decay + A[here + j + 1])
                if length == k:
                    total = add(total, B)
                if beat(pulse, width):
                    return total
        return total
