# The inner loop of any pair-HMM.
#
# A strip is swept by antidiagonals. At step t, column c of the strip is in row t - c. The cells of
# a step do not depend on each other, whatever the arcs are, so each arc is read once for all of
# them. `cells` holds three steps, each with WIDTH + 1 numbers a slot: the first is the cell to
# the left of the strip. Nothing flows into the cells above and to the left of the table, and
# nothing flows back from those below it and to its right.
#
# The loop is bound by loads and stores, so every address is worked out beforehand. They repeat
# after three steps, which gives a ring of three *phases* of the states.

cdef inline Py_ssize_t phase(Py_ssize_t t) noexcept nogil:
    return (t + 3) % 3  # The first step is -1, and it reads the two before.


cdef inline num* cells_of(const Job* job, Py_ssize_t t) noexcept nogil:
    return job.cells + phase(t) * (job.model.depth + 1) * (WIDTH + 1)


cdef inline State* states_of(const Job* job, Py_ssize_t t, bint early) noexcept nogil:
    """Only the `early` states have the arcs from the start."""
    return job.states + (phase(t) + 3 * early) * job.model.states


cdef void link_states(Job* job, Py_ssize_t t, bint early) noexcept nogil:
    cdef const Model* model = job.model
    cdef Py_ssize_t s, arc, first, end, slot, count = model.states
    cdef State* state = states_of(job, t, early)
    cdef Arc* arcs = job.arcs + phase(t) * model.bounds[count]
    cdef const num* before
    for s in range(count):
        first, end, slot = model.bounds[s], model.bounds[s + 1], model.slots[s]
        state.di, state.dj = model.steps[2 * s], model.steps[2 * s + 1]
        before = cells_of(job, t - state.di - state.dj) + 1 - state.dj
        for arc in range(first, end):
            arcs[arc].source = before + model.sources[arc] * (WIDTH + 1)
            memcpy(arcs[arc].weight, weight(model, model.arcs_at + arc), PLANES * sizeof(real))
        first += not early and model.sources[first] == 0 and first + 1 < end
        state.first, state.arcs, state.end = arcs[first], arcs + first + 1, arcs + end
        state.profile = job.profile + model.profiles[s] if model.profiles[s] >= 0 else NULL
        state.out = cells_of(job, t) + slot * (WIDTH + 1) + 1
        if s + 1 < count and model.slots[s + 1] == slot:
            state.out = NULL
        memcpy(state.share, weight(model, model.shares_at + slot), PLANES * sizeof(real))
        state.next = states_of(job, t + 1, early) if s + 1 == count else NULL
        state.shares = state.share[0] != 0 and not state.next
        state += 1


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


cdef inline void add_arcs(const Arc* arc, const Arc* end, num* sums) noexcept nogil:
    cdef const num* source
    cdef num w
    cdef int c
    while arc < end:
        w, source = spread(arc.weight), arc.source
        for c in range(WIDTH):
            sums[c] = plus(times(w, source[c]), sums[c])
        arc += 1


cdef inline void add_state(const State* state, const int* codes, num* F) noexcept nogil:
    cdef const num* profile = state.profile
    cdef const num* source = state.first.source
    cdef num inflow[WIDEST]
    cdef num w = spread(state.first.weight)
    cdef int c
    if not profile:
        for c in range(WIDTH):
            F[c] = plus(times(w, source[c]), F[c])
        add_arcs(state.arcs, state.end, F)
        return
    for c in range(WIDTH):
        inflow[c] = times(w, source[c])
    add_arcs(state.arcs, state.end, inflow)
    if state.di & state.dj:
        for c in range(WIDTH):
            F[c] = plus(times(inflow[c], profile[<Py_ssize_t>codes[-c] * WIDTH + c]), F[c])
    else:
        for c in range(WIDTH):
            F[c] = plus(times(inflow[c], profile[codes[-c] if state.di else c]), F[c])


cdef void run_steps(
    const State* state, const int* codes, num* edge, Py_ssize_t steps, Py_ssize_t depth,
    factor edge_factor,
) noexcept nogil:
    """`codes` and `edge` point to the row that the first column is in at the first step."""
    cdef const int* end = codes + steps
    cdef num* out
    cdef num F[WIDEST]
    cdef num share
    cdef int c
    for c in range(WIDTH):
        F[c] = zero()
    while True:
        add_state(state, codes, F)
        out = state.out
        if out:
            out[-1] = scaled(edge[depth], edge_factor)
            edge[(1 - WIDTH) * depth] = F[WIDTH - 1]
            edge += 1
            for c in range(WIDTH):
                out[c] = F[c]
            if state.shares:
                share = spread(state.share)
                for c in range(WIDTH):
                    F[c] = normalized(times(share, F[c]))
            else:
                for c in range(WIDTH):
                    F[c] = zero()
                if state.next:
                    codes += 1
                    if codes == end:
                        return
                    state = state.next
                    continue
        state += 1
