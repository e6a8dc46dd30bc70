"""The global alignment kernel in log space. With F(0,0) = 1:

    F(i,j) = λ(i,j)·(F(i-1,j-1) + F(i-1,j) + F(i,j-1))            K = F(n,m)

A band gives cell (i,j) the weight w = max(0, 1 - |i-j|/band). It multiplies λ̄ = λ/(1 + λ), the
local kernel that has to be positive definite, so that λ becomes w·λ/(1 + (1-w)·λ).
"""

import numpy as np

from libc.math cimport INFINITY, ceil, exp, fabs, log

from convkern._core.logspace.base cimport Recurrence, add, add3, recenter
from convkern._core.task cimport Pulse, Span, beat


cdef class GlobalAlignment(Recurrence):
    """Warp points, or codes if there is a `table` of log λ. `band` may be infinite.

    The band is centred on i - j = `skew`, which is not 0 for reversed items.
    """

    cdef const double[:, ::1] points, table
    cdef const int[::1] codes
    cdef double sigma, band
    cdef bint tabled, gaussian
    cdef public Py_ssize_t skew

    def __init__(self, data, table, double sigma, bint gaussian, double band):
        Recurrence.__init__(self, 1)
        self.tabled = table is not None
        if self.tabled:
            self.codes, self.table = data, table
        else:
            self.points = data
        self.sigma, self.gaussian, self.band = sigma, gaussian, band

    cdef inline double local(self, Py_ssize_t a, Py_ssize_t b, double lag) noexcept nogil:
        """Return log λ for two rows of the data that are `lag` from the band's centre."""
        cdef double t = 0, z, g, w = (self.band - lag) / self.band if self.band < INFINITY else 1
        cdef Py_ssize_t c
        if self.tabled:
            g = self.table[self.codes[a], self.codes[b]]
            return g if w == 1 else log(w) + g - add(0, log(lag / self.band) + g)
        for c in range(self.points.shape[1]):
            z = (self.points[a, c] - self.points[b, c]) / self.sigma
            t += 0.5 * z * z
        g = -t if w == 1 else log(w) - t
        return g if self.gaussian else g - log(2 - exp(g))

    def weights(self, const Py_ssize_t[::1] x, const Py_ssize_t[::1] y, Py_ssize_t y_start):
        """Return log λ between rows of the data, where x starts at 0 and y at `y_start`."""
        cdef double[:, ::1] logs = np.full((x.shape[0], y.shape[0]), -INFINITY)
        cdef Py_ssize_t i, j
        cdef double lag
        for i in range(x.shape[0]):
            for j in range(y.shape[0]):
                lag = fabs(<double>(x[i] - y[j] + y_start))
                if lag < self.band:
                    logs[i, j] = self.local(x[i], y[j], lag)
        return np.asarray(logs)

    cdef double sweep(self, Span x, Span y, double[::1] F, Pulse* pulse) noexcept nogil:
        cdef Py_ssize_t i, j, first, last
        cdef Py_ssize_t reach = <Py_ssize_t>min(ceil(self.band) - 1, <double>(x.length + y.length))
        cdef double diagonal, paths, lag, level = 0
        if fabs(<double>(x.length - y.length - self.skew)) > reach:
            return -INFINITY

        for j in range(y.length + 1):
            F[j] = -INFINITY if j else 0
        for i in range(1, x.length + 1):
            first, last = max(1, i - self.skew - reach), min(y.length, i - self.skew + reach)
            diagonal = F[first - 1]
            F[first - 1] = -INFINITY
            for j in range(first, last + 1):
                paths = add3(diagonal, F[j], F[j - 1])
                diagonal = F[j]
                lag = fabs(<double>(i - j - self.skew))
                F[j] = paths + self.local(x.start + i - 1, y.start + j - 1, lag)
                if self.recording:
                    self.matches[i - 1, j - 1] = level + F[j]
            level += recenter(F[first:last + 1], i)
            if beat(pulse, last - first + 2):
                break
        return level + F[y.length]
