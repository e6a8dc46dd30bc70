"""One build of the lanes for automata. Like those in `lanes`, it holds only functions.

A task's y's lie side by side and each x is shared by all lanes. The table is swept in strips of a
few columns. A strip's weights are laid out once, as its profile, for a whole group of x's.
"""

from cpython.pycapsule cimport PyCapsule_New
from libc.math cimport M_LN2, NAN, expm1, log
from libc.string cimport memcpy

from convkern._core.automata.model cimport WIDEST, Build, Model
from convkern._core.lanes.vec cimport *
from convkern._core.task cimport Pulse, Span, Task, beat


cdef extern from "automata/watch.h" nogil:
    ctypedef struct watch_t:
        pass
    void watch(watch_t* saved, const void* results)
    bint unwatch(const watch_t* saved)


cdef extern from *:
    """
    #define WIDTH (IS_WIDE ? 4 : REGISTERS == 32 ? 8 : 6)
    """
    enum: WIDTH  # The columns in a strip: two rows of them stay in registers.


cdef enum:
    MARGIN = WIDEST + 1  # Rows of padding above and below an x.
    GROUP_NUMBERS = 8192  # The edges of a group stay in the second-level cache.
    GROUP_ITEMS = 128


cdef struct Rows:  # One x. Its arrays have a margin, and begin at row 0.
    Py_ssize_t count
    int* codes
    num* edge  # For each row, the `depth` numbers in the last column of the strip before.
    vec* exponents
    wide result
    bint out_of_range


cdef struct Arc:
    const num* source
    real weight[2]


cdef struct State:  # What the inner loop needs of a state, with every address worked out.
    Arc first
    const Arc* arcs  # The others.
    const Arc* end
    const num* profile  # NULL if the state is bare.
    int di, dj
    num* out  # Where its slot goes, if it is the slot's last state.
    bint shares  # Whether the next slot then begins with `share` times this one.
    real share[2]
    const State* next  # If it ends a step, the first state of the next.


cdef struct Job:
    const Model* model
    Span ys[LANES]
    Py_ssize_t column  # Where the strip begins.
    num* profile
    num* cells
    Arc* arcs
    State* states
    Pulse* pulse
    double effort  # Of a row of the strip.


cdef inline num spread(const real* planes) noexcept nogil:
    cdef num result
    cdef int plane
    for plane in range(PLANES):
        (<vec*>&result)[plane] = splat(planes[plane])
    return result


cdef inline num normalized(num a) noexcept nogil:
    return scaled(a, factor_of(splat(0))) if IS_WIDE else a


cdef inline const real* weight(const Model* model, Py_ssize_t index) noexcept nogil:
    return <const real*>model.weights + index * PLANES


cdef void convert(const double* logs, Py_ssize_t count, void* weights) noexcept nogil:
    cdef Py_ssize_t index
    cdef int plane
    cdef num value
    for index in range(count):
        value = from_log(logs[index])
        for plane in range(PLANES):
            (<real*>weights)[index * PLANES + plane] = (<real*>&value)[plane * LANES]


cdef void fill(num* numbers, Py_ssize_t count, num value) noexcept nogil:
    cdef Py_ssize_t i
    for i in range(count):
        numbers[i] = value


cdef void load_table(
    Job* job, Py_ssize_t table, Py_ssize_t rows, Py_ssize_t first, num* profile
) noexcept nogil:
    """Set profile[a·WIDTH + c] to a table's weight for a and the letter of y at `first` + c.

    The table has `rows` rows or columns, for it is symmetric. Beyond y, the weights are 0.
    """
    cdef const Model* model = job.model
    cdef const real* source
    cdef Py_ssize_t a, c, lane, plane
    fill(profile, rows * WIDTH, zero())
    for lane in range(LANES):
        for c in range(max(0, -first), min(<Py_ssize_t>WIDTH, job.ys[lane].length - first)):
            source = weight(model, table + model.codes[job.ys[lane].start + first + c] * rows)
            for a in range(rows):
                for plane in range(PLANES):
                    (<real*>&profile[a * WIDTH + c])[plane * LANES + lane] = source[
                        a * PLANES + plane
                    ]


include "steps.pxi"
include "pair.pxi"
include "subsequence.pxi"


cdef void reserve_job(Job* job, Arena* arena) noexcept nogil:
    job.profile = <num*>take(arena, job.model.profile_size * sizeof(num))
    job.cells = <num*>take(arena, 3 * (job.model.depth + 1) * (WIDTH + 1) * sizeof(num))
    if job.model.states:
        job.arcs = <Arc*>take(arena, 3 * job.model.bounds[job.model.states] * sizeof(Arc))
    job.states = <State*>take(arena, 6 * job.model.states * sizeof(State))


