# Lanes within items: each lane has a block of its own, of the same pair's table or another's.
#
# A block reads the borders that its neighbours to the left and above have left, and replaces them
# with its own. `wavefront.pyx` hands out blocks whose neighbours are done.

cdef struct Within:
    Sweep job
    Py_ssize_t* cuts
    Py_ssize_t* offsets
    vec* points
    vec* left  # The tiles' exponents, and then the edge.
    vec* spare


cdef (Py_ssize_t, Py_ssize_t) border_reals(const Model* model, Py_ssize_t size) noexcept nogil:
    """Return the sizes of the left and of the top border of a block."""
    return padded(left_vectors(model, size)), size // width(model.kind) * padded(top_vectors(model))


cdef inline Py_ssize_t left_vectors(const Model* model, Py_ssize_t size) noexcept nogil:
    return (size + model.height - 1) // model.height + size * edge_states(model.kind) * PLANES


cdef inline Py_ssize_t top_vectors(const Model* model) noexcept nogil:
    """Return how much of a `Strip` is in use."""
    return 1 + (1 + width(model.kind) + BROAD * has_down(model.kind)) * PLANES


cdef void reserve_blocks(
    Within* room, const Model* model, Py_ssize_t size, Arena* arena
) noexcept nogil:
    begin(&room.job, model, False)
    reserve_weights(&room.job, arena)
    room.cuts = <Py_ssize_t*>take(arena, size * sizeof(Py_ssize_t))
    room.offsets = <Py_ssize_t*>take(arena, size * LANES * sizeof(Py_ssize_t))
    room.points = <vec*>take(arena, size * max(1, model.channels) * sizeof(vec))
    room.left = <vec*>take(arena, left_vectors(model, size) * sizeof(vec))
    room.spare = <vec*>take(arena, left_vectors(model, size) * sizeof(vec))


cdef Py_ssize_t block_bytes(const Model* model, Py_ssize_t size) noexcept nogil:
    cdef Within room
    cdef Arena arena = Arena(1)
    reserve_blocks(&room, model, size, &arena)
    return arena.at


cdef void run_blocks(
    const Model* model, Block* blocks, int count, Py_ssize_t size, void* borders, void* scratch
) noexcept nogil:
    """Compute up to `LANES` blocks. Tiles are `model.height` rows, in every block of a table."""
    cdef Kind kind = model.kind
    cdef Source source = source_of(model, False)
    cdef Span ys[LANES]
    cdef Py_ssize_t lefts[LANES]
    cdef Py_ssize_t tops[LANES]
    cdef double logs[LANES]
    cdef vec at_left = splat(0), at_top = splat(0), last_rows = splat(0), remaining = splat(0)
    cdef Py_ssize_t i, lane, rows = 0, columns = 0
    cdef Py_ssize_t tiles = (size + model.height - 1) // model.height
    cdef const Block* block
    cdef Within room
    cdef Arena arena = Arena(<size_t>scratch)
    cdef Sweep* job = &room.job
    reserve_blocks(&room, model, size, &arena)
    for lane in range(LANES):
        block = &blocks[min(lane, count - 1)]
        ys[lane], lefts[lane], tops[lane] = block.y, block.left, block.top
        # Its right neighbour may be swept beside a full block, and needs an edge for that padding.
        rows = max(rows, block.x.length if block.at_end else size)
        columns = max(columns, block.y.length)
        lanes_of(&at_left)[lane], lanes_of(&at_top)[lane] = block.at_left, block.at_top
        lanes_of(&last_rows)[lane] = block.x.length if block.at_end else 0
    if model.table and only_plain_letters(model, blocks, count):
        source = EQUALITY
    for lane in range(LANES):
        load_rows(&room, source, lane, blocks[min(lane, count - 1)].x, rows)
    for i in range(tiles):
        room.cuts[i] = (i + 1) * model.height
    job.cuts, job.x_offsets, job.x_points = room.cuts, room.offsets, <real*>room.points

    gather(<real*>borders, lefts, left_vectors(model, size), room.left)
    start_edge(kind, <num*>(room.spare + tiles), size)
    start_exponents(kind, room.spare, tiles)
    overlay(at_left, room.spare, room.left, left_vectors(model, size))

    cdef wide result = wide_of(splat(0), splat(0))
    cdef Strip strip, above, rim
    memset(&rim, 0, sizeof(Strip))
    while job.column < columns:
        load_columns(job, source, ys, width(kind))
        gather(<real*>borders, tops, top_vectors(model), &above)
        start_strip(kind, width(kind), &rim, False)
        overlay(at_top, <vec*>&rim, <vec*>&above, top_vectors(model))
        if job.column == 0:
            start_strip(kind, width(kind), &rim, True)
            overlay(at_top * at_left, <vec*>&rim, <vec*>&above, top_vectors(model))
        for lane in range(LANES):
            lanes_of(&remaining)[lane] = ys[lane].length - job.column

        # A table that ends above the last row of the others is swept to its end on a copy.
        for lane in range(count if kind != LOCAL_ALIGNMENT else 0):
            i = <Py_ssize_t>lanes_of(&last_rows)[lane]
            if 0 < i < rows and 0 < lanes_of(&remaining)[lane] <= width(kind):
                memcpy(room.spare, room.left, left_vectors(model, size) * sizeof(vec))
                strip, job.edge_exponents = above, room.spare
                job.edge = <num*>(room.spare + tiles)
                sweep_block(source, job, &strip, i)
                result = harvest(
                    kind, width(kind), job, &strip, result, only(lane, remaining), True
                )

        strip, job.edge_exponents, job.edge = above, room.left, <num*>(room.left + tiles)
        sweep_block(source, job, &strip, rows)
        if kind == LOCAL_ALIGNMENT or kind == WARP:  # Every block has a sum, or a guard.
            result = harvest(kind, width(kind), job, &strip, result, remaining, False)
        if kind != LOCAL_ALIGNMENT:
            remaining = if_equal(last_rows, splat(rows), remaining, splat(0))
            result = harvest(kind, width(kind), job, &strip, result, remaining, True)
        scatter(<real*>borders, tops, top_vectors(model), &strip, count)
        for lane in range(LANES):
            tops[lane] += padded(top_vectors(model))
        job.column += width(kind)

    scatter(<real*>borders, lefts, left_vectors(model, size), room.left, count)
    if kind == LOCAL_ALIGNMENT:
        result = wide_plus(result, wide_of(at_top * at_left, splat(0)))
    store_logs(result, logs)
    for lane in range(count):
        blocks[lane].value = logs[lane]


