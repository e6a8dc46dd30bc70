from libc.stdint cimport int64_t

from convkern._core.task cimport Pulse


cdef extern from "openmp.h" nogil:
    bint CK_OPENMP, CK_THREADS_AFTER_FORK
    void ck_release_threads()
    int64_t ck_fetch_add(int64_t* counter, int64_t amount)
    int64_t ck_load(int64_t* counter)
    int sched_yield()


cdef class Work:
    cdef double cells(self, Py_ssize_t index) noexcept nogil
    cdef void step(self, Py_ssize_t index, int worker, Pulse* pulse) noexcept nogil
