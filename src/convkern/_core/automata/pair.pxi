# Any pair-HMM, a tile at a time. pair_logs.pyx has the recurrence, and steps.pxi the inner loop.
#
# Range. A tile is TILE antidiagonals of the whole table, within one strip, and has one exponent a
# lane. It puts the largest of the tile's inputs, from above and from the left, at 2^top. There are
# fewer than 2^19 inputs, and arcs are probabilities, so `top` can leave room for all growth. Cells
# also fall, and no cell can be judged negligible: it may be the only one whose state goes on to
# the end. So nothing may underflow. If no flag is raised, every operation on these positive numbers
# had the relative error of one rounding, and the result is as exact as with no limit on the range.
# If one is, x is declined in all lanes. Wide numbers have no such limit.

cdef extern from *:
    """
    #define TILE (IS_WIDE ? 32 : FRACTION_BITS > 23 ? 64 : 16)
    """
    enum: TILE  # A wide mantissa gains at most 13 bits a step, from two weights and 1,000 arcs.


cdef inline vec top(const Job* job) noexcept nogil:
    return splat(BIAS - 20 - (TILE + 1) * job.model.growth)


cdef inline Py_ssize_t tiles_kept(Py_ssize_t rows) noexcept nogil:
    """Return how many tiles a strip can touch. Their exponents are kept in a ring."""
    return (rows + WIDTH) // TILE + 2


cdef bint sweep_pairs(Job* job, Rows* rows) noexcept nogil:
    """Sweep the strip, and say whether the driver asked to give up."""
    cdef Py_ssize_t size = (job.model.depth + 1) * (WIDTH + 1), t = -1, end
    cdef vec exponent = -top(job)
    cdef watch_t saved
    cdef factor edge_factor
    fill(job.cells, 3 * size, zero())
    while t < rows.count + WIDTH:
        end = min(t + TILE - (job.column + t + 1) % TILE, rows.count + WIDTH)
        watch(&saved, job.cells)
        edge_factor = rescale(job, rows, &exponent, t, end)
        sweep_tile(job, rows, exponent, t, end, edge_factor)
        if (unwatch(&saved) and not IS_WIDE) or rows.out_of_range:
            rows.out_of_range = True
            return False
        if beat(job.pulse, (end - t) * job.effort):
            return True
        t = end
    return False


cdef inline vec largest(const num* numbers, Py_ssize_t count) noexcept nogil:
    cdef Py_ssize_t i
    cdef vec a, b, result = splat(0)
    for i in range(0, count - 3, 4):  # In fours, so that few maxima wait for the one before.
        a = vmax(mantissa(numbers[i]), mantissa(numbers[i + 1]))
        b = vmax(mantissa(numbers[i + 2]), mantissa(numbers[i + 3]))
        result = vmax(result, vmax(a, b))
    for i in range(count - count % 4, count):
        result = vmax(result, mantissa(numbers[i]))
    return result


cdef inline factor rescale(
    const Job* job, Rows* rows, vec* current, Py_ssize_t t, Py_ssize_t end
) noexcept nogil:
    """Scale the last two steps for the tile of steps `t` to `end`. Return the edge's factor."""
    cdef Py_ssize_t i, depth = job.model.depth, size = (depth + 1) * (WIDTH + 1)
    cdef vec* stored = &rows.exponents[(job.column + t + 1) // TILE % tiles_kept(rows.count)]
    cdef num* older = cells_of(job, t - 2)
    cdef num* old = cells_of(job, t - 1)
    cdef vec nothing = splat(0), own = nothing, left = nothing, exponent
    if not IS_WIDE and job.column + t >= 0:  # The first tile has only the start, at 2^top.
        own = vmax(largest(older, size), largest(old, size))
        left = largest(rows.edge + (t + 1) * depth, (end - t) * depth)
        exponent = vmax(
            if_less(nothing, own, current[0] + exponent_of(own), splat(NO_EXPONENT)),
            if_less(nothing, left, stored[0] + exponent_of(left), splat(NO_EXPONENT)),
        ) - top(job)
        own = if_less(nothing, own, current[0] - exponent, nothing)
        left = if_less(nothing, left, stored[0] - exponent, nothing)
        current[0] = exponent
        # A factor below this is itself 0, and multiplying by 0 raises no flag.
        rows.out_of_range = any_less(vmin(own, left), splat(2 - 2 * BIAS))
    stored[0] = current[0]
    cdef factor f = factor_of(own)
    if t >= 0:
        for i in range(size):
            older[i], old[i] = scaled(older[i], f), scaled(old[i], f)
    return factor_of(left)


cdef inline void sweep_tile(
    const Job* job, Rows* rows, vec exponent, Py_ssize_t t, Py_ssize_t end, factor edge_factor
) noexcept nogil:
    cdef Py_ssize_t steps, depth = job.model.depth
    cdef num start = one() if IS_WIDE else scaled(one(), factor_of(top(job)))
    cdef bint early
    while t < end:
        early = job.column + t <= 3  # The start is 0 beyond (0,0), and then need not be read.
        if early:
            cells_of(job, t)[1] = start if job.column + t == 0 else zero()
        steps = 1 if early or t >= rows.count else min(end, rows.count) - t
        if depth:
            run_steps(
                states_of(job, t, early), rows.codes + t, rows.edge + t * depth,
                steps, depth, edge_factor,
            )
        if t >= rows.count:
            harvest(job, rows, cells_of(job, t), t - rows.count, exponent)
        t += steps


cdef void harvest(
    const Job* job, Rows* rows, const num* cells, Py_ssize_t c, vec exponent
) noexcept nogil:
    """Column `c` of the strip has reached the last row. Keep K for the y's that end there."""
    cdef Py_ssize_t lane, slot
    cdef vec ending = splat(0)
    for lane in range(LANES):
        lanes_of(&ending)[lane] = job.ys[lane].length == job.column + c
    if not any_less(splat(0), ending):
        return
    cdef num last, total = zero()
    for slot in range(job.model.depth + 1):
        last = spread(weight(job.model, job.model.last_at + slot))
        total = plus(times(last, cells[slot * (WIDTH + 1) + c + 1]), total)
    cdef wide value = widened(total, exponent)
    rows.result.m = if_less(splat(0), ending, value.m, rows.result.m)
    rows.result.e = if_less(splat(0), ending, value.e, rows.result.e)
