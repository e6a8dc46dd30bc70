# Local alignment in three multiply-adds and three additions a cell, for lanes that share x.
# It is the recurrence of local_alignment.pxi, with two changes.
#
# 1. The 1 in T is not added. Every M gets the constant b = (1-e)²ρ² instead, with ρ = 1/(1-e+d),
#    which the multiplication has room for. X and Y start from, and keep, the offsets (1-e)ρ² and ρ,
#    and these leave exactly 1 in T. The b's are taken from the total afterwards.
# 2. Cell (r,c) of a tile is divided by e^(r+c), so that X and Y are plain running sums. The M's of
#    an anti-diagonal then have one weight, and are added up before it is applied.
#
#     M = (w/e²)·T(r-1,c-1) + b/e^(r+c)        P = M + (d/e)·X          T = P + (d/e)·Y
#     X(r+1,c) = X + M                         Y(r,c+1) = Y + P
#
# The edge is left as the last column has it, e^-width above what the next strip needs. For T, the
# profile's first column makes up for that.
#
# Range: as in local_alignment.pxi, except that no cell falls by e a step, and any may rise by 1/e.
# Accuracy: the subtraction leaves a few roundings of b·n·(m + width), so a pair whose K is not well
# above that is declined.

cdef struct Tilt:
    real falling[TALLEST + WIDEST + 1]  # e^k
    real rising[TALLEST + WIDEST + 1]  # e^-k
    real unscaled[TALLEST + WIDEST + 1]  # b/e^k
    double b
    double x_offset
    double y_offset
    vec ratio  # d/e
    vec untilt  # With the next, e^height as a mantissa and an exponent.
    vec untilt_exponent
    vec sources[TALLEST + WIDEST + 1]  # b/e^k, in a tile whose exponent is `sources_exponent`.
    vec sources_exponent


cdef void begin_tilt(Tilt* tilt, const Model* model) noexcept nogil:
    cdef int k, exponent
    cdef double e = exp(model.extend), power = 1
    cdef double rho = 1 / (exp(model.open) - expm1(model.extend))
    cdef double share = -expm1(model.extend) * rho
    for k in range(model.height + WIDEST + 1):
        tilt.falling[k], tilt.rising[k], tilt.unscaled[k] = power, 1 / power, share * share / power
        power *= e
    tilt.b, tilt.x_offset, tilt.y_offset = share * share, e * share * rho, e * rho
    tilt.ratio = splat(exp(model.open - model.extend))
    tilt.untilt = splat(frexp(exp(model.height * model.extend), &exponent))
    tilt.untilt_exponent = splat(exponent)
    tilt.sources_exponent = splat(NO_EXPONENT)


cdef void tilt_profile(const Tilt* tilt, const Model* model, vec* profile) noexcept nogil:
    cdef Py_ssize_t a, c, columns = width(LOCAL_ALIGNMENT)
    for a in range(model.letters):
        for c in range(columns):
            profile[a * columns + c] *= splat(tilt.rising[2] if c else tilt.falling[columns - 2])


cdef void tilt_edge(const Tilt* tilt, int height, vec* edge, Py_ssize_t rows) noexcept nogil:
    """Set column 0."""
    cdef Py_ssize_t i, r = 0, columns = width(LOCAL_ALIGNMENT)
    for i in range(rows):
        edge[2 * i] = splat(tilt.rising[r + columns - 1])
        edge[2 * i + 1] = splat(tilt.y_offset * tilt.rising[r + columns])
        r = r + 1 if r + 1 < height else 0


cdef void sweep_tilted(Sweep* job, Tilt* tilt, Py_ssize_t rows) noexcept nogil:
    """Sweep all rows, in tiles of one height, and leave the sum of M in `job.total`."""
    cdef const Model* model = job.model
    cdef Strip s
    cdef vec sums[WIDEST]  # Of the anti-diagonals that pass through each column of the last row.
    cdef int c, r, height, columns = width(LOCAL_ALIGNMENT)
    cdef vec* T = <vec*>s.across
    cdef vec* X = <vec*>s.down
    cdef vec* corner = <vec*>&s.corner
    cdef vec* edge = <vec*>job.edge
    cdef vec* exponent = job.edge_exponents
    cdef const vec* w
    cdef const vec* profile = <const vec*>job.profile
    cdef const int* x = job.x_codes
    cdef vec ratio = tilt.ratio, across = splat(tilt.falling[columns]), M, P, Y, part, drift
    cdef wide total = wide_of(splat(0), splat(0))
    cdef factor f, unit

    s.exponent, corner[0] = splat(0), splat(tilt.rising[columns - 2])
    for c in range(columns):
        T[c] = splat(tilt.rising[c - 1] if c else tilt.falling[1])
        X[c] = splat(tilt.x_offset * tilt.rising[c])

    cdef Py_ssize_t left = rows
    while left > 0:
        height = min(left, model.height)
        f = rescale(LOCAL_ALIGNMENT, columns, &s, <num*>edge, height, exponent, model)
        drift = s.exponent - tilt.sources_exponent
        unit = factor_of(-s.exponent)
        if not roomy() or any_less(splat(0), vmax(drift, -drift)):
            # Where the exponent changes with most tiles, each row makes the next one.
            tilt.sources_exponent = s.exponent
            for r in range(columns + model.height * roomy()):
                tilt.sources[r] = vscaled(splat(tilt.unscaled[r]), unit)
        part = splat(0)
        for c in range(columns):
            sums[c] = splat(0)

        for r in range(height):
            w = profile + x[r] * <Py_ssize_t>columns
            Y = across * mantissa(entering((<num*>edge)[1], f))
            M = w[0] * corner[0] + tilt.sources[r]
            s.corner = entering((<num*>edge)[0], f)
            # In this order each multiply-add overwrites an operand that is not needed again.
            for c in range(columns):
                sums[c] = sums[c + 1] + M if c + 1 < columns else M
                X[c], P = X[c] + M, ratio * X[c] + M
                if c + 1 < columns:
                    M = w[c + 1] * T[c] + tilt.sources[r + c + 1]
                Y, T[c] = Y + P, ratio * Y + P
            if not roomy():
                tilt.sources[r + columns] = vscaled(splat(tilt.unscaled[r + columns]), unit)
            part += sums[0] * splat(tilt.falling[r])
            edge[0], edge[1] = T[columns - 1], Y
            edge += 2

        for c in range(1, columns):
            part += sums[c] * splat(tilt.falling[height - 1 + c])
        total = wide_plus(total, wide_of(part, s.exponent))
        s.exponent += tilt.untilt_exponent
        corner[0] *= tilt.untilt
        for c in range(columns):
            T[c] *= tilt.untilt
            X[c] *= tilt.untilt
        x, exponent, left = x + height, exponent + 1, left - height

    # The second argument of vmax is the one whose NaN survives.
    total.m = vmax(splat(0), total.m - vscaled(splat(tilt.b * rows * columns), factor_of(-total.e)))
    job.total = wide_of(total.m, total.e) if rows else wide_of(splat(0), splat(0))


cdef inline double least_tilted_log(const Tilt* tilt, Py_ssize_t widest) noexcept nogil:
    """Return the log K above which 16 roundings of all the b's are within the accuracy bound."""
    return log(tilt.b * (widest + WIDEST) * (2e-4 if BIAS > 127 else 1))
