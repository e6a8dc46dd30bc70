# What passes between the engines in engine.pyx and the many builds of these lanes.

from convkern._core.task cimport Task


cdef enum:
    WIDEST = 8  # The most columns in a strip.


cdef struct Model:
    const int* codes
    Py_ssize_t letters  # The number of codes, which is also the code of padding.
    const void* weights  # As `Build.convert` leaves them. Tables come first.
    Py_ssize_t depth  # The numbers that a row hands from one strip to the next.
    Py_ssize_t profile_size
    double effort  # What a cell counts for when the driver decides to look for Ctrl-C.

    # A pair-HMM, with `depth` slots besides the start. `program.py` documents the arrays.
    Py_ssize_t states
    const int* steps
    const Py_ssize_t* slots
    const Py_ssize_t* tables
    const Py_ssize_t* bounds
    const Py_ssize_t* sources
    const Py_ssize_t* profiles  # Where each state's part of the profile begins; -1 if it is bare.
    int growth  # See gauge.py.
    Py_ssize_t arcs_at  # Where the weights of the arcs begin.
    Py_ssize_t shares_at  # See nesting.py.
    Py_ssize_t last_at

    # Subsequences, if k is not 0. Without `letters`, only equal codes match.
    Py_ssize_t k
    double log_decay
    Py_ssize_t powers_at  # Where λ⁰ is among the weights.
    Py_ssize_t strands_end  # With both strands the number of all codes, else 0.


cdef struct Build:
    int lanes
    void (*convert)(const double* logs, Py_ssize_t count, void* weights) noexcept nogil
    Py_ssize_t (*task_bytes)(const Model*, Py_ssize_t longest) noexcept nogil
    void (*task)(const Model*, Task*, void* scratch) noexcept nogil
