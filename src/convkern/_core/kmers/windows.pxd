# Strings as letter codes, in which a negative code breaks every window that holds it.

from convkern._core.task cimport Span, Task


cdef enum:
    MAX_WINDOW = 64
    # The driver gives a task a fixed number of rows of x. With several letters to a row, that is
    # enough letters to pay for reading the y's once more. Breaks fill an item's last row.
    ROW = 16


cdef struct Windows:
    const int* codes
    Py_ssize_t k
    bint both_strands  # The second half of each item's rows is then its reverse complement.
    Py_ssize_t distances  # Two windows at a Hamming distance d below this add weights[d].
    double weights[MAX_WINDOW + 1]


cdef struct String:
    const int* codes
    Py_ssize_t length


ctypedef void (*Sweep)(const Windows* windows, Task* task, Py_ssize_t lanes) noexcept nogil


cdef inline String as_y(const Windows* windows, Span rows) noexcept nogil:
    cdef String string = String(windows.codes + ROW * rows.start, ROW * rows.length)
    while string.length and string.codes[string.length - 1] < 0:
        string.length -= 1
    return string


cdef inline String as_x(const Windows* windows, Span rows) noexcept nogil:
    """One strand of x against both of y gives K(x, y) + K(x, reverse complement of y)."""
    return as_y(windows, Span(rows.start, rows.length >> windows.both_strands))
