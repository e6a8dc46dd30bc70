# Trees as rows in preorder, and an index that finds the nodes with a given key.

from libc.stdint cimport int32_t, uint32_t
from libc.string cimport memset

from convkern._core.task cimport Span


cdef struct Node:  # The children of u begin at u + 1, and each is followed by its descendants.
    int32_t key  # Two nodes can match if their keys are equal and not negative.
    int32_t context  # If these are equal too, and not negative, the parents' Δ uses the pair's.
    int32_t size
    int32_t up  # The rows back to the parent; 0 for a root.


cdef struct Entry:
    int32_t key
    int32_t context
    int32_t tree
    int32_t node  # Counted from the tree's root.


cdef struct Index:  # Bucket b is entries[bounds[b]] up to entries[bounds[b + 1]].
    Entry* entries
    int32_t* bounds
    int shift


cdef inline Py_ssize_t index_size(Py_ssize_t rows) noexcept nogil:
    """Return the doubles of memory that an index of so many nodes needs."""
    return 4 * rows + 4


cdef inline uint32_t bucket(const Index* index, int32_t key) noexcept nogil:
    return <uint32_t>(<uint32_t>key * 2654435769U) >> index.shift


cdef inline Index index_of(
    const Node* nodes, const Span* trees, Py_ssize_t count, double* memory
) noexcept nogil:
    """Sort the trees' nodes into two to four times as many buckets, by counting."""
    cdef Py_ssize_t i, u, b, rows = 0, buckets = 2
    cdef const Node* node
    for i in range(count):
        rows += trees[i].length
    cdef Index index = Index(<Entry*>memory, <int32_t*>(memory + 2 * rows), 31)
    while buckets < 2 * rows:
        buckets, index.shift = 2 * buckets, index.shift - 1
    memset(index.bounds, 0, (buckets + 1) * sizeof(int32_t))
    for i in range(count):
        for u in range(trees[i].start, trees[i].start + trees[i].length):
            index.bounds[bucket(&index, nodes[u].key)] += nodes[u].key >= 0
    for b in range(buckets):
        index.bounds[b + 1] += index.bounds[b]
    for i in range(count):
        for u in range(trees[i].length):
            node = &nodes[trees[i].start + u]
            if node.key >= 0:
                b = bucket(&index, node.key)
                index.bounds[b] -= 1
                index.entries[index.bounds[b]] = Entry(node.key, node.context, i, u)
    return index
