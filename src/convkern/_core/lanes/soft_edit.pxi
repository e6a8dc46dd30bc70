# Soft edit. Dividing cell (i,j) by g^(i+j) leaves, with w = s/g²,
#
#     F(i,j) = w·F(i-1,j-1) + F(i-1,j) + F(i,j-1)
#
# Range: F never decreases along a row or a column. No cell of a tile is below its corner, which is
# scaled to 2^floor, so what a product loses to underflow is far below the rounding of its sum. An
# overflow is added into every later cell, and shows in the result.

cdef inline void soft_edit_row(Strip* s, const num* w, num* edge, factor f) noexcept nogil:
    cdef int c
    cdef num left = entering(edge[0], f)
    for c in range(width(SOFT_EDIT) - 1, -1, -1):  # Going left, no cell needs a second register.
        s.across[c] = pinned(plus(times(w[c], s.across[c - 1] if c else s.corner), s.across[c]))
    s.corner = left
    for c in range(width(SOFT_EDIT)):
        left = s.across[c] = plus(left, s.across[c])
    edge[0] = left
