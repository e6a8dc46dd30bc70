# Subsequences; subsequence_logs.pyx has the recurrence. `cells` holds the last row of each Aₗ,
# from the column to the left of the strip on. Only Bₗ crosses the edge, since Aₗ follows from it.
# Column c of the strip is kept divided by λᶜ, and the match weights by λ, which leaves
#
#     Bₗ(i,j) = Bₗ(i,j-1) + s·Aₗ₋₁(i-1,j-1)         Aₗ(i,j) = Bₗ(i,j) + λ·Aₗ(i-1,j)
#
# Range. Cells do not grow or fall with the lengths, as those of an alignment do, so there are no
# exponents. An overflow that matters makes the sum infinite or NaN. An underflow loses less than
# the least normal number, τ. Each further letter of a subsequence multiplies that by at most
# G = g(n)·g(m), where g(n) = min(n, 1/(1-λ)) bounds Σ λ^gap. There are at most 8·k·n·m operations
# on the two strands, so the sum loses less than 8·k·n·m·τ·Gᵏ. It is kept if that is below its last
# place, or if no flag was raised, which is how a sum of 0 is known to be exact.

cdef enum:
    CHUNK = 32  # Rows. In each, a wide mantissa gains at most a few bits.


cdef struct Chunk:  # Some rows of a strip, which are swept for two levels at a time.
    Py_ssize_t count
    num* edge
    const num* matches[CHUNK]
    num rows[CHUNK * WIDTH]  # For each row i, A(i-1,j-1) of the last level that was swept.
    num compared[CHUNK * WIDTH]  # The match weights, where there is no table.
    num total


cdef inline num power(const Job* job, Py_ssize_t exponent) noexcept nogil:
    """Return a power of λ, from -WIDEST to WIDEST."""
    return spread(weight(job.model, job.model.powers_at + exponent))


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
    cdef Py_ssize_t c, i = 1, end, depth = job.model.depth
    cdef Chunk chunk
    cdef watch_t saved
    cdef wide total = wide_of(splat(0), splat(0))
    if rows.count <= depth:
        return False
    for c in range(WIDTH):
        job.cells[c] = power(job, -c)
    fill(job.cells + WIDTH, depth * WIDTH, zero())
    while i <= rows.count:
        end, chunk.total = min(i + 8 * CHUNK, rows.count + 1), zero()
        watch(&saved, &chunk)
        while i < end:
            chunk.count, chunk.edge = min(<Py_ssize_t>CHUNK, end - i), rows.edge + i * depth
            sweep_chunk(job, &chunk, rows.codes + i)
            i += chunk.count
        rows.out_of_range |= unwatch(&saved) and not IS_WIDE
        total = wide_plus(total, widened(chunk.total, splat(0)))
        if beat(job.pulse, min(<Py_ssize_t>(8 * CHUNK), rows.count) * job.effort):
            return True
    rows.result = wide_plus(rows.result, total)
    return False


cdef inline void sweep_levels(
    int levels, bint final, const Job* job, Chunk* chunk, Py_ssize_t done
) noexcept nogil:
    """Sweep the chunk for the `levels` after the first `done`, whose rows stay in registers.

    The last of them is handed on in `chunk.rows`, or if `final` gains a letter and is summed.
    """
    cdef Py_ssize_t i, count = chunk.count, depth = job.model.depth, stride = WIDTH if done else 0
    cdef num* kept = job.cells + (done + 1) * WIDTH
    cdef num* edge = chunk.edge + done
    cdef num* out = chunk.rows
    cdef const num* shorter = out if done else job.cells
    cdef const num* s
    cdef num match, diagonal, above, decay = power(job, 1), whole = power(job, WIDTH)
    cdef num A[2][WIDEST]
    cdef num B[2]
    cdef num sums[WIDEST]
    cdef int c, level
    for level in range(levels):
        for c in range(WIDTH):
            A[level][c] = kept[level * WIDTH + c]
    for c in range(WIDTH):
        sums[c] = zero()

    for i in range(count):
        s = chunk.matches[i]
        for level in range(levels):
            B[level] = normalized(edge[level])
        for c in range(WIDTH):
            match, diagonal = s[c], shorter[c]
            for level in range(levels):
                above = A[level][c]
                A[level][c] = plus(times(decay, above), B[level])
                B[level] = plus(times(match, diagonal), B[level])
                diagonal = above
            if final:
                sums[c] = plus(times(match, diagonal), sums[c])
            else:
                out[c] = normalized(diagonal)
        for level in range(levels):
            edge[level] = times(whole, B[level])
        edge, out, shorter = edge + depth, out + WIDTH, shorter + stride

    for level in range(levels):
        for c in range(WIDTH):
            kept[level * WIDTH + c] = normalized(A[level][c])
    if final:
        for c in range(WIDTH):
            chunk.total = plus(times(power(job, c + 1), sums[c]), chunk.total)


cdef inline void sweep_chunk(const Job* job, Chunk* chunk, const int* codes) noexcept nogil:
    cdef Py_ssize_t i, done = 0, depth = job.model.depth
    cdef num match = power(job, -1)
    cdef int c
    if job.model.letters:
        for i in range(chunk.count):
            chunk.matches[i] = job.profile + <Py_ssize_t>codes[i] * WIDTH
    else:
        for i in range(chunk.count):
            chunk.matches[i] = chunk.compared + i * WIDTH
            for c in range(WIDTH):
                chunk.compared[i * WIDTH + c] = num_if_equal(
                    splat(codes[i]), (<const vec*>job.profile)[c], match, zero()
                )
    while depth - done > 2:
        sweep_levels(2, False, job, chunk, done)
        done += 2
    if depth - done == 2:
        sweep_levels(2, True, job, chunk, done)
    elif depth - done == 1:
        sweep_levels(1, True, job, chunk, done)
    else:
        sweep_levels(0, True, job, chunk, done)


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
