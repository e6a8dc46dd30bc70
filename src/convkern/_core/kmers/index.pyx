"""Equal windows, counted with a hash table of the x's in time linear in the lengths.

A window is packed into 64 bits. K sums, over some masks, a factor times the number of pairs of
windows that are equal under the mask. Sums wrap round at 2⁶⁴, so factors may be negative, and the
result is exact as long as K itself is below 2⁶⁴.
"""

from libc.math cimport INFINITY, NAN
from libc.stdint cimport uint32_t, uint64_t
from libc.string cimport memset

from convkern._core.engine cimport Engine
from convkern._core.kmers.windows cimport ROW, String, Windows, as_x, as_y
from convkern._core.task cimport Task, beat


cdef extern from * nogil:
    void prefetch "__builtin_prefetch"(const void* address)

cdef enum:
    BLOCK = 256


cdef struct Entry:  # The windows of one x that have one key.
    uint64_t key
    uint32_t count
    uint32_t owner


cdef struct Bucket:  # A run of entries, in the order of their owners.
    uint32_t begin
    uint32_t end


cdef struct Table:
    Entry* entries
    Bucket* buckets
    uint64_t multiplier
    int shift


cdef struct Reader:  # The windows of a string, a block at a time.
    String rest
    uint64_t key
    Py_ssize_t run


cdef inline Table table_for(Py_ssize_t letters, int key_bits, uint64_t* memory) noexcept nogil:
    """Short keys are their own buckets, and others are hashed. One spare entry comes first."""
    cdef int bits = 1
    while 1LL << bits < letters and bits < key_bits:
        bits += 1
    cdef uint64_t multiplier = 1ULL << 64 - bits if bits == key_bits else 0x9E3779B97F4A7C15ULL
    cdef Entry* entries = <Entry*>memory + 1
    memset(memory, 0, sizeof(Entry))
    return Table(entries, <Bucket*>(entries + letters), multiplier, 64 - bits)


cdef inline Bucket* bucket_of(Table table, uint64_t key) noexcept nogil:
    return &table.buckets[key * table.multiplier >> table.shift]


cdef inline void insert(Table table, uint64_t key, uint32_t owner) noexcept nogil:
    cdef Bucket* bucket = bucket_of(table, key)
    cdef uint32_t at = bucket.end
    # Both tests at once are rarely true, whereas the first alone could not be predicted.
    while (at > bucket.begin) & ((table.entries + at - 1).owner == owner):
        at -= 1
        if table.entries[at].key == key:
            table.entries[at].count += 1
            return
    table.entries[bucket.end] = Entry(key, 1, owner)
    bucket.end += 1


cdef inline void look_up(
    Table table, uint64_t* keys, Py_ssize_t count, uint64_t factor, uint64_t* sums
) noexcept nogil:
    """Find all buckets first: a mispredicted loop would otherwise hold up the next cache miss."""
    cdef Bucket found[BLOCK]
    cdef Py_ssize_t n, at, hits = 0
    cdef uint64_t key
    cdef const Entry* entry
    for n in range(count):
        found[hits], keys[hits] = bucket_of(table, keys[n])[0], keys[n]
        prefetch(&table.entries[found[hits].begin])
        hits += found[hits].begin != found[hits].end
    for n in range(hits):
        key = keys[n]
        for at in range(found[n].begin, found[n].end):
            entry = &table.entries[at]
            sums[entry.owner] += factor * (entry.count if entry.key == key else 0)


