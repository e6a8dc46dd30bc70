"""Tree kernels whose Δ(u, v) depends on Δ of the children of u and v only.

Δ(u, v) is then used by one other pair at most, that of the two parents. The matching pairs thus
form trees of their own. An index finds their roots, and a walk from each visits every matching
pair once. It needs no table: a node of y is in one unfinished pair at a time, and holds its state.
"""

from convkern._core.engine cimport Engine
from convkern._core.task cimport Pulse, Task, beat
from convkern._core.trees.nodes cimport Entry, Index, Node, bucket, index_of, index_size
from convkern._core.trees.numbers cimport (
    Number, Wide, add, decayed, like, overflowed, result, times,
)


cdef struct Rule:
    bint partial
    double decay
    double cut  # What a child adds to its Δ for being left unexpanded.
    double depth_decay


cdef enum:  # The state of a node of y. The first three are those of its pair, in `partial_walk`.
    SUM, ACROSS, CORNER, COLUMN, STATES


cdef inline Number production_walk(
    const Rule* rule, const Node* x, const Node* y, Number total, Number* product, Pulse* pulse
) noexcept nogil:
    """Add Δ(u, v) = λ·∏ (cut + Δ(uᵢ, vᵢ)), over the inner children, for x[0], y[0] and below."""
    cdef Py_ssize_t u = 0, v = 0, a = 1, b = 1, steps = 0
    cdef Number delta = like(total, rule.decay), cut = like(total, rule.cut)
    while True:
        steps += 1
        if b == v + y[v].size:
            total = add(total, delta)
            if v == 0:
                pulse.unseen += steps
                return total
            a, b, u, v = u + x[u].size, b, u - x[u].up, v - y[v].up
            delta = times(product[v], add(cut, delta))
        elif y[b].size > 1 and x[a].key == y[b].key:
            product[v], delta = delta, like(total, rule.decay)
            u, v, a, b = a, b, a + 1, b + 1
        else:
            a, b = a + x[a].size, b + y[b].size


cdef inline Number partial_walk(
    const Rule* rule, const Node* x, const Node* y, Number total, Number* state, Pulse* pulse
) noexcept nogil:
    """Add Δ(u, v) = μ·(λ² + Σ E(a, b)), over the children a and b, for x[0], y[0] and below.

    E sums the pairs of subsequences that end in a and b, and S those that end there or earlier:

        E(a,b) = Δ(a,b)·(1 + λ²·S(a-1,b-1))
        T(a,b) = E(a,b) + λ·T(a,b-1)                  S(a,b) = T(a,b) + λ·S(a-1,b)
    """
    cdef Py_ssize_t u = 0, v = 0, a = 1, b = 1
    cdef double decay = rule.decay, square = rule.decay * rule.decay
    cdef Number zero = like(total, 0), one = like(total, 1)
    cdef Number leaf = like(total, rule.depth_decay * square)
    cdef Number ends = zero, across = zero, corner = zero, delta, E
    while True:
        if a == u + x[u].size or y[v].size == 1:
            delta = add(leaf, decayed(ends, rule.depth_decay))
            total = add(total, delta)
            if v == 0:
                return total
            a, b, u, v = u, v, u - x[u].up, v - y[v].up
            ends = state[STATES * v + SUM]
            across = state[STATES * v + ACROSS]
            corner = state[STATES * v + CORNER]
        elif b == v + y[v].size:
            if beat(pulse, y[v].size) or overflowed(total):
                return total
            a, b, across, corner = a + x[a].size, v + 1, zero, zero
            continue
        elif x[a].key != y[b].key:
            delta = zero
        elif x[a].size == 1 or y[b].size == 1:
            delta, total = leaf, add(total, leaf)
        else:
            state[STATES * v + SUM] = ends
            state[STATES * v + ACROSS] = across
            state[STATES * v + CORNER] = corner
            u, v, a, b = a, b, a + 1, b + 1
            ends = across = corner = zero
            continue
        E = times(delta, add(one, decayed(corner, square)))
        ends = add(ends, E)
        across = add(E, decayed(across, decay))
        corner = state[STATES * b + COLUMN] if a > u + 1 else zero
        state[STATES * b + COLUMN] = add(across, decayed(corner, decay))
        b += y[b].size


cdef void compare(
    const Rule* rule, const Node* nodes, const Index* index, Task* task, Py_ssize_t lanes, Number* K
) noexcept nogil:
    """`index` is that of the x's. `K` has room for a number each, and then for the states."""
    cdef Number* state = K + task.x_count
    cdef Py_ssize_t i, j, v, e, b
    cdef const Entry* entry
    cdef const Node* x
    cdef const Node* y
    for j in range(task.y_count):
        for i in range(task.x_count):
            K[i] = like(K[i], 0)
        for v in range(task.ys[j].length):
            y = &nodes[task.ys[j].start + v]
            if y.key < 0:
                continue
            b = bucket(index, y.key)
            for e in range(index.bounds[b], index.bounds[b + 1]):
                entry = &index.entries[e]
                if entry.key != y.key or entry.context == y.context >= 0:
                    continue
                i = entry.tree
                x = &nodes[task.xs[i].start + entry.node]
                if rule.partial:
                    K[i] = partial_walk(rule, x, y, K[i], state, task.pulse)
                else:
                    K[i] = production_walk(rule, x, y, K[i], state, task.pulse)
                if beat(task.pulse, 1):
                    return
        for i in range(task.x_count):
            task.values[i * lanes + j] = result(K[i])


cdef class Rooted(Engine):
    cdef const int[:, ::1] nodes
    cdef Rule rule
    cdef bint wide

    def __init__(self, nodes, bint wide, Rule rule):
        # The wide engine gets the few pairs that overflowed, and should not redo their neighbours.
        Engine.__init__(self, "wide numbers" if wide else "node pairs", 1 if wide else 120)
        self.nodes, self.wide, self.rule = nodes, wide, rule

    def scratch_size(self, rows, count, longest_x, longest_y):
        return index_size(rows) + 2 * (count + STATES * longest_y)

    cdef void task(self, Task* task, double[::1] scratch) noexcept nogil:
        cdef const Node* nodes = <const Node*>&self.nodes[0, 0]
        # The y's come longest first.
        cdef double* rest = &scratch[2 * (task.x_count + STATES * task.ys[0].length)]
        cdef Index index = index_of(nodes, task.xs, task.x_count, rest)
        if self.wide:
            compare(&self.rule, nodes, &index, task, self.lanes, <Wide*>&scratch[0])
        else:
            compare(&self.rule, nodes, &index, task, self.lanes, &scratch[0])


def productions(nodes, wide, *, decay, cut):
    """Return the engine of subset trees (`cut` 1), or of complete subtrees (`cut` 0)."""
    return Rooted(nodes, wide, Rule(False, decay, cut, 0))


def subsequences(nodes, wide, *, decay, depth_decay):
    """Return the engine of partial trees."""
    return Rooted(nodes, wide, Rule(True, decay, 0, depth_decay))
