# Pair HMM. Dividing cell (i,j) by the insertion weights of all letters before it leaves,
# with w = s(a,b)/(g(a)·g(b)),
#
#     X(i,j) = X(i-1,j) + w·Y(i-1,j-1)         Y(i,j) = Y(i,j-1) + X(i,j)
#
# Range: as for soft edit, since Y never decreases along a row or a column. X may underflow, but it
# only matters through sums with a Y, which is at least 2^floor.

cdef inline void pair_hmm_row(
    Strip* s, int columns, const num* w, num* edge, factor f
) noexcept nogil:
    cdef int c
    cdef num left = entering(edge[0], f)
    s.down[0] = pinned(plus(times(w[0], s.corner), s.down[0]))
    s.corner = left
    for c in range(columns):
        if c + 1 < columns:
            s.down[c + 1] = pinned(plus(times(w[c + 1], s.across[c]), s.down[c + 1]))
        left = s.across[c] = plus(left, s.down[c])
    edge[0] = left