cdef inline Py_ssize_t numbers_of(const Model* model, Py_ssize_t rows) noexcept nogil:
    """Return an x's share of a group. Its codes and exponents count as one more number a row."""
    return (rows + 2 * MARGIN) * (model.depth + 1)


cdef Py_ssize_t task_bytes(const Model* model, Py_ssize_t longest) noexcept nogil:
    cdef Job job
    cdef Arena arena = Arena(1)
    job.model = model
    reserve_job(&job, &arena)
    cdef Py_ssize_t numbers = max(<Py_ssize_t>GROUP_NUMBERS, numbers_of(model, longest))
    return arena.at + numbers * sizeof(num) + GROUP_ITEMS * 3 * 64


cdef bint start_rows(const Job* job, Span x, Rows* rows, Arena* arena) noexcept nogil:
    """Lay out an x, and say whether the driver asked to give up: the edge can be a gigabyte."""
    cdef const Model* model = job.model
    cdef Py_ssize_t i, height = x.length + 2 * MARGIN
    rows.count = x.length
    rows.codes = <int*>take(arena, height * sizeof(int)) + MARGIN
    rows.edge = <num*>take(arena, height * model.depth * sizeof(num)) + MARGIN * model.depth
    rows.exponents = <vec*>take(arena, tiles_kept(x.length) * sizeof(vec))
    for i in range(tiles_kept(x.length)):
        rows.exponents[i] = splat(0)
    for i in range(-MARGIN, x.length + MARGIN):
        rows.codes[i] = model.codes[x.start + i - 1] if 0 < i <= x.length else model.letters
        fill(rows.edge + i * model.depth, model.depth, zero())
        if i % 1024 == 1023 and beat(job.pulse, 1024 * model.depth):
            return True
    return False


cdef void run_task(const Model* model, Task* task, void* scratch) noexcept nogil:
    cdef Job job
    cdef Rows group[GROUP_ITEMS]
    cdef Arena arena = Arena(<size_t>scratch)
    cdef Py_ssize_t i, lane, count, numbers, first = 0
    job.model, job.pulse, job.effort = model, task.pulse, model.effort * WIDTH * task.y_count
    reserve_job(&job, &arena)
    if model.states:
        for i in range(3):
            link_states(&job, i, True)
            link_states(&job, i, False)
    for lane in range(LANES):
        job.ys[lane] = task.ys[min(lane, task.y_count - 1)]

    while first < task.x_count:
        count = numbers = 0
        while first + count < task.x_count and count < GROUP_ITEMS:
            numbers += numbers_of(model, task.xs[first + count].length)
            if count and numbers > GROUP_NUMBERS:
                break
            group[count].result, group[count].out_of_range = wide_of(splat(0), splat(0)), False
            count += 1
        if sweep_group(&job, task.xs + first, group, count, arena, False):
            return
        if model.strands_end and sweep_group(&job, task.xs + first, group, count, arena, True):
            return
        for i in range(count):
            store_logs(group[i].result, task.values + (first + i) * LANES)
            if model.k:
                settle_subsequences(&job, &group[i], task.values + (first + i) * LANES)
            elif group[i].out_of_range:
                for lane in range(LANES):
                    task.values[(first + i) * LANES + lane] = NAN
        first += count


cdef bint sweep_group(
    Job* job, const Span* xs, Rows* group, Py_ssize_t count, Arena arena, bint other_strand
) noexcept nogil:
    """Add to the result of each x, and say whether the driver asked to give up."""
    cdef const Model* model = job.model
    cdef Py_ssize_t i, lane, widest = 0, left = count
    cdef Span x
    for lane in range(LANES):
        widest = max(widest, job.ys[lane].length)
    for i in range(count):
        x = xs[i]
        if other_strand:
            x.start = model.strands_end - x.start - x.length
        if start_rows(job, x, &group[i], &arena):
            return True

    job.column = 0
    # A pair-HMM has a column 0, before the first letter.
    while left and job.column < widest + (model.k == 0):
        if model.k:
            load_matches(job)
        else:
            load_emissions(job)
        for i in range(count):
            if model.k:
                if sweep_subsequences(job, &group[i]):
                    return True
            elif not group[i].out_of_range:
                if sweep_pairs(job, &group[i]):
                    return True
                left -= group[i].out_of_range
        job.column += WIDTH
    return False


cdef Build build = Build(LANES, convert, task_bytes, run_task)

BUILD = PyCapsule_New(&build, b"convkern.automata", NULL)
