# The weights of one row of a strip, from whichever source is the cheapest:
#
#   PROFILE     the lanes share x, so the row is profile[letter of x], built once for the strip;
#   TRANSPOSED  each lane has its own x, and a profile of its own for the letters in that;
#   EQUALITY    there are only matches and mismatches, among any number of tokens;
#   POLYNOMIAL  λ is a short polynomial in the squared distance, which is known to be small;
#   GENERAL     any other λ, and any band.

cdef Source source_of(const Model* model, bint shared) noexcept nogil:
    if model.kind == WARP and (model.terms == 0 or model.band < INFINITY):
        return GENERAL
    if model.kind == WARP:
        return POLYNOMIAL
    if not model.table:
        return EQUALITY
    return PROFILE if shared else TRANSPOSED


cdef inline Py_ssize_t row_vectors(Kind kind) noexcept nogil:
    return width(kind) * PLANES


cdef void reserve_weights(Sweep* job, Arena* arena) noexcept nogil:
    cdef const Model* model = job.model
    cdef Py_ssize_t letters = model.letters + 1  # The last is padding, whose weights are 0.
    job.y_points = <vec*>take(arena, WIDEST * max(1, model.channels) * sizeof(vec))
    job.profile = <num*>take(arena, letters * (BROAD + 1) * sizeof(num))
    if not job.shared:
        job.transposed = <real*>take(arena, letters * padded(WIDEST * PLANES) * sizeof(vec))
        job.lane_letters = <int*>take(arena, letters * LANES * sizeof(int))


cdef inline real coordinate(const Model* model, Py_ssize_t row, Py_ssize_t k) noexcept nogil:
    """Return a channel of a point, or the code of a letter, as the lanes compare it."""
    if model.codes:
        return model.codes[row]
    return (model.points[row * model.channels + k] - model.center[k]) * model.scale


cdef inline Py_ssize_t row_at(Span item, Py_ssize_t position) noexcept nogil:
    """Pad an item by repeating its end."""
    return item.start + min(position, item.length - 1)


cdef inline Py_ssize_t letter_at(const Model* model, Span item, Py_ssize_t position) noexcept nogil:
    """Pad likewise; but where all cells are summed, and after an empty item, with weights of 0."""
    if position >= item.length and (model.kind == LOCAL_ALIGNMENT or item.length == 0):
        return model.letters
    return model.codes[row_at(item, position)]


