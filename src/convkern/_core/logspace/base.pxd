from libc.math cimport INFINITY, exp, log, log1p, rint

from convkern._core.engine cimport Engine
from convkern._core.task cimport Pulse, Span


cdef class Recurrence(Engine):
    cdef Py_ssize_t states
    cdef bint recording
    cdef double[:, ::1] matches

    cdef double sweep(self, Span x, Span y, double[::1] row, Pulse* pulse) noexcept nogil


cdef inline double add(double a, double b) noexcept nogil:
    """Return log(exp(a) + exp(b))."""
    if a < b:
        a, b = b, a
    return a if b == -INFINITY else a + log1p(exp(b - a))


cdef inline double add3(double a, double b, double c) noexcept nogil:
    """Return log(exp(a) + exp(b) + exp(c))."""
    if a < b:
        a, b = b, a
    if a < c:
        a, c = c, a
    return a if a == -INFINITY else a + log(1 + exp(b - a) + exp(c - a))


cdef inline double recenter(double[::1] logs, Py_ssize_t row) noexcept nogil:
    """On some rows, take a whole number from `logs` that brings the largest near 0; return it.

    A logarithm of a million rounds to 1e-10 at each step, and along a million equal steps those
    errors have one sign. Whole numbers add up exactly.
    """
    cdef Py_ssize_t j
    cdef double top = -INFINITY
    if row % 64:
        return 0
    for j in range(logs.shape[0]):
        top = max(top, logs[j])
    if top == -INFINITY:
        return 0
    top = rint(top)
    for j in range(logs.shape[0]):
        logs[j] -= top
    return top
