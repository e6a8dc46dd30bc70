# Non-negative numbers in two forms, so that each recurrence is written once for both.
#
# Only overflow needs a wider form. Decays are at least 1e-30, so a K that is not 0 is at least
# 1e-90, and whatever falls below NEGLIGIBLE is next added to 1 or to such a K.

from libc.math cimport INFINITY, NAN, log


cdef extern from *:
    const double BASE "0x1p256"
    const double NEGLIGIBLE "1e-200"


cdef struct Wide:  # m·BASE^e, with e >= 0 and m < BASE. Unless e is 0, m >= 1.
    double m
    Py_ssize_t e


ctypedef fused Number:
    double
    Wide


cdef inline Wide carried(double m, Py_ssize_t e) noexcept nogil:
    if m >= BASE:
        return Wide(m / BASE, e + 1)
    while m < 1 and e > 0:
        m, e = m * BASE, e - 1 if m else 0
    return Wide(m, e)


cdef inline Number like(Number _, double value) noexcept nogil:
    """Return a small value in the form of the first argument."""
    if Number is double:
        return value
    else:
        return Wide(value, 0)


cdef inline Number add(Number a, Number b) noexcept nogil:
    if Number is double:
        return a + b
    else:
        if a.e == b.e:
            return carried(a.m + b.m, a.e)
        if a.e < b.e:
            a, b = b, a
        return carried(a.m + b.m / BASE, a.e) if a.e == b.e + 1 else a


cdef inline Number times(Number a, Number b) noexcept nogil:
    if Number is double:
        return a * b
    else:
        return carried(a.m * b.m, a.e + b.e)


cdef inline Number decayed(Number a, double decay) noexcept nogil:
    """Return decay·a, or 0 before that becomes a subnormal number, which is slow."""
    if Number is double:
        return 0 if a < NEGLIGIBLE else a * decay
    else:
        return Wide(0, 0) if a.m < NEGLIGIBLE else carried(a.m * decay, a.e)


cdef inline bint overflowed(Number a) noexcept nogil:
    if Number is double:
        return not a < INFINITY
    else:
        return False


cdef inline double result(Number K) noexcept nogil:
    """Return K, or NaN to decline it. The wide form follows an overflow, and gives -log K."""
    if Number is double:
        return K if K < INFINITY else NAN
    else:
        return -log(K.m) - K.e * log(BASE)
