"""The elastic tree kernel. For u and v with one label, and a and b among their children:

    S(a,b) = S(a-1,b) + Σ S(a-1,c-1)·A(a,c) over c ≤ b          S = 1 before the first children
    Δ(u,v) = λ·S(last, last)                                    K = Σ Δ(u,v)

A(a,b) sums Δ over both subtrees. Each pair of trees is first pruned to what can match.
"""

from libc.stdint cimport int32_t
from libc.string cimport memset

from convkern._core.engine cimport Engine
from convkern._core.task cimport Pulse, Span, Task, beat
from convkern._core.trees.nodes cimport Index, Node, bucket, index_of, index_size
from convkern._core.trees.numbers cimport (
    Number, Wide, add, decayed, like, overflowed, result, times,
)


cdef struct Kept:  # A node of a pruned tree, laid out like a `Node`.
    int32_t key  # Negative if the other tree lacks it.
    int32_t heavy  # The rows on to the largest child; 0 for a leaf.
    int32_t size
    int32_t up


cdef struct Marks:
    int32_t shared
    int32_t size


cdef inline bint stays(const Node* tree, const Marks* marks, Py_ssize_t u) noexcept nogil:
    """A node that cannot match stays only to hold together a branch of one that can."""
    return marks[u].shared or u == 0 or (marks[u].size > 0 and marks[u - tree[u].up].shared)


cdef void prune(const Node* tree, Marks* marks, Kept* kept) noexcept nogil:
    cdef Py_ssize_t u, child, count = 0
    for u in range(tree[0].size - 1, 0, -1):
        marks[u].size += stays(tree, marks, u)
        marks[u - tree[u].up].size += marks[u].size
    marks[0].size += 1
    for u in range(tree[0].size):
        kept[count] = Kept(tree[u].key if marks[u].shared else -1, 0, marks[u].size, 0)
        count += stays(tree, marks, u)
    for u in range(count):
        child = u + 1
        while child < u + kept[u].size:
            kept[child].up = child - u
            if child == u + 1 or kept[child].size > kept[u + kept[u].heavy].size:
                kept[u].heavy = child - u
            child += kept[child].size


cdef inline void fill(Number* row, Py_ssize_t m, double value) noexcept nogil:
    cdef Py_ssize_t v
    for v in range(m):
        row[v] = like(row[v], value)


cdef inline void add_row(Number* row, const Number* other, Py_ssize_t m) noexcept nogil:
    cdef Py_ssize_t v
    for v in range(m):
        row[v] = add(row[v], other[v])


cdef void advance(int32_t key, const Kept* y, Number* B, Number* A, Number* S) noexcept nogil:
    """Take S on by a child a of a node with this key. B[v] sums Δ(·, v) over a's subtree."""
    cdef Py_ssize_t v, b, m = y[0].size
    cdef Number corner, across
    if key < 0:
        return
    fill(A, m, 0)
    for v in range(m - 1, 0, -1):
        A[v] = add(A[v], B[v])
        A[v - y[v].up] = add(A[v - y[v].up], A[v])
    for v in range(m):
        if y[v].key == key:
            b, corner, across = v + 1, like(A[0], 1), like(A[0], 0)
            while b < v + y[v].size:
                across = add(across, times(corner, A[b]))
                corner = S[b]
                S[b] = add(corner, across)
                b += y[b].size


cdef inline Py_ssize_t heavy_leaf(const Kept* x, Py_ssize_t u) noexcept nogil:
    while x[u].heavy:
        u += x[u].heavy
    return u


cdef double sweep(
    const Kept* x, const Kept* y, double decay, Number* A, Pulse* pulse
) noexcept nogil:
    """Finish the nodes of x from the leaves up, with rows over the nodes of y.

    A level has three rows: B of a node's largest child, B of its other children, and S. The
    largest child goes first and hands its level on, while the others, being at most half of the
    subtree, use the next. So there are at most 1 + log₂(size of x) levels, whatever the shape.
    """
    cdef Py_ssize_t m = y[0].size, u = heavy_leaf(x, 0), v, b, parent, child
    cdef Number* B = A + m
    cdef Number delta, total = like(A[0], 0)
    fill(B, m, 0)
    while True:
        for v in range(m if x[u].key >= 0 else 0):
            if y[v].key == x[u].key:
                delta = like(total, decay)
                if x[u].heavy and y[v].heavy:
                    b = v + y[v].heavy
                    while b + y[b].size < v + y[v].size:
                        b += y[b].size
                    delta = decayed(B[2 * m + b], decay)
                B[v], total = add(B[v], delta), add(total, delta)
        if u == 0 or overflowed(total) or beat(pulse, m):
            return result(total)

        parent = u - x[u].up
        if x[u].up == x[parent].heavy:
            fill(B + m, m, 0)
            fill(B + 2 * m, m, 1)
            child = parent + 1
        else:
            B -= 3 * m
            advance(x[parent].key, y, B + 3 * m, A, B + 2 * m)
            add_row(B + m, B + 3 * m, m)
            child = u + x[u].size
        if child == parent + x[parent].heavy:
            advance(x[parent].key, y, B, A, B + 2 * m)
            child += x[child].size
        if child < parent + x[parent].size:
            u = heavy_leaf(x, child)
            B += 3 * m
            fill(B, m, 0)
        else:
            u = parent
            add_row(B, B + m, m)


cdef class Elastic(Engine):
    cdef const int[:, ::1] nodes
    cdef double decay
    cdef bint wide

    def __init__(self, nodes, bint wide, double decay):
        Engine.__init__(self, "wide numbers" if wide else "pruned trees")
        self.nodes, self.wide, self.decay = nodes, wide, decay

    def scratch_size(self, rows, count, longest_x, longest_y):
        numbers = (1 + 3 * longest_x.bit_length()) * longest_y
        return index_size(longest_y) + 3 * (longest_x + longest_y + 1) + (1 + self.wide) * numbers

    cdef void task(self, Task* task, double[::1] scratch) noexcept nogil:
        cdef const Node* nodes = <const Node*>&self.nodes[0, 0]
        cdef Index index = index_of(nodes, task.ys, 1, &scratch[0])
        cdef double* rest = &scratch[index_size(task.ys[0].length)]
        cdef Py_ssize_t i
        for i in range(task.x_count):
            task.values[i] = self.compare(nodes, &index, task.xs[i], task.ys[0], rest, task.pulse)
            if beat(task.pulse, task.xs[i].length + task.ys[0].length):
                return

    cdef double compare(
        self, const Node* nodes, const Index* index, Span x, Span y, double* memory, Pulse* pulse
    ) noexcept nogil:
        cdef Py_ssize_t u, e, b, n = x.length, both = x.length + y.length
        cdef Marks* marks = <Marks*>memory
        cdef Kept* kept = <Kept*>(memory + both)
        cdef int32_t key
        memset(marks, 0, both * sizeof(Marks))
        for u in range(n):
            key = nodes[x.start + u].key
            b = bucket(index, key)
            for e in range(index.bounds[b], index.bounds[b + 1]):
                if index.entries[e].key == key:
                    marks[u].shared = True
                    if marks[n + index.entries[e].node].shared:
                        break  # An earlier node with this key has marked them all.
                    marks[n + index.entries[e].node].shared = True
        prune(nodes + x.start, marks, kept)
        prune(nodes + y.start, marks + n, kept + n)
        memory += 3 * both + 2
        if self.wide:
            return sweep(kept, kept + n, self.decay, <Wide*>memory, pulse)
        return sweep(kept, kept + n, self.decay, memory, pulse)
