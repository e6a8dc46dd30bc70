# vec.h for Cython, which is told that a vector is a double, so that it allows arithmetic on one.

cdef extern from "lanes/vec.h" nogil:
    ctypedef double real
    ctypedef double vec
    ctypedef struct factor:
        pass
    ctypedef struct num:
        pass
    ctypedef struct wide:
        vec m
        vec e

    enum: LANES, PLANES, REGISTERS, IS_WIDE, BIAS, FRACTION_BITS
    const real NO_EXPONENT, CK_MAGIC

    vec splat(real a)
    vec if_less(vec left, vec right, vec a, vec b)
    vec if_equal(vec left, vec right, vec a, vec b)
    vec vmin(vec a, vec b)
    vec vmax(vec a, vec b)
    bint any_less(vec a, vec b)
    vec exponent_of(vec a)
    factor factor_of(vec k)
    vec vscaled(vec a, factor f)
    vec lowered(vec a, vec k)

    wide wide_of(vec m, vec e)
    wide wide_plus(wide a, wide b)
    void store_logs(wide a, double* logs)

    num zero()
    num one()
    num from_log(double log_value)
    num num_of(vec m, vec e)
    num pinned(num a)
    num plus(num a, num b)
    num times(num a, num b)
    num scaled(num a, factor f)
    num num_if_equal(vec left, vec right, num a, num b)
    wide widened(num a, vec exponent)
    vec mantissa(num a)
    vec plain(num a)

    Py_ssize_t padded(Py_ssize_t count)
    void gather(const real* base, const Py_ssize_t* offsets, Py_ssize_t count, void* out)
    void scatter(real* base, const Py_ssize_t* offsets, Py_ssize_t count, const void* v, int lanes)


cdef struct Arena:  # Hands out aligned pieces of scratch memory, or only adds up their sizes.
    size_t at


cdef inline void* take(Arena* arena, size_t size) noexcept nogil:
    cdef size_t start = (arena.at + 63) // 64 * 64
    arena.at = start + size
    return <void*>start


cdef inline real* lanes_of(vec* v) noexcept nogil:
    return <real*>v
