"""What the driver needs from a way of computing a kernel."""

from libc.math cimport NAN

from convkern._core.task cimport beat


cdef class Engine:
    """A kernel's parameters and a batch's `data`, with the code that compares two spans of it.

    A subclass defines `pair`, or `task` if it gains from seeing many items at once. It gives NaN
    for a pair that it cannot compute exactly, and the next engine of the kernel redoes that pair.

    `name` is for the log. `lanes` is the most y's that a task may have. With `omits_offsets`, the
    batch's `offsets` of x and y are added to each value.
    """

    def __init__(self, str name, Py_ssize_t lanes=1, bint omits_offsets=False):
        self.name = name
        self.lanes = lanes
        self.omits_offsets = omits_offsets

    def scratch_size(self, rows, count, longest_x, longest_y):
        """Return the doubles of scratch that a task needs.

        It has at most `count` x's, whose lengths add up to at most `rows`.
        """
        return 0

    cdef double pair(self, Span x, Span y, double[::1] scratch, Pulse* pulse) noexcept nogil:
        return NAN

    cdef void task(self, Task* task, double[::1] scratch) noexcept nogil:
        cdef Py_ssize_t i, j
        for i in range(task.x_count):
            for j in range(task.y_count):
                task.values[i * self.lanes + j] = self.pair(
                    task.xs[i], task.ys[j], scratch, task.pulse
                )
            if beat(task.pulse, 1):
                return
