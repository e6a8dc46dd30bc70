# Global alignment, with w = λ:
#
#     F(i,j) = w·(F(i-1,j-1) + F(i-1,j) + F(i,j-1))
#
# Range: F can fall as far as λ is small, so the least cell is watched. While all are above
# 2^SAFE_EXPONENT, no product has underflowed, and what scaling lost of a tile's inputs is far below
# the rounding of their sum (`plan.py` keeps λ from being large). An overflow makes every later cell
# infinite or NaN, and shows in the result.

cdef enum:
    SAFE_EXPONENT = 26 - BIAS


cdef inline vec warp_row(
    Strip* s, const num* w, num* edge, factor f, vec least, bint banded
) noexcept nogil:
    """Return the least of `least` and the row's cells, except for those outside the band."""
    cdef int c
    cdef num left = entering(edge[0], f), diagonal = s.corner, above
    cdef vec cell, lowest
    s.corner = left
    for c in range(width(WARP)):
        above = s.across[c]
        left = times(w[c], plus(plus(diagonal, above), left))
        s.across[c] = left
        diagonal = above
        cell = mantissa(left)
        if banded:
            cell = if_equal(mantissa(w[c]), splat(0), splat(1), cell)
        lowest = vmin(lowest, cell) if c else cell
    edge[0] = left
    return least if IS_WIDE else vmin(least, lowest)