cdef class Index(Engine):
    """`chances` are those of two windows being equal under each mask.

    A task is declined if its K could reach 2⁶⁴, at up to `heaviest` for each pair of windows, or
    if the next engine, at the time of `rival` entries for each pair of windows, would be faster.
    """

    cdef const int[:, ::1] codes
    cdef const uint64_t[::1] masks, factors
    cdef const double[::1] chances
    cdef Windows windows
    cdef int bits
    cdef double heaviest, rival

    def __init__(
        self, codes, k, both_strands, *, bits, masks, factors, chances, heaviest, rival=INFINITY
    ):
        # This is no power of two, since rows of the task's values would then share cache sets.
        Engine.__init__(self, "index", 504)
        self.codes, self.bits, self.heaviest, self.rival = codes, bits, heaviest, rival
        self.masks, self.factors, self.chances = masks, factors, chances
        self.windows.codes = &self.codes[0, 0] if len(codes) else NULL
        self.windows.k, self.windows.both_strands = k, both_strands

    def scratch_size(self, rows, count, longest_x, longest_y):
        return count * self.lanes + 4 * (ROW * rows >> self.windows.both_strands) + 4

    cdef inline Py_ssize_t read(self, Reader* reader, uint64_t mask, uint64_t* keys) noexcept nogil:
        """Store the masked keys of the unbroken windows in the next block, and count them."""
        cdef Py_ssize_t t, count = 0, run = reader.run, k = self.windows.k
        cdef Py_ssize_t length = min(reader.rest.length, <Py_ssize_t>BLOCK)
        cdef const int* codes = reader.rest.codes
        cdef uint64_t key = reader.key
        cdef int bits = self.bits
        for t in range(length):
            if codes[t] < 0:
                run = 0
                continue
            key, run = key << bits | <uint64_t>codes[t], run + 1
            keys[count] = key & mask
            count += run >= k
        reader[0] = Reader(String(codes + length, reader.rest.length - length), key, run)
        return count

    cdef bint suits(self, Task* task, double x_letters) noexcept nogil:
        cdef Py_ssize_t n
        cdef double y_letters = 0, time = 0
        # Both sides come longest first.
        if self.heaviest * ROW * task.xs[0].length * ROW * task.ys[0].length >= 1e19:
            return False
        for n in range(task.y_count):
            y_letters += ROW * task.ys[n].length
        for n in range(self.masks.shape[0]):
            time += 12 * x_letters
            time += y_letters * (8 + min(self.chances[n] * x_letters, <double>task.x_count))
        return not time > self.rival * x_letters * y_letters

    cdef bint build(self, Table table, uint64_t mask, Task* task) noexcept nogil:
        """Size the buckets in one pass and fill them in another. Say whether to give up."""
        cdef Py_ssize_t filling, i, n, count, buckets = 1LL << 64 - table.shift
        cdef uint64_t keys[BLOCK]
        cdef uint32_t begin = 0
        cdef Reader reader
        memset(table.buckets, 0, buckets * sizeof(Bucket))
        for filling in range(2):
            for n in range(buckets if filling else 0):
                table.buckets[n], begin = Bucket(begin, begin), begin + table.buckets[n].end
            for i in range(task.x_count):
                reader = Reader(as_x(&self.windows, task.xs[i]), 0, 0)
                while reader.rest.length:
                    count = self.read(&reader, mask, keys)
                    for n in range(count):
                        if filling:
                            insert(table, keys[n], i)
                        else:
                            bucket_of(table, keys[n]).end += 1
                    if beat(task.pulse, BLOCK):
                        return True
        return False

    cdef void task(self, Task* task, double[::1] scratch) noexcept nogil:
        cdef Py_ssize_t i, j, n, count, letters = 0, pairs = task.x_count * task.y_count
        cdef uint64_t keys[BLOCK]
        cdef Reader reader
        for i in range(task.x_count):
            letters += as_x(&self.windows, task.xs[i]).length
        if not self.suits(task, letters):
            for i in range(task.x_count):
                for j in range(task.y_count):
                    task.values[i * self.lanes + j] = NAN
            return

        cdef uint64_t* sums = <uint64_t*>&scratch[0]
        cdef Table table = table_for(letters, self.windows.k * self.bits, sums + pairs)
        memset(sums, 0, pairs * sizeof(uint64_t))
        for n in range(self.masks.shape[0]):
            if self.build(table, self.masks[n], task):
                return
            for j in range(task.y_count):
                reader = Reader(as_y(&self.windows, task.ys[j]), 0, 0)
                while reader.rest.length:
                    count = self.read(&reader, self.masks[n], keys)
                    look_up(table, keys, count, self.factors[n], sums + j * task.x_count)
                    if beat(task.pulse, BLOCK):
                        return
        for j in range(task.y_count):
            for i in range(task.x_count):
                task.values[i * self.lanes + j] = sums[j * task.x_count + i]
