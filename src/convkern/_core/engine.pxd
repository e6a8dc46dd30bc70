from convkern._core.task cimport Pulse, Span, Task


cdef class Engine:
    cdef readonly str name
    cdef readonly Py_ssize_t lanes
    cdef readonly bint omits_offsets

    cdef double pair(self, Span x, Span y, double[::1] scratch, Pulse* pulse) noexcept nogil
    cdef void task(self, Task* task, double[::1] scratch) noexcept nogil
