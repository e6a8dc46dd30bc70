# Strings as letter codes, in which a negative code breaks every window that holds it.

from convkern._core.task cimport Span, Task


cdef enum:
    MAX_WINDOW = 64


cdef struct Windows:
    const int* codes
    Py_ssize_t k
    bint both_strands  # Each item is then a string, a break and the reverse complement.
    Py_ssize_t distances  # Two windows at a Hamming distance d below this add weights[d].
    double weights[MAX_WINDOW + 1]


ctypedef void (*Sweep)(const Windows* windows, Task* task, Py_ssize_t lanes) noexcept nogil


cdef inline Span forward(Span item, bint both_strands) noexcept nogil:
    """One strand of x against both of y gives K(x, y) + K(x, reverse complement of y)."""
    return Span(item.start, item.length // 2 if both_strands else item.length)
