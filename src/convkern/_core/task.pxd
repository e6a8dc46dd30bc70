# What the driver hands to an engine. There is no module behind this file, so that the lanes,
# which are plain functions, can use it too.

cdef struct Span:  # An item: rows [start, start + length) of the packed data.
    Py_ssize_t start
    Py_ssize_t length


cdef struct Pulse:  # A thread's link to the driver; see `beat`.
    double unseen  # Cells since the driver was last told.
    bint out_of_memory  # An engine sets this, and returns, when an allocation fails.
    bint (*tell)(Pulse*) noexcept nogil


cdef struct Task:  # Every x against every y. There are at most `Engine.lanes` y's.
    const Span* xs
    const Span* ys
    Py_ssize_t x_count
    Py_ssize_t y_count
    double* values  # The result for xs[i] and ys[j] goes to values[i * lanes + j].
    Pulse* pulse


cdef inline bint beat(Pulse* pulse, double cells) noexcept nogil:
    """Count finished cells, and say whether to give up. Call it many times a second."""
    pulse.unseen += cells
    return pulse.unseen > 1e6 and pulse.tell(pulse)
