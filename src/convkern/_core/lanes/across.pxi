# Lanes across items: a task's y's lie side by side, and each x is shared by all lanes.
#
# The outer loop is over strips. A strip's weights are then built once for all x's and stay in the
# first-level cache, and the only thing that grows with length is the edge, a vector for each row.

cdef struct Across:
    Sweep job
    Tilt tilt
    wide* results
    Py_ssize_t* cuts
    Py_ssize_t* tiles  # How many each x has.
    num* edges
    vec* exponents
    real* points

    # Of the present strip: the rows that it meets, and the last two arguments of `harvest`.
    Py_ssize_t first
    Py_ssize_t last
    Py_ssize_t first_tile
    vec remaining
    bint ending


cdef inline bint is_tilted(Kind kind) noexcept nogil:
    return kind == LOCAL_ALIGNMENT and not IS_WIDE


cdef void reserve_task(
    Across* room, const Model* model, Py_ssize_t rows, Py_ssize_t count, Arena* arena
) noexcept nogil:
    begin(&room.job, model, True)
    reserve_weights(&room.job, arena)
    room.results = <wide*>take(arena, count * sizeof(wide))
    room.tiles = <Py_ssize_t*>take(arena, count * sizeof(Py_ssize_t))
    room.points = <real*>take(arena, rows * max(1, model.channels) * sizeof(real))
    room.edges = <num*>take(arena, rows * edge_states(model.kind) * sizeof(num))
    # A tile can be a single row, but pages that are never touched cost nothing.
    room.cuts = <Py_ssize_t*>take(arena, rows * sizeof(Py_ssize_t))
    room.exponents = <vec*>take(arena, rows * sizeof(vec))


cdef Py_ssize_t task_bytes(const Model* model, Py_ssize_t rows, Py_ssize_t count) noexcept nogil:
    cdef Across room
    cdef Arena arena = Arena(1)
    reserve_task(&room, model, rows, count, &arena)
    return arena.at


cdef void run_task(const Model* model, Task* task, void* scratch) noexcept nogil:
    cdef Kind kind = model.kind
    cdef Source source = source_of(model, True)
    cdef Span ys[LANES]
    cdef Span x
    cdef Py_ssize_t i, k, lane, channel, channels = max(1, model.channels)
    cdef Py_ssize_t rows = 0, tallest = 0, widest = 0, shortest = task.ys[0].length
    for k in range(task.x_count):
        rows += task.xs[k].length
        tallest = max(tallest, task.xs[k].length)
    for lane in range(LANES):
        ys[lane] = task.ys[min(lane, task.y_count - 1)]
        widest, shortest = max(widest, ys[lane].length), min(shortest, ys[lane].length)

    cdef Across room
    cdef Arena arena = Arena(<size_t>scratch)
    cdef Sweep* job = &room.job
    reserve_task(&room, model, rows, task.x_count, &arena)
    cdef bint tilted = is_tilted(kind)
    if tilted:
        begin_tilt(&room.tilt, model)
    cdef Py_ssize_t tile_count = cut_tiles(model, tallest, widest, room.cuts)
    job.cuts = room.cuts

    rows = 0
    for k in range(task.x_count):
        x = task.xs[k]
        room.tiles[k] = tiles_above(room.cuts, tile_count, x.length)
        room.results[k] = wide_of(splat(kind == LOCAL_ALIGNMENT), splat(0))
        if source == EQUALITY or model.points:
            for i in range(x.length):
                for channel in range(channels):
                    room.points[(rows + i) * channels + channel] = coordinate(
                        model, x.start + i, channel
                    )
        rows += x.length

    cdef Py_ssize_t reach = <Py_ssize_t>min(ceil(model.band) - 1, <double>(tallest + widest))
    cdef int columns
    while job.column < widest:
        columns = strip_width(model, source, widest - job.column)
        load_columns(job, source, ys, columns)
        if tilted:
            tilt_profile(&room.tilt, model, <vec*>job.profile)
        for lane in range(LANES):
            lanes_of(&room.remaining)[lane] = ys[lane].length - job.column
        # The row above the band is swept too, since it brings in the corner.
        room.first, room.last = max(0, job.column - reach - 1), job.column + columns + reach
        room.first_tile = tiles_above(room.cuts, tile_count, room.first + 1) - 1
        room.ending = job.column + columns >= shortest
        if sweeper(kind, source, columns)(&room, task):
            return
        job.column += columns

    cdef double least = least_tilted_log(&room.tilt, widest) if tilted else -INFINITY
    for k in range(task.x_count):
        store_logs(room.results[k], task.values + k * LANES)
        for i in range(k * LANES, (k + tilted) * LANES):
            task.values[i] = NAN if task.values[i] < least else task.values[i]
        if kind == WARP or shortest == 0:
            for lane in range(LANES):
                settle(model, task.xs[k].length, ys[lane].length, task.values + k * LANES + lane)


