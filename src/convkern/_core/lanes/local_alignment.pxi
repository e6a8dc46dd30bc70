# Local alignment. With T = 1 + M + X + Y and P = M + X, and X and Y divided by d,
#
#     M(i,j) = w·T(i-1,j-1)                    P = M + d·X(i,j)         T(i,j) = 1 + P + d·Y(i,j)
#     X(i+1,j) = M + e·X(i,j)                  Y(i,j+1) = P + e·Y(i,j)
#
# Range: T can fall, but only as a gap costs. Within a tile it stays above min(d,e)²·e^(rows +
# columns) of the corner, and every other state only matters through sums with a term that is at
# most a factor d·w below some T. `floor` leaves room for all of that, so underflow is harmless. An
# overflow that matters reaches an M, and shows in the total.

cdef inline num local_alignment_row(
    Strip* s, const num* w, num* edge, factor f, num d, num e, num unit
) noexcept nogil:
    """Return the row's sum of M."""
    cdef int c
    cdef num Y = entering(edge[1], f), diagonal = s.corner, M, P, total
    s.corner = entering(edge[0], f)
    for c in range(width(LOCAL_ALIGNMENT)):
        M = pinned(times(w[c], diagonal))
        P = plus(times(d, s.down[c]), M)
        s.down[c] = plus(times(e, s.down[c]), M)
        diagonal = s.across[c]
        s.across[c] = plus(times(d, Y), plus(P, unit))
        Y = plus(times(e, Y), P)
        total = plus(total, M) if c else M
    edge[0], edge[1] = s.across[width(LOCAL_ALIGNMENT) - 1], Y
    return total
