# Subsequences; subsequence_logs.pyx has the recurrence. `cells` holds the last row of each Aₗ, from
# the column to the left of the strip on. Only Bₗ crosses the edge, since Aₗ follows from it.
#
# Range. Cells do not grow or fall with the lengths, as those of an alignment do, so there are no
# exponents. An overflow that matters makes the sum infinite or NaN. An underflow loses less than
# the least normal number, τ. Each further letter of a subsequence multiplies that by at most
# G = g(n)·g(m), where g(n) = min(n, 1/(1-λ)) bounds Σ λ^gap. There are at most 8·k·n·m operations
# on the two strands, so the sum loses less than 8·k·n·m·τ·Gᵏ. It is kept if that is below its last
# place, or if no flag was raised, which is how a sum of 0 is known to be exact.

cdef enum:
    # Rows between looks at the driver. In each, a wide mantissa gains about two bits.
    STRETCH = 128


cdef void load_matches(Job* job) noexcept nogil:
    cdef Py_ssize_t c, lane, j
    if job.model.letters:
        load_table(job, 0, job.model.letters, job.column, job.profile)
        return
    for c in range(WIDTH):
        j = job.column + c
        for lane in range(LANES):
            (<real*>job.profile)[c * LANES + lane] = (
                job.model.codes[job.ys[lane].start + j] if j < job.ys[lane].length else -1
            )


cdef bint sweep_subsequences(Job* job, Rows* rows) noexcept nogil:
    """Sweep the strip, and say whether the driver asked to give up."""
    cdef Py_ssize_t i = 1, end, cell, size = job.model.k * (WIDTH + 1)
    cdef watch_t saved
    cdef wide total = wide_of(splat(0), splat(0))
    if rows.count < job.model.k:
        return False
    fill(job.cells, WIDTH + 1, one())
    fill(job.cells + WIDTH + 1, size - WIDTH - 1, zero())
    while i <= rows.count:
        end = min(i + STRETCH, rows.count + 1)
        watch(&saved)
        sweep_stretch(job, rows, i, end, job.cells + size)
        rows.out_of_range |= unwatch(&saved) and not IS_WIDE
        total = wide_plus(total, widened(job.cells[size], splat(0)))
        if IS_WIDE:
            for cell in range(size):
                job.cells[cell] = scaled(job.cells[cell], factor_of(splat(0)))
        if beat(job.pulse, (end - i) * job.effort):
            return True
        i = end
    rows.result = wide_plus(rows.result, total)
    return False


cdef inline void sweep_stretch(
    const Job* job, const Rows* rows, Py_ssize_t i, Py_ssize_t end, num* total
) noexcept nogil:
    cdef Py_ssize_t level, depth = job.model.depth
    cdef bint tabled = job.model.letters
    cdef const num* profile = job.profile
    cdef const num* shorter
    cdef num* A
    cdef num* edge = rows.edge + i * depth
    cdef num B, decay = spread(weight(job.model, job.model.last_at))
    cdef num s[WIDEST]
    cdef num sums[2]
    cdef int c
    sums[0] = sums[1] = zero()
    while i < end:
        if tabled:
            for c in range(WIDTH):
                s[c] = profile[<Py_ssize_t>rows.codes[i] * WIDTH + c]
        else:
            for c in range(WIDTH):
                s[c] = num_if_equal(splat(rows.codes[i]), (<const vec*>profile)[c], one(), zero())
        A = job.cells + depth * (WIDTH + 1)
        for c in range(WIDTH):
            sums[c % 2] = plus(times(s[c], A[c]), sums[c % 2])
        # Longer subsequences go first, while the shorter ones' row is still that of i - 1.
        for level in range(depth):
            shorter = A - (WIDTH + 1)
            B = scaled(edge[level], factor_of(splat(0))) if IS_WIDE else edge[level]
            A[0] = plus(times(decay, A[0]), B)
            for c in range(WIDTH):
                B = plus(times(s[c], shorter[c]), times(decay, B))
                A[c + 1] = plus(times(decay, A[c + 1]), B)
            edge[level] = B
            A -= WIDTH + 1
        edge += depth
        i += 1
    total[0] = plus(sums[0], sums[1])


cdef void settle_subsequences(const Job* job, const Rows* rows, double* logs) noexcept nogil:
    """Decline the sums that underflow could have changed, and multiply the rest by λ²ᵏ."""
    cdef double m, n = rows.count, k = job.model.k, reach, lost
    cdef int lane
    for lane in range(LANES):
        m = job.ys[lane].length
        if rows.out_of_range and m >= k:
            reach = 1 / max(-expm1(job.model.log_decay), 1e-100)
            lost = log(8 * k * n * m) + (1 - BIAS) * M_LN2 + k * log(min(n, reach) * min(m, reach))
            if logs[lane] < lost + FRACTION_BITS * M_LN2:
                logs[lane] = NAN
        logs[lane] += 2 * k * job.model.log_decay
