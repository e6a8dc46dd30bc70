# Sweeping rows over a strip, a tile at a time. Each tile has one exponent a lane.

cdef inline factor rescale(
    Kind kind, int columns, Strip* s, num* edge, Py_ssize_t rows, vec* edge_exponent,
    const Model* model,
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
    for c in range(columns):
        s.across[c] = scaled(s.across[c], own)
        if has_down(kind):
            s.down[c] = scaled(s.down[c], own)
    return f


cdef inline void sweep_as(
    Kind kind, Source source, int columns, Sweep* job, Strip* s,
    Py_ssize_t i, Py_ssize_t rows, Py_ssize_t tile,
) noexcept nogil:
    """Sweep rows `i` to `rows`, the first of which is in `tile`.

    It is inlined for constants as the first three arguments. A local `s` then lives in registers.
    """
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

    while i < rows:
        end = min(job.cuts[tile], rows)
        exponent = job.edge_exponents + tile
        f = rescale(kind, columns, s, edge + i * edge_states(kind), end - i, exponent, model)
        unit, part = scaled(one(), factor_of(-s.exponent)), zero()
        if source == GENERAL:
            load_band(job, i, end)
        while i < end:
            if source == PROFILE:
                w = profile + x[i] * <Py_ssize_t>columns
            else:
                row_weights(kind, source, job, i, computed)
            if kind == SOFT_EDIT:
                soft_edit_row(s, columns, w, edge + i, f)
            elif kind == PAIR_HMM:
                pair_hmm_row(s, columns, w, edge + i, f)
            elif kind == LOCAL_ALIGNMENT:
                part = plus(part, local_alignment_row(s, w, edge + 2 * i, f, d, e, unit))
            else:
                least = warp_row(s, w, edge + i, f, least, source == GENERAL)
            i += 1
        if kind == LOCAL_ALIGNMENT:
            total = wide_plus(total, widened(part, s.exponent))
        tile += 1

    if kind == LOCAL_ALIGNMENT:
        job.total = total
    if kind == WARP:
        job.least = least


cdef void begin(Sweep* job, const Model* model, bint shared) noexcept nogil:
    job.model, job.shared, job.column = model, shared, 0
    job.match, job.mismatch = from_log(model.match), from_log(model.mismatch)
    job.open, job.extend = from_log(model.open), from_log(model.extend)


cdef inline wide harvest(
    Kind kind, int columns, const Sweep* job, const Strip* s,
    wide result, vec remaining, bint ending,
) noexcept nogil:
    """Add the swept strip's part of K to `result`, and make it NaN where the range was left.

    `remaining` is each lane's columns from the strip's first on. `ending` says that the last row
    was swept, so that lanes whose last column is in the strip are complete.
    """
    cdef int c
    cdef num last = zero()
    cdef wide total
    if kind == LOCAL_ALIGNMENT:
        total.m = if_less(splat(0), remaining, job.total.m, splat(0))
        total.e = if_less(splat(0), remaining, job.total.e, splat(NO_EXPONENT))
        return wide_plus(result, total)
    if ending:
        for c in range(columns):
            last = num_if_equal(remaining, splat(c + 1), s.across[c], last)
        result = wide_plus(result, widened(last, s.exponent))
    # Noticing an overflow now, and not in the result, saves the rest of the work.
    cdef vec spoilt = splat(0) * mantissa(s.across[0])
    if kind == WARP:
        spoilt = if_less(job.least, lowered(splat(1), splat(SAFE_EXPONENT)), splat(NAN), spoilt)
    result.m += if_less(splat(0), remaining, spoilt, splat(0))
    return result
