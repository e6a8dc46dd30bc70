# What passes between the one `Lanes` engine and the many builds of the lanes.

from convkern._core.task cimport Span, Task


cdef enum Kind:
    SOFT_EDIT
    PAIR_HMM
    LOCAL_ALIGNMENT
    WARP


cdef struct Model:  # `plan.py` documents the fields.
    Kind kind
    int height
    double floor
    double slack
    double headroom
    double growth

    const int* codes
    const void* table
    Py_ssize_t letters
    Py_ssize_t plain_letters
    double match
    double mismatch
    double open
    double extend

    const double* points
    const double* center
    const double* coefficients
    Py_ssize_t channels
    int terms
    double scale
    double stretch
    double middle
    bint gaussian
    double band


cdef struct Block:  # A square of one pair's table, or less at its rims.
    Span x
    Span y
    bint at_top
    bint at_left
    bint at_end
    Py_ssize_t left  # Where, among the borders, the column to its left is. It leaves its own there.
    Py_ssize_t top  # The same for the row above it.
    double value  # It sets this to the log of its part of K, or to NaN.


cdef struct Build:
    int lanes
    Py_ssize_t (*task_bytes)(const Model*, Py_ssize_t rows, Py_ssize_t count) noexcept nogil
    void (*task)(const Model*, Task*, void* scratch) noexcept nogil
    Py_ssize_t (*block_bytes)(const Model*, Py_ssize_t size) noexcept nogil
    (Py_ssize_t, Py_ssize_t) (*border_reals)(const Model*, Py_ssize_t size) noexcept nogil
    void (*blocks)(
        const Model*, Block*, int count, Py_ssize_t size, void* borders, void* scratch
    ) noexcept nogil
