"""Equal windows, counted with a hash table of the x's in time linear in the lengths.

A window is packed into 64 bits. K sums, over some masks, a factor times the number of pairs of
windows that are equal under the mask. Sums wrap round at 2⁶⁴, so factors may be negative, and the
result is exact as long as K itself is below 2⁶⁴.
"""

from libc.math cimport INFINITY, NAN
from libc.stdint cimport uint32_t, uint64_t
from libc.string cimport memset

from convkern._core.engine cimport Engine
from convkern._core.kmers.windows cimport forward
from convkern._core.task cimport Span, Task, beat


cdef enum:
    BLOCK = 512


cdef struct Entry:  # The windows of one x that have one key. Entry 0 ends every chain.
    uint64_t key
    uint64_t weight
    uint32_t owner
    uint32_t next


cdef struct Table:
    Entry* entries
    uint32_t* heads
    int shift


cdef struct Reader:  # The windows of a string, a block at a time.
    const int* next
    const int* end
    uint64_t key
    Py_ssize_t run


cdef inline uint64_t bucket(const Table* table, uint64_t key) noexcept nogil:
    return key * 0x9E3779B97F4A7C15ULL >> table.shift


cdef inline void insert(Table* table, uint64_t key, Entry new) noexcept nogil:
    """Chain `new`, whose `next` is for now its place, or add it to an equal one of its owner."""
    cdef uint32_t* head = &table.heads[bucket(table, key)]
    cdef uint32_t at = head[0]
    # The present owner's entries lead each chain.
    while table.entries[at].owner == new.owner:
        if table.entries[at].key == key:
            table.entries[at].weight += new.weight
            return
        at = table.entries[at].next
    table.entries[new.next] = Entry(key, new.weight, new.owner, head[0])
    head[0] = new.next


cdef inline void look_up(
    const Table* table, uint64_t* keys, Py_ssize_t count, uint64_t* sums
) noexcept nogil:
    """Step along all unfinished chains in turn, since their lengths are unpredictable."""
    cdef uint32_t places[BLOCK]
    cdef Py_ssize_t n, left = 0
    cdef uint64_t key
    cdef uint32_t at
    cdef const Entry* entry
    for n in range(count):
        key = keys[n]
        at = table.heads[bucket(table, key)]
        keys[left], places[left] = key, at
        left += at != 0
    while left:
        count, left = left, 0
        for n in range(count):
            key, entry = keys[n], &table.entries[places[n]]
            at = entry.next
            sums[entry.owner] += entry.weight * (entry.key == key)
            keys[left], places[left] = key, at
            left += at != 0


cdef class Index(Engine):
    """`chances` are those of two windows being equal under each mask.

    A task is declined if its K could reach 2⁶⁴, at up to `heaviest` for each pair of windows, or
    if the next engine, at the time of `rival` lookups for each pair of windows, would be faster.
    """

    cdef const int[::1] codes
    cdef const uint64_t[::1] masks, factors
    cdef const double[::1] chances
    cdef Py_ssize_t k
    cdef int bits
    cdef bint both_strands
    cdef double heaviest, rival

    def __init__(
        self, codes, k, both_strands, *, bits, masks, factors, chances, heaviest, rival=INFINITY
    ):
        # This is no power of two, since rows of the task's values would then share cache sets.
        Engine.__init__(self, "index", 248)
        self.codes, self.k, self.both_strands, self.bits = codes, k, both_strands, bits
        self.masks, self.factors, self.chances = masks, factors, chances
        self.heaviest, self.rival = heaviest, rival

    def scratch_size(self, rows, count, longest_x, longest_y):
        return count * self.lanes + 3 * (rows + 1) + 4 * rows + 1

    cdef inline Reader reader(self, Span item) noexcept nogil:
        cdef const int* start = &self.codes[item.start] if item.length else NULL
        return Reader(start, start + item.length, 0, 0)

    cdef inline Py_ssize_t read(self, Reader* reader, uint64_t mask, uint64_t* keys) noexcept nogil:
        """Store the masked keys of the unbroken windows in the next block, and count them."""
        cdef Py_ssize_t t, count = 0, run = reader.run, k = self.k
        cdef Py_ssize_t length = min(reader.end - reader.next, <Py_ssize_t>BLOCK)
        cdef const int* codes = reader.next
        cdef uint64_t key = reader.key
        cdef int bits = self.bits
        for t in range(length):
            if codes[t] < 0:
                run = 0
                continue
            key, run = key << bits | <uint64_t>codes[t], run + 1
            keys[count] = key & mask
            count += run >= k
        reader.next, reader.key, reader.run = codes + length, key, run
        return count

    cdef bint suits(self, Task* task, double rows) noexcept nogil:
        cdef Py_ssize_t n
        cdef double columns = 0, steps = 0
        for n in range(task.y_count):
            columns += task.ys[n].length
        for n in range(self.masks.shape[0]):
            steps += 3 * rows + columns * (1 + min(self.chances[n] * rows, <double>task.x_count))
        # Both sides come longest first.
        if self.heaviest * task.xs[0].length * task.ys[0].length >= 1e19:
            return False
        return not steps > self.rival * rows * columns

    cdef void task(self, Task* task, double[::1] scratch) noexcept nogil:
        cdef Py_ssize_t i, j, n, count, mask, rows = 0, buckets = 2
        cdef uint64_t keys[BLOCK]
        cdef uint32_t place
        cdef Reader reader
        for i in range(task.x_count):
            rows += forward(task.xs[i], self.both_strands).length
        if not self.suits(task, rows):
            for i in range(task.x_count):
                for j in range(task.y_count):
                    task.values[i * self.lanes + j] = NAN
            return

        cdef uint64_t* sums = <uint64_t*>&scratch[0]
        cdef Table table = Table(<Entry*>(sums + task.x_count * task.y_count), NULL, 63)
        table.heads = <uint32_t*>(table.entries + rows + 1)
        table.entries[0] = Entry(0, 0, task.x_count, 0)
        while buckets < 4 * rows:
            buckets, table.shift = 2 * buckets, table.shift - 1
        memset(sums, 0, task.x_count * task.y_count * sizeof(uint64_t))

        for mask in range(self.masks.shape[0]):
            memset(table.heads, 0, buckets * sizeof(uint32_t))
            place = 0
            for i in range(task.x_count):
                reader = self.reader(forward(task.xs[i], self.both_strands))
                while reader.next < reader.end:
                    count = self.read(&reader, self.masks[mask], keys)
                    for n in range(count):
                        place += 1
                        insert(&table, keys[n], Entry(0, self.factors[mask], i, place))
                    if beat(task.pulse, count):
                        return
            for j in range(task.y_count):
                reader = self.reader(task.ys[j])
                while reader.next < reader.end:
                    count = self.read(&reader, self.masks[mask], keys)
                    look_up(&table, keys, count, sums + j * task.x_count)
                    if beat(task.pulse, count):
                        return
        for j in range(task.y_count):
            for i in range(task.x_count):
                task.values[i * self.lanes + j] = sums[j * task.x_count + i]
