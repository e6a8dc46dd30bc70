from convkern._core.engine cimport Engine
from convkern._core.lanes.model cimport Build, Model


cdef class Lanes(Engine):
    cdef const Build* build
    cdef Model model
    cdef readonly object plan
