# Any pair-HMM; pair_logs.pyx has the recurrence.
#
# A strip is swept by antidiagonals. At step t, column c of the strip is in row t - c. The cells of
# a step do not depend on each other, whatever the arcs are, so each arc is read once for all of
# them. `cells` holds three steps, each with WIDTH + 1 numbers a slot: the first is the cell to
# the left of the strip. Nothing flows into the cells above and to the left of the table, and
# nothing flows back from those below it and to its right.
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


cdef struct Wave:
    num* older
    num* old
    num* new
    vec exponent


cdef inline Py_ssize_t tiles_kept(Py_ssize_t rows) noexcept nogil:
    """Return how many tiles a strip can touch. Their exponents are kept in a ring."""
    return (rows + WIDTH) // TILE + 2


cdef void link_states(Job* job) noexcept nogil:
    cdef const Model* model = job.model
    cdef Py_ssize_t s, arc, first, end
    cdef State* state
    for s in range(model.states):
        state, first, end = job.states + s, model.bounds[s], model.bounds[s + 1]
        state.arcs, state.end = job.arcs + first, job.arcs + end
        state.profile = job.profile + model.profiles[s] if model.profiles[s] >= 0 else NULL
        state.di, state.dj = model.steps[2 * s], model.steps[2 * s + 1]
        state.ends_slot = s + 1 == model.states or model.slots[s + 1] != model.slots[s]
        for arc in range(first, end):
            job.arcs[arc].source = (model.sources[arc] * (WIDTH + 1) + 1 - state.dj) * sizeof(num)
            memcpy(job.arcs[arc].weight, weight(model, model.arcs_at + arc), PLANES * sizeof(real))
        state[model.states] = state[0]
        state[model.states].arcs += model.sources[first] == 0 and first + 1 < end


cdef void load_emissions(Job* job) noexcept nogil:
    cdef const Model* model = job.model
    cdef Py_ssize_t s, a, loaded = -1, letters = model.letters
    cdef num* profile
    for s in range(model.states):
        if model.profiles[s] <= loaded:  # It has none, or shares that of an earlier state.
            continue
        loaded = model.profiles[s]
        profile = job.profile + loaded
        if not job.states[s].di:
            load_table(job, model.tables[s], 1, job.column - 1, profile)
        elif job.states[s].dj:
            load_table(job, model.tables[s], letters, job.column - 1, profile)
            fill(profile + letters * WIDTH, WIDTH, zero())
        elif job.column == 0:
            for a in range(letters):
                profile[a] = spread(weight(model, model.tables[s] + a))
            profile[letters] = zero()