cdef void load_columns(Sweep* job, Source source, const Span* ys, int columns) noexcept nogil:
    """Prepare the weights of the strip at `job.column`, for one y in each lane."""
    cdef const Model* model = job.model
    cdef const real* table = <const real*>model.table
    cdef Py_ssize_t offsets[LANES + WIDEST]
    cdef Py_ssize_t a, c, k, lane, letters = model.letters + 1
    cdef Py_ssize_t stride = padded(letters * PLANES)
    cdef num* column = job.profile + letters * BROAD
    if source == EQUALITY or model.points:
        for k in range(max(1, model.channels)):
            for c in range(columns):
                for lane in range(LANES):
                    lanes_of(&job.y_points[k * columns + c])[lane] = (
                        coordinate(model, row_at(ys[lane], job.column + c), k)
                        if ys[lane].length else -1
                    )
        return

    if job.shared:
        for c in range(columns):
            for lane in range(LANES):
                offsets[lane] = letter_at(model, ys[lane], job.column + c) * stride
            gather(table, offsets, letters * PLANES, column)
            for a in range(letters):
                job.profile[a * columns + c] = column[a]
        return

    cdef real* target
    for lane in range(LANES):
        for c in range(columns):
            offsets[c] = letter_at(model, ys[lane], job.column + c) * PLANES
        for k in range(job.letter_counts[lane]):
            a = job.lane_letters[lane * letters + k]
            target = job.transposed + transposed_at(model.kind, a, lane)
            for c in range(WIDEST * PLANES):
                if c < columns * PLANES:
                    target[c] = table[a * stride + offsets[c // PLANES] + c % PLANES]


cdef inline Py_ssize_t transposed_at(Kind kind, Py_ssize_t letter, Py_ssize_t lane) noexcept nogil:
    return (letter * LANES + lane) * padded(row_vectors(kind))


cdef inline vec x_at(const Sweep* job, Py_ssize_t index) noexcept nogil:
    return splat(job.x_points[index]) if job.shared else (<const vec*>job.x_points)[index]


cdef inline void row_weights(
    Kind kind, Source source, const Sweep* job, Py_ssize_t i, num* w
) noexcept nogil:
    """For any source but PROFILE, which needs no copy."""
    cdef int c
    cdef vec x
    if source == TRANSPOSED:
        gather(job.transposed, job.x_offsets + i * LANES, row_vectors(kind), w)
    elif source == EQUALITY:
        x = x_at(job, i)
        for c in range(width(kind)):
            w[c] = num_if_equal(x, job.y_points[c], job.match, job.mismatch)
    elif source == POLYNOMIAL:
        polynomial(job, i, <vec*>w)
    else:
        general_weights(job, i, w)


cdef inline void polynomial(const Sweep* job, Py_ssize_t i, vec* p) noexcept nogil:
    cdef const double* coefficients = job.model.coefficients
    cdef int c, k
    cdef vec t[WIDEST]
    cdef vec coefficient
    squared_distances(job, i, -job.model.middle, t)
    for c in range(width(WARP)):
        p[c] = splat(coefficients[0]) * t[c] + splat(coefficients[1])
    for k in range(2, job.model.terms):
        coefficient = splat(coefficients[k])
        for c in range(width(WARP)):
            p[c] = p[c] * t[c] + coefficient


cdef inline void squared_distances(
    const Sweep* job, Py_ssize_t i, real start, vec* t
) noexcept nogil:
    cdef Py_ssize_t k, channels = job.model.channels
    cdef int c
    cdef vec x = x_at(job, i * channels), difference
    for c in range(width(WARP)):
        difference = x - job.y_points[c]
        t[c] = difference * difference + splat(start)
    for k in range(1, channels):
        x = x_at(job, i * channels + k)
        for c in range(width(WARP)):
            difference = x - job.y_points[k * width(WARP) + c]
            t[c] = difference * difference + t[c]


cdef inline void load_band(Sweep* job, Py_ssize_t first, Py_ssize_t end) noexcept nogil:
    """Work out the band's weights for a tile. They are constant along its diagonals."""
    cdef int k
    cdef double band = job.model.band, lag = first - job.column - WIDEST
    job.first_row = first
    for k in range(<int>(end - first) + WIDEST):
        job.shares[k] = max(0.0, band - fabs(lag + k)) * (1 / band) if band < INFINITY else 1


cdef inline void general_weights(const Sweep* job, Py_ssize_t i, num* w) noexcept nogil:
    cdef const Model* model = job.model
    cdef const real* share = job.shares + WIDEST + i - job.first_row  # Column c has share[-c].
    cdef int c
    cdef vec t[WIDEST]
    cdef vec z, k, g

    if model.codes:
        if job.shared:
            for c in range(width(WARP)):
                w[c] = job.profile[job.x_codes[i] * width(WARP) + c]
        else:
            gather(job.transposed, job.x_offsets + i * LANES, row_vectors(WARP), w)
        if model.band < INFINITY:
            for c in range(width(WARP)):
                z = splat(fabs(<double>(i - job.column - c)) / model.band)
                g = splat(share[-c]) / (splat(1) + z * plain(w[c]))
                w[c] = times(w[c], as_weight(g, splat(0)))
        return

    if model.terms and not IS_WIDE:  # With a band, the polynomial is exp(-t).
        polynomial(job, i, t)
        for c in range(width(WARP)):
            g = splat(share[-c]) * t[c]
            (<vec*>w)[c] = g if model.gaussian else g / (splat(2) - g)
        return

    squared_distances(job, i, 0, t)
    for c in range(width(WARP)):
        z = vmax(t[c] * splat(-model.stretch * M_LOG2E), splat(NO_EXPONENT))
        k = (z - splat(CK_MAGIC)) + splat(CK_MAGIC)
        z = vmin(vmax(z - k, splat(-1)), splat(1)) if IS_WIDE else z - k
        g = splat(share[-c]) * two_to_fraction(z)
        if not model.gaussian:
            g = g / (splat(2) - lowered(g, k))
        if not IS_WIDE:  # A weight that underflowed would pass for one outside the band.
            g = if_less(k, splat(SAFE_EXPONENT + 30), splat(NAN), g)
        w[c] = as_weight(g, k) if model.band < INFINITY else num_of(g, k)


cdef inline num as_weight(vec m, vec e) noexcept nogil:
    """Return m·2^e, where m may be tiny or 0."""
    cdef wide normal
    if not IS_WIDE:
        return num_of(m, e)
    normal = wide_of(m, e)
    return num_of(vmax(normal.m, splat(1)), normal.e)


cdef inline vec two_to_fraction(vec r) noexcept nogil:
    """Return 2^r for |r| <= ½, by Taylor's series, to 1e-14 or 1e-8."""
    cdef int k, degree = 11 if FRACTION_BITS > 23 else 7
    cdef double term = 1
    for k in range(1, degree + 1):
        term *= M_LN2 / k
    cdef vec p = splat(term)
    for k in range(degree, 0, -1):
        term *= k / M_LN2
        p = p * r + splat(term if k > 1 else 1)
    return p
