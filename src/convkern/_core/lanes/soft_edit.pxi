# Soft edit. Dividing cell (i,j) by g^(i+j) leaves, with w = s/g²,
#
#     F(i,j) = w·F(i-1,j-1) + F(i-1,j) + F(i,j-1)
#
# Range: F never decreases along a row or a column. No cell of a tile is below its corner, which is
# scaled to 2^floor, so what a product loses to underflow is far below the rounding of its sum. An
# overflow is added into every later cell, and shows in the result.

cdef inline void soft_edit_row(
    Strip* s, int columns, const num* w, num* edge, factor f
) noexcept nogil:
    cdef int c
    cdef num left = entering(edge[0], f), diagonal = s.corner, above
    s.corner = left
    for c in range(columns):
        above = s.across[c]
        left = s.across[c] = plus(left, pinned(plus(times(w[c], diagonal), above)))
        diagonal = above
    edge[0] = left
