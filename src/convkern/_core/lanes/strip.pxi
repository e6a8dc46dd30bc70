# A strip is a few neighbouring columns, held in registers while all rows are swept over them.

cdef enum:
    WIDEST = 8  # The most that `width` gives.
    BROAD = 12  # The columns of the only wider strips; see `strip_width` in across.pxi.
    TALLEST = 128  # The most rows in a tile.


cdef enum Source:  # Where the weight of a cell comes from; see weights.pxi.
    PROFILE
    TRANSPOSED
    EQUALITY
    POLYNOMIAL
    GENERAL


cdef struct Strip:  # The last row swept. The true values are these times 2^exponent.
    vec exponent
    num corner  # `across`, in the column to the left of the strip.
    num across[BROAD]  # What the next row reads diagonally.
    num down[BROAD]  # What only the same column reads, if anything.


cdef struct Sweep:  # Some rows of x against the strip's columns of y.
    wide total  # The sum of M, for local alignment.
    vec least  # The least cell, for warping.
    num match
    num mismatch
    num open
    num extend

    const Model* model
    const Py_ssize_t* cuts  # The rows at which tiles end.
    num* edge  # For each row, what crosses from one strip to the next.
    vec* edge_exponents  # One for each tile.
    Py_ssize_t column  # The number of columns to the left of the strip.

    bint shared  # Whether the lanes have the same x. If not, a row has a vector of its own.
    const int* x_codes
    const real* x_points
    const Py_ssize_t* x_offsets
    vec* y_points
    Py_ssize_t first_row  # Of the tile that `shares`, the band's weights, are for.
    real shares[TALLEST + WIDEST]
    num* profile
    real* transposed
    int* lane_letters  # The distinct letters in each lane's rows.
    int letter_counts[LANES]


cdef inline int width(Kind kind) noexcept nogil:
    """Return the most columns that leave room in the registers for the arithmetic."""
    if IS_WIDE:
        return 4
    return WIDEST if REGISTERS == 32 or kind == SOFT_EDIT or kind == WARP else 4


cdef inline bint roomy() noexcept nogil:
    """Say whether the range is so large that most tiles keep their left neighbour's exponent."""
    return BIAS > 127 and not IS_WIDE


cdef inline num entering(num value, factor f) noexcept nogil:
    """Bring a value of the edge to the tile's exponent, unless `rescale` has seen to that."""
    return value if roomy() else scaled(value, f)


cdef inline int edge_states(Kind kind) noexcept nogil:
    return 2 if kind == LOCAL_ALIGNMENT else 1


cdef inline bint has_down(Kind kind) noexcept nogil:
    return kind == PAIR_HMM or kind == LOCAL_ALIGNMENT


cdef inline void start_strip(Kind kind, int columns, Strip* strip, bint leftmost) noexcept nogil:
    """Set row 0. With the gap weights divided out it is all ones, except for warping."""
    cdef int c
    cdef bint empty = kind == WARP and not leftmost
    strip.exponent = splat(NO_EXPONENT if empty else 0)
    strip.corner = zero() if empty else one()
    for c in range(columns):
        strip.across[c] = zero() if kind == WARP else one()
        strip.down[c] = zero()


cdef void start_edge(Kind kind, num* edge, Py_ssize_t rows) noexcept nogil:
    """Set column 0."""
    cdef Py_ssize_t i
    cdef num first = zero() if kind == WARP else one()
    for i in range(rows):
        edge[i * edge_states(kind)] = first
        if edge_states(kind) == 2:
            edge[2 * i + 1] = zero()


cdef void start_exponents(Kind kind, vec* exponents, Py_ssize_t tiles) noexcept nogil:
    """Set those of column 0."""
    cdef Py_ssize_t i
    for i in range(tiles):
        exponents[i] = splat(NO_EXPONENT if kind == WARP else 0)


cdef Py_ssize_t cut_tiles(
    const Model* model, Py_ssize_t rows, Py_ssize_t columns, Py_ssize_t* cuts
) noexcept nogil:
    """Cut `rows` into tiles that are expected to stay in range, and return how many there are.

    In a global alignment with m columns, row i has about m/i times the paths of the row above, so
    the top tiles are lower. The cuts only decide how often a pair has to be redone.
    """
    cdef Py_ssize_t count = 0, i = 0
    cdef double bits
    cdef int height = model.height if model.kind == LOCAL_ALIGNMENT else 0
    while i < rows:
        if height < model.height:
            bits = model.growth + log2(2 + columns / (i + 3.0))
            height = <int>max(1.0, min(<double>model.height, model.headroom / bits))
        i += height
        cuts[count] = i
        count += 1
    return count
