"""Hamming distances between all windows, with a piece of some y in each byte of a vector.

M(i,j) counts the equal letters of the windows that end at xᵢ and yⱼ. With [·] for 0 or 1:

    M(i,j) = M(i-1,j-1) + [xᵢ = yⱼ] - [xᵢ₋ₖ = yⱼ₋ₖ]

A long y is cut into pieces that overlap by k - 1 letters, so that one pair can fill the lanes.
This module is built once for each instruction set. Letter codes must be below 254.
"""

from cpython.pycapsule cimport PyCapsule_New

from convkern._core.kmers.windows cimport MAX_WINDOW, String, Windows, as_x, as_y
from convkern._core.task cimport Pulse, Task, beat


cdef extern from "bytes.h" nogil:
    enum: WIDTH "CK_BYTES"
    ctypedef unsigned char vec "ck_bytes"
    vec every "ck_every"(int value)
    vec up "ck_up"(vec count, vec a, vec b)
    vec down "ck_down"(vec count, vec a, vec b)

cdef enum:
    PIECE = 124  # The most windows in a piece. It is a multiple of 4.
    NO_X = 254  # These two stand for breaks and padding, and equal nothing on the other side.
    NO_Y = 255
    BROKEN = 128  # This bit takes M beyond any window's length.


cdef struct Pieces:
    vec letters[2 * MAX_WINDOW + PIECE]  # After k vectors of padding.
    vec broken[PIECE]
    Py_ssize_t owners[WIDTH]
    Py_ssize_t count
    Py_ssize_t windows


cdef inline unsigned char* lanes_of(vec* vector) noexcept nogil:
    return <unsigned char*>vector


cdef void clear(Pieces* pieces, Py_ssize_t k) noexcept nogil:
    cdef Py_ssize_t j
    for j in range(2 * k + PIECE):
        pieces.letters[j] = every(NO_Y)
    for j in range(PIECE):
        pieces.broken[j] = every(BROKEN)
    pieces.count = pieces.windows = 0


cdef void place(Pieces* pieces, const int* codes, Py_ssize_t windows, Py_ssize_t k) noexcept nogil:
    cdef Py_ssize_t j, run = 0
    for j in range(windows + k - 1):
        run = run + 1 if codes[j] >= 0 else 0
        lanes_of(&pieces.letters[k + j])[pieces.count] = codes[j] if run else NO_Y
        if run >= k:
            lanes_of(&pieces.broken[j - k + 1])[pieces.count] = 0
    pieces.count += 1
    pieces.windows = max(pieces.windows, windows)


cdef inline void weigh(const Windows* windows, vec* counts, double* totals) noexcept nogil:
    cdef Py_ssize_t d, lane
    for d in range(windows.distances):
        for lane in range(WIDTH):
            totals[lane] += windows.weights[d] * lanes_of(&counts[d])[lane]
        counts[d] = every(0)


cdef bint compare(
    const Windows* windows, String x, const Pieces* pieces, double* values, Pulse* pulse
) noexcept nogil:
    """Add each piece's value against x to that of its owner, and say whether to give up."""
    cdef Py_ssize_t i, j, d, k = windows.k, run = 0, counted = 0
    cdef Py_ssize_t width = (pieces.windows + 3) // 4 * 4
    cdef const int* codes = x.codes
    cdef const vec* y = &pieces.letters[k]
    cdef vec row[MAX_WINDOW + PIECE]
    cdef vec whole[PIECE]
    cdef vec counts[MAX_WINDOW + 1]
    cdef double totals[WIDTH]
    cdef vec* M = &row[1]
    cdef vec new, old, wanted, match, c0, c1, c2, c3
    for j in range(width + k):
        row[j] = every(0)
    for d in range(windows.distances):
        counts[d] = every(0)
    for j in range(WIDTH):
        totals[j] = 0

    for i in range(x.length):
        run = run + 1 if codes[i] >= 0 else 0
        new = every(codes[i] if run else NO_X)
        old = every(codes[i - k] if i >= k and codes[i - k] >= 0 else NO_X)
        for j in range(width + k - 2, k - 2, -1):
            match = up(M[j - 1], y[j], new)
            M[j] = match = down(match, y[j - k], old)
            whole[j - k + 1] = match | pieces.broken[j - k + 1]
        for j in range(k - 2, -1, -1):
            M[j] = up(M[j - 1], y[j], new)
        if beat(pulse, width * pieces.count):
            return True
        if run < k:
            continue
        if counted + width > 255:
            weigh(windows, counts, totals)
            counted = 0
        counted += width
        for d in range(windows.distances):
            wanted = every(k - d)
            c0 = c1 = c2 = c3 = every(0)
            for j in range(0, width, 4):
                c0, c1 = up(c0, whole[j], wanted), up(c1, whole[j + 1], wanted)
                c2, c3 = up(c2, whole[j + 2], wanted), up(c3, whole[j + 3], wanted)
            counts[d] += (c0 + c1) + (c2 + c3)
    weigh(windows, counts, totals)
    for j in range(pieces.count):
        values[pieces.owners[j]] += totals[j]
    return False


cdef bint drain(
    const Windows* windows, Pieces* pieces, Task* task, Py_ssize_t lanes
) noexcept nogil:
    cdef Py_ssize_t i
    for i in range(task.x_count if pieces.count else 0):
        x = as_x(windows, task.xs[i])
        if compare(windows, x, pieces, task.values + i * lanes, task.pulse):
            return True
    clear(pieces, windows.k)
    return False


cdef void sweep(const Windows* windows, Task* task, Py_ssize_t lanes) noexcept nogil:
    cdef Py_ssize_t i, j, done, size, left, cuts, k = windows.k, total = 0
    cdef Pieces pieces
    for j in range(task.y_count):
        total += max(0, as_y(windows, task.ys[j]).length - k + 1)
        for i in range(task.x_count):
            task.values[i * lanes + j] = 0
    cdef Py_ssize_t longest = min(total // WIDTH + 4, <Py_ssize_t>PIECE)

    clear(&pieces, k)
    for j in range(task.y_count):
        y = as_y(windows, task.ys[j])
        done, left = 0, y.length - k + 1
        for cuts in range((left + longest - 1) // longest, 0, -1):
            size = left // cuts
            pieces.owners[pieces.count] = j
            place(&pieces, y.codes + done, size, k)
            done, left = done + size, left - size
            if pieces.count == WIDTH and drain(windows, &pieces, task, lanes):
                return
    drain(windows, &pieces, task, lanes)


SWEEP = PyCapsule_New(<void*>sweep, "convkern.Sweep", NULL)
LANES = WIDTH