cdef void sweep_block(Source source, Sweep* job, Strip* strip, Py_ssize_t rows) noexcept nogil:
    cdef Kind kind = job.model.kind
    if source == POLYNOMIAL and not IS_WIDE:
        sweep_copy(WARP, POLYNOMIAL, job, strip, rows)
    elif kind == WARP:
        sweep_copy(WARP, GENERAL, job, strip, rows)
    elif kind == LOCAL_ALIGNMENT:  # Its padding must weigh 0, which equality cannot say.
        sweep_copy(LOCAL_ALIGNMENT, TRANSPOSED, job, strip, rows)
    elif kind == SOFT_EDIT and source == EQUALITY:
        sweep_copy(SOFT_EDIT, EQUALITY, job, strip, rows)
    elif kind == SOFT_EDIT:
        sweep_copy(SOFT_EDIT, TRANSPOSED, job, strip, rows)
    elif source == EQUALITY:
        sweep_copy(PAIR_HMM, EQUALITY, job, strip, rows)
    else:
        sweep_copy(PAIR_HMM, TRANSPOSED, job, strip, rows)


cdef inline void sweep_copy(
    Kind kind, Source source, Sweep* job, Strip* strip, Py_ssize_t rows
) noexcept nogil:
    cdef Strip s
    copy_strip(kind, &s, strip)
    sweep_as(kind, source, width(kind), job, &s, 0, rows, 0)
    copy_strip(kind, strip, &s)


cdef inline void copy_strip(Kind kind, Strip* target, const Strip* s) noexcept nogil:
    cdef int c
    target.exponent, target.corner = s.exponent, s.corner
    for c in range(width(kind)):
        target.across[c] = s.across[c]
        if has_down(kind):
            target.down[c] = s.down[c]


cdef void load_rows(
    Within* room, Source source, Py_ssize_t lane, Span x, Py_ssize_t rows
) noexcept nogil:
    cdef const Model* model = room.job.model
    cdef Py_ssize_t i, k, letter, channels = max(1, model.channels)
    if source == EQUALITY or model.points:
        for i in range(rows):
            for k in range(channels):
                lanes_of(&room.points[i * channels + k])[lane] = coordinate(model, row_at(x, i), k)
        return

    cdef int* letters = room.job.lane_letters + lane * (model.letters + 1)
    memset(letters, 0, (model.letters + 1) * sizeof(int))
    for i in range(rows):
        letter = letter_at(model, x, i)
        room.offsets[i * LANES + lane] = transposed_at(model.kind, letter, lane)
        letters[letter] = True
    k = 0
    for letter in range(model.letters + 1):  # The marks become a list, in place.
        if letters[letter]:
            letters[k] = letter
            k += 1
    room.job.letter_counts[lane] = k


cdef bint only_plain_letters(const Model* model, const Block* blocks, int count) noexcept nogil:
    """Say whether comparing letters gives all weights, which is faster than transposing them."""
    cdef Py_ssize_t i, lane
    cdef int highest = 0
    for lane in range(count if model.plain_letters else 0):
        for i in range(blocks[lane].x.length):
            highest = max(highest, model.codes[blocks[lane].x.start + i])
        for i in range(blocks[lane].y.length):
            highest = max(highest, model.codes[blocks[lane].y.start + i])
    return highest < model.plain_letters


cdef void overlay(vec where, const vec* values, vec* target, Py_ssize_t count) noexcept nogil:
    cdef Py_ssize_t k
    for k in range(count):
        target[k] = if_equal(where, splat(1), values[k], target[k])


cdef inline vec only(Py_ssize_t lane, vec values) noexcept nogil:
    cdef vec result = splat(0)
    lanes_of(&result)[lane] = lanes_of(&values)[lane]
    return result
