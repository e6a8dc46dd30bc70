from convkern._core.task cimport Pulse


cdef class Work:
    cdef double cells(self, Py_ssize_t index) noexcept nogil
    cdef void step(self, Py_ssize_t index, int worker, Pulse* pulse) noexcept nogil