cdef inline int strip_width(const Model* model, Source source, Py_ssize_t left) noexcept nogil:
    """Return the columns of the next strip, when `left` are still to be swept.

    Soft edit and the pair HMM wait on loads: one a cell, and about three a row for the edge. A
    broad strip spreads those over more cells. The last strips are chosen to leave the least
    padding, and low tiles mean steep growth, which four more columns could take out of range.
    """
    if (REGISTERS == 32 and not IS_WIDE and source == PROFILE and model.kind != LOCAL_ALIGNMENT
            and model.height >= 24 and (left > 2 * WIDEST or WIDEST < left <= BROAD)):
        return BROAD
    return width(model.kind)


cdef inline bint sweep_items(
    Kind kind, Source source, int columns, Across* room, Task* task
) noexcept nogil:
    """Sweep every x over the present strip. Return whether to give up."""
    cdef Sweep* job = &room.job
    cdef const Model* model = job.model
    cdef Strip s
    cdef Span x
    cdef Py_ssize_t k, last
    job.edge, job.edge_exponents, job.x_points = room.edges, room.exponents, room.points
    for k in range(task.x_count):
        x = task.xs[k]
        last = min(x.length, room.last)
        if job.column == 0:
            start_exponents(kind, job.edge_exponents, room.tiles[k])
            if is_tilted(kind):
                tilt_edge(&room.tilt, model.height, <vec*>job.edge, x.length)
            else:
                start_edge(kind, job.edge, x.length)
        if any_less(splat(0) * room.results[k].m, room.remaining):  # A lane has work and no NaN.
            job.x_codes = model.codes + x.start if model.codes else NULL
            if is_tilted(kind):
                sweep_tilted(job, &room.tilt, last)
            else:
                start_strip(kind, columns, &s, job.column == 0)
                sweep_as(kind, source, columns, job, &s, room.first, last, room.first_tile)
            room.results[k] = harvest(
                kind, columns, job, &s, room.results[k], room.remaining, room.ending
            )
            if beat(task.pulse, max(0, last - room.first) * columns * task.y_count):
                return True
        job.edge += x.length * edge_states(kind)
        job.edge_exponents += room.tiles[k]
        job.x_points += x.length * max(1, model.channels)
    return False


# Each case is a function of its own. In one large function, GCC spills the inner loops' pointers.

cdef bint sweep_edit(Across* room, Task* task) noexcept nogil:
    return sweep_items(SOFT_EDIT, PROFILE, width(SOFT_EDIT), room, task)


cdef bint sweep_broad_edit(Across* room, Task* task) noexcept nogil:
    return sweep_items(SOFT_EDIT, PROFILE, BROAD, room, task)


cdef bint sweep_token_edit(Across* room, Task* task) noexcept nogil:
    return sweep_items(SOFT_EDIT, EQUALITY, width(SOFT_EDIT), room, task)


cdef bint sweep_hmm(Across* room, Task* task) noexcept nogil:
    return sweep_items(PAIR_HMM, PROFILE, width(PAIR_HMM), room, task)


cdef bint sweep_broad_hmm(Across* room, Task* task) noexcept nogil:
    return sweep_items(PAIR_HMM, PROFILE, BROAD, room, task)


cdef bint sweep_local(Across* room, Task* task) noexcept nogil:
    return sweep_items(LOCAL_ALIGNMENT, PROFILE, width(LOCAL_ALIGNMENT), room, task)


cdef bint sweep_near_warp(Across* room, Task* task) noexcept nogil:
    return sweep_items(WARP, POLYNOMIAL, width(WARP), room, task)


cdef bint sweep_warp(Across* room, Task* task) noexcept nogil:
    return sweep_items(WARP, GENERAL, width(WARP), room, task)


ctypedef bint (*Sweeper)(Across*, Task*) noexcept nogil


cdef Sweeper sweeper(Kind kind, Source source, int columns) noexcept nogil:
    if kind == WARP:
        return sweep_near_warp if source == POLYNOMIAL and not IS_WIDE else sweep_warp
    if kind == LOCAL_ALIGNMENT:
        return sweep_local
    if REGISTERS == 32 and not IS_WIDE and columns == BROAD:
        return sweep_broad_edit if kind == SOFT_EDIT else sweep_broad_hmm
    if kind == SOFT_EDIT:
        return sweep_token_edit if source == EQUALITY else sweep_edit
    return sweep_hmm


cdef inline void settle(
    const Model* model, Py_ssize_t n, Py_ssize_t m, double* value
) noexcept nogil:
    """Correct the values that no sweep gives."""
    if n == 0 or m == 0:
        value[0] = -INFINITY if model.kind == WARP and n != m else 0
    elif max(n - m, m - n) >= model.band:
        value[0] = -INFINITY


cdef Py_ssize_t tiles_above(
    const Py_ssize_t* cuts, Py_ssize_t count, Py_ssize_t rows
) noexcept nogil:
    """Return how many tiles it takes to cover `rows`."""
    cdef Py_ssize_t low = 0, high = count - 1, middle
    while low < high:
        middle = (low + high) // 2
        low, high = (middle + 1, high) if cuts[middle] < rows else (low, middle)
    return low + 1 if rows else 0
