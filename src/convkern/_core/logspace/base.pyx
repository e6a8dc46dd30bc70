"""What the recurrences in log space share."""

from libc.math cimport NAN


cdef class Recurrence(Engine):
    """A table that is swept row by row, keeping one row of `states` logarithms a cell."""

    def __init__(self, Py_ssize_t states):
        Engine.__init__(self, "log space")
        self.states = states

    def record(self, matches):
        """Keep, in matches[i, j], the log weight of the paths that end by aligning i with j.

        Posteriors are made of these. It is for a single pair, and the rows are its longer item.
        """
        self.matches = matches
        self.recording = True

    def scratch_size(self, rows, count, longest_x, longest_y):
        return self.states * (min(longest_x, longest_y) + 1)

    cdef double pair(self, Span x, Span y, double[::1] scratch, Pulse* pulse) noexcept nogil:
        # Kernels are symmetric, so the row that is kept can be that of the shorter item.
        if x.length < y.length or (x.length == y.length and x.start > y.start):
            x, y = y, x
        return self.sweep(x, y, scratch[:self.states * (y.length + 1)], pulse)

    cdef double sweep(self, Span x, Span y, double[::1] row, Pulse* pulse) noexcept nogil:
        return NAN
