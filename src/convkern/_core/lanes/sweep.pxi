# Sweeping rows over a strip, a tile at a time. Each tile has one exponent a lane.

cdef inline factor rescale(
    Kind kind, Strip* s, num* edge, Py_ssize_t rows, vec* edge_exponent, const Model* model
) noexcept nogil:
    """Scale the strip so that the next tile starts between 2^floor and 2^(floor + 2·slack).

    Return the factor for the tile's edge.
    """
    cdef Py_ssize_t c
    cdef vec exponent = s.exponent, floor = splat(model.floor + model.slack), drift
    if kind == WARP:  # Its corner is 0 in row 0, in column 0 and outside a band.
        exponent = vmax(
            exponent + exponent_of(vmax(mantissa(s.corner), mantissa(s.across[0]))),
            edge_exponent[0] + exponent_of(mantissa(edge[0])),
        ) - floor
    else:
        exponent += exponent_of(mantissa(s.corner)) - floor
    drift = edge_exponent[0] - exponent
    cdef factor f = factor_of(drift)
    if roomy():
        if any_less(splat(model.slack), vmax(drift, -drift)):
            for c in range(rows * edge_states(kind)):
                edge[c] = scaled(edge[c], f)
        else:
            exponent = edge_exponent[0]
            if not any_less(splat(0), vmax(s.exponent - exponent, exponent - s.exponent)):
                return f
    cdef factor own = factor_of(s.exponent - exponent)
    s.exponent = edge_exponent[0] = exponent
    s.corner = scaled(s.corner, own)
    for c in range(width(kind)):
        s.across[c] = scaled(s.across[c], own)
        if has_down(kind):
            s.down[c] = scaled(s.down[c], own)
    return f


cdef inline void sweep_as(
    Kind kind, Source source, Sweep* job, bint fresh, Py_ssize_t i, Py_ssize_t rows, Py_ssize_t tile
) noexcept nogil:
    """Sweep rows `i` to `rows`, the first of which is in `tile`. `fresh` starts from row 0.

    It is inlined for constant `kind` and `source`, and the local copy of the strip then lives in
    registers.
    """
    cdef Strip s
    cdef num computed[WIDEST]
    cdef const num* w = computed
    cdef const num* profile = job.profile
    cdef const int* x = job.x_codes
    cdef num* edge = job.edge
    cdef num d = job.open, e = job.extend, unit, part
    cdef wide total = wide_of(splat(0), splat(0))
    cdef vec least = splat(INFINITY)
    cdef const Model* model = job.model
    cdef vec* exponent
    cdef factor f
    cdef Py_ssize_t end
    if fresh:
        start_strip(kind, &s, job.column == 0)
    else:
        copy_strip(kind, &s, &job.strip, True)

    while i < rows:
        end = min(job.cuts[tile], rows)
        exponent = job.edge_exponents + tile
        f = rescale(kind, &s, edge + i * edge_states(kind), end - i, exponent, model)
        unit, part = scaled(one(), factor_of(-s.exponent)), zero()
        if source == GENERAL:
            load_band(job, i, end)
        while i < end:
            if source == PROFILE:
                w = profile + x[i] * <Py_ssize_t>width(kind)
            else:
                row_weights(kind, source, job, i, computed)
            if kind == SOFT_EDIT:
                soft_edit_row(&s, w, edge + i, f)
            elif kind == PAIR_HMM:
                pair_hmm_row(&s, w, edge + i, f)
            elif kind == LOCAL_ALIGNMENT:
                part = plus(part, local_alignment_row(&s, w, edge + 2 * i, f, d, e, unit))
            else:
                least = warp_row(&s, w, edge + i, f, least, source == GENERAL)
            i += 1
        if kind == LOCAL_ALIGNMENT:
            total = wide_plus(total, widened(part, s.exponent))
        tile += 1

    copy_strip(kind, &job.strip, &s, not fresh)  # No more rows follow those of a fresh sweep.
    if kind == LOCAL_ALIGNMENT:
        job.total = total
    if kind == WARP:
        job.least = least


cdef inline void copy_strip(Kind kind, Strip* target, const Strip* s, bint whole) noexcept nogil:
    cdef int c
    target.exponent, target.corner = s.exponent, s.corner
    for c in range(width(kind)):
        target.across[c] = s.across[c]
        if has_down(kind) and whole:
            target.down[c] = s.down[c]


cdef inline void sweep_table(
    Kind kind, Source source, Sweep* job, bint fresh, Py_ssize_t i, Py_ssize_t rows, Py_ssize_t tile
) noexcept nogil:
    if source == PROFILE and (IS_WIDE or kind != LOCAL_ALIGNMENT):  # Else see local_tilted.pxi.
        sweep_as(kind, PROFILE, job, fresh, i, rows, tile)
    elif source == EQUALITY and kind != LOCAL_ALIGNMENT:  # Its padding must weigh 0.
        sweep_as(kind, EQUALITY, job, fresh, i, rows, tile)
    else:
        sweep_as(kind, TRANSPOSED, job, fresh, i, rows, tile)


cdef void sweep(
    Source source, Sweep* job, bint fresh, Py_ssize_t i, Py_ssize_t rows, Py_ssize_t tile
) noexcept nogil:
    cdef Kind kind = job.model.kind
    if source == POLYNOMIAL and not IS_WIDE:
        sweep_as(WARP, POLYNOMIAL, job, fresh, i, rows, tile)
    elif kind == WARP:
        sweep_as(WARP, GENERAL, job, fresh, i, rows, tile)
    elif kind == SOFT_EDIT:
        sweep_table(SOFT_EDIT, source, job, fresh, i, rows, tile)
    elif kind == PAIR_HMM:
        sweep_table(PAIR_HMM, source, job, fresh, i, rows, tile)
    else:
        sweep_table(LOCAL_ALIGNMENT, source, job, fresh, i, rows, tile)


cdef void begin(Sweep* job, const Model* model, bint shared) noexcept nogil:
    job.model, job.shared, job.column = model, shared, 0
    job.match, job.mismatch = from_log(model.match), from_log(model.mismatch)
    job.open, job.extend = from_log(model.open), from_log(model.extend)


cdef inline wide harvest(const Sweep* job, wide result, vec remaining, bint ending) noexcept nogil:
    """Add the swept strip's part of K to `result`, and make it NaN where the range was left.

    `remaining` is each lane's columns from the strip's first on. `ending` says that the last row
    was swept, so that lanes whose last column is in the strip are complete.
    """
    cdef Kind kind = job.model.kind
    cdef int c, columns = width(kind)
    cdef num last = zero()
    cdef wide total
    if kind == LOCAL_ALIGNMENT:
        total.m = if_less(splat(0), remaining, job.total.m, splat(0))
        total.e = if_less(splat(0), remaining, job.total.e, splat(NO_EXPONENT))
        return wide_plus(result, total)
    if ending:
        for c in range(columns):
            last = num_if_equal(remaining, splat(c + 1), job.strip.across[c], last)
        result = wide_plus(result, widened(last, job.strip.exponent))
    # Noticing an overflow now, and not in the result, saves the rest of the work.
    cdef vec spoilt = splat(0) * mantissa(job.strip.across[0])
    if kind == WARP:
        spoilt = if_less(job.least, lowered(splat(1), splat(SAFE_EXPONENT)), splat(NAN), spoilt)
    result.m += if_less(splat(0), remaining, spoilt, splat(0))
    return result