cdef bint sweep_pairs(Job* job, Rows* rows) noexcept nogil:
    """Sweep the strip, and say whether the driver asked to give up."""
    cdef Py_ssize_t size = (job.model.depth + 1) * (WIDTH + 1), t = -1, end
    cdef Wave wave = Wave(job.cells, job.cells + size, job.cells + 2 * size, -top(job))
    cdef watch_t saved
    cdef factor edge_factor
    fill(job.cells, 3 * size, zero())
    while t < rows.count + WIDTH:
        end = min(t + TILE - (job.column + t + 1) % TILE, rows.count + WIDTH)
        watch(&saved, job.cells)
        edge_factor = rescale(job, rows, &wave, t, end)
        sweep_tile(job, rows, &wave, t, end, edge_factor)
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
    const Job* job, Rows* rows, Wave* wave, Py_ssize_t t, Py_ssize_t end
) noexcept nogil:
    """Scale the last two steps for the tile of steps `t` to `end`. Return the edge's factor."""
    cdef Py_ssize_t i, depth = job.model.depth, size = (depth + 1) * (WIDTH + 1)
    cdef vec* stored = &rows.exponents[(job.column + t + 1) // TILE % tiles_kept(rows.count)]
    cdef vec nothing = splat(0), own = nothing, left = nothing, exponent
    if not IS_WIDE and job.column + t >= 0:  # The first tile has only the start, at 2^top.
        own = vmax(largest(wave.old, size), largest(wave.new, size))
        left = largest(rows.edge + (t + 1) * depth, (end - t) * depth)
        exponent = vmax(
            if_less(nothing, own, wave.exponent + exponent_of(own), splat(NO_EXPONENT)),
            if_less(nothing, left, stored[0] + exponent_of(left), splat(NO_EXPONENT)),
        ) - top(job)
        own = if_less(nothing, own, wave.exponent - exponent, nothing)
        left = if_less(nothing, left, stored[0] - exponent, nothing)
        wave.exponent = exponent
        # A factor below this is itself 0, and multiplying by 0 raises no flag.
        rows.out_of_range = any_less(vmin(own, left), splat(2 - 2 * BIAS))
    stored[0] = wave.exponent
    cdef factor f = factor_of(own)
    if t >= 0:
        for i in range(size):
            wave.old[i], wave.new[i] = scaled(wave.old[i], f), scaled(wave.new[i], f)
    return factor_of(left)


cdef inline void sweep_tile(
    const Job* job, Rows* rows, Wave* wave, Py_ssize_t t, Py_ssize_t end, factor edge_factor
) noexcept nogil:
    cdef Py_ssize_t depth = job.model.depth, count = job.model.states
    cdef Py_ssize_t column = job.column, last_row = rows.count
    cdef num start = one() if IS_WIDE else scaled(one(), factor_of(top(job)))
    cdef const State* early = job.states
    cdef const State* states
    cdef const int* codes = rows.codes
    cdef num* edge = rows.edge + t * depth
    while t < end:
        wave.older, wave.old, wave.new = wave.old, wave.new, wave.older
        states = early + count
        if column + t <= 3:  # The start is 0 beyond (0,0), and then its arcs need not be read.
            wave.new[1] = start if column + t == 0 else zero()
            states = early
        step(states, states + count, wave, codes + t, edge, depth, edge_factor)
        if t >= last_row:
            harvest(job, rows, wave.new, t - last_row, wave.exponent)
        edge += depth
        t += 1


cdef inline void add_arcs(
    const Arc* arc, const Arc* end, const char* before, num* sums
) noexcept nogil:
    cdef const num* source
    cdef num w
    cdef int c
    while arc < end:
        w, source = spread(arc.weight), <const num*>(before + arc.source)
        for c in range(WIDTH):
            sums[c] = plus(times(w, source[c]), sums[c])
        arc += 1


cdef inline void add_state(
    const State* state, const char* before, const int* codes, num* F
) noexcept nogil:
    cdef const num* profile = state.profile
    cdef const num* source = <const num*>(before + state.arcs.source)
    cdef num inflow[WIDEST]
    cdef int c
    if not profile:
        add_arcs(state.arcs, state.end, before, F)
        return
    for c in range(WIDTH):
        inflow[c] = times(spread(state.arcs.weight), source[c])
    add_arcs(state.arcs + 1, state.end, before, inflow)
    if not state.di:
        for c in range(WIDTH):
            F[c] = plus(times(inflow[c], profile[c]), F[c])
    elif state.dj:
        for c in range(WIDTH):
            F[c] = plus(times(inflow[c], profile[<Py_ssize_t>codes[-c] * WIDTH + c]), F[c])
    else:
        for c in range(WIDTH):
            F[c] = plus(times(inflow[c], profile[codes[-c]]), F[c])


cdef inline void step(
    const State* state,
    const State* end,
    const Wave* wave,
    const int* codes,
    num* edge,
    Py_ssize_t depth,
    factor edge_factor,
) noexcept nogil:
    """Compute an antidiagonal. `codes` and `edge` point to the row of its first column."""
    cdef num* out = wave.new
    cdef num F[WIDEST]
    cdef int c
    for c in range(WIDTH):
        F[c] = zero()
    while state < end:
        add_state(state, <const char*>(wave.older if state.di & state.dj else wave.old), codes, F)
        if state.ends_slot:
            out += WIDTH + 1
            out[0] = scaled(edge[depth], edge_factor)
            edge[(1 - WIDTH) * depth] = F[WIDTH - 1]
            edge += 1
            for c in range(WIDTH):
                out[c + 1], F[c] = F[c], zero()
        state += 1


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
