"""Filling lanes and threads with few pairs, by the blocks on one anti-diagonal of their tables."""

import numpy as np

from libc.math cimport M_LOG2E, NAN, floor, isnan, log2
from libc.stdint cimport int64_t

from convkern._core.driver cimport Work, ck_fetch_add, ck_load, sched_yield
from convkern._core.lanes.engine cimport Lanes
from convkern._core.lanes.model cimport LOCAL_ALIGNMENT, Block, Build, Model
from convkern._core.logspace.base cimport add
from convkern._core.task cimport Pulse, Span

from convkern._core import driver

cdef enum:
    MOST_LANES = 16
    NO_PAIR = -1
    FRONTS_AT_ONCE = 32  # Threads meet only after so many, since on a busy machine that is slow.


cdef class Wavefront(Work):
    """The pairs x[k], y[k] of spans, none of them empty, in blocks of `size` by `size`."""

    cdef Lanes engine
    cdef const Build* build
    cdef Model model
    cdef const Py_ssize_t[:, ::1] x, y
    # The blocks of all pairs are numbered by row and by column. These are each pair's first.
    cdef const Py_ssize_t[::1] first_row, first_column
    cdef Py_ssize_t size, left_reals, top_reals, tops_start, front, count
    cdef Py_ssize_t[:, ::1] ready  # A pair, a row and a column for each block of the next steps.
    cdef int64_t[::1] done  # How many blocks of each row are.
    cdef double[::1] sums  # Of each row's blocks. Keeping rows apart fixes the order of adding.
    cdef unsigned char[::1] borders
    cdef unsigned char[:, ::1] scratch

    def __init__(self, Lanes engine not None, x, y, Py_ssize_t size, int threads):
        self.engine, self.build, self.model = engine, engine.build, engine.model
        self.x, self.y, self.size = x, y, size
        # Any block may be at the top of its table, where the number of paths grows fastest. Lower
        # tiles cost little here, and one tile that overflows has the whole of a long pair redone.
        bits = self.model.growth + log2(2 + y[:, 1].max() / 3)
        self.model.height = max(1, int(min(engine.plan.height, engine.plan.headroom / bits)))
        if self.model.kind == LOCAL_ALIGNMENT:  # These cells are not tilted, and fall by e a row.
            self.model.floor -= floor(self.model.height * self.model.extend * M_LOG2E)
        rows, columns = (np.cumsum(np.append(0, (z[:, 1] + size - 1) // size)) for z in (x, y))
        self.first_row, self.first_column = rows, columns
        self.left_reals, self.top_reals = self.build.border_reals(&self.model, size)
        self.tops_start = rows.max() * self.left_reals
        # Padding reads borders that nothing has written, and must do the same on every run.
        self.borders = np.zeros(8 * (self.tops_start + columns.max() * self.top_reals), np.uint8)
        self.sums = np.full(rows.max(), -np.inf)
        self.done = np.zeros(rows.max(), np.int64)
        self.ready = np.empty((FRONTS_AT_ONCE * (rows.max() + MOST_LANES), 3), np.intp)
        room = self.build.block_bytes(&self.model, size) + 128
        self.scratch = np.empty((threads, room), np.uint8)

    def run(self, report):
        """Return log K for each pair, or NaN where the engine declines."""
        self.front = 0
        while self.gather():
            driver.run(self, self.count // self.build.lanes, self.scratch.shape[0], report)
        with np.errstate(invalid="ignore"):
            return np.logaddexp.reduceat(self.sums, self.first_row[:self.x.shape[0]])

    cdef Py_ssize_t gather(self) noexcept:
        """List the blocks of the next few fronts, each padded to whole steps. Return their number.

        A front is the blocks whose row and column have one sum. Pairs that have failed are dropped.
        """
        cdef Py_ssize_t pair, row, rows, columns, first, lanes = self.build.lanes
        cdef int fronts = 0
        self.count = 0
        while fronts < FRONTS_AT_ONCE:
            for pair in range(self.x.shape[0]):
                rows = self.first_row[pair + 1] - self.first_row[pair]
                columns = self.first_column[pair + 1] - self.first_column[pair]
                first = self.count
                for row in range(max(0, self.front - columns + 1), min(rows, self.front + 1)):
                    if isnan(self.sums[self.first_row[pair] + row]):
                        self.sums[self.first_row[pair]:self.first_row[pair + 1]] = NAN
                        self.count = first
                        break
                    self.ready[self.count, 0], self.ready[self.count, 1] = pair, row
                    self.ready[self.count, 2] = self.front - row
                    self.count += 1
            while self.count % lanes:
                self.ready[self.count, 0] = NO_PAIR
                self.count += 1
            self.front += 1
            fronts += 1
        return self.count

    cdef inline Block block(self, Py_ssize_t k) noexcept nogil:
        cdef Py_ssize_t pair = self.ready[k, 0], row = self.ready[k, 1], column = self.ready[k, 2]
        cdef Py_ssize_t below = self.x[pair, 1] - row * self.size
        cdef Py_ssize_t beside = self.y[pair, 1] - column * self.size
        return Block(
            x=Span(self.x[pair, 0] + row * self.size, min(below, self.size)),
            y=Span(self.y[pair, 0] + column * self.size, min(beside, self.size)),
            at_top=row == 0,
            at_left=column == 0,
            at_end=below <= self.size and beside <= self.size,
            left=(self.first_row[pair] + row) * self.left_reals,
            top=self.tops_start + (self.first_column[pair] + column) * self.top_reals,
            value=0,
        )

    cdef double cells(self, Py_ssize_t index) noexcept nogil:
        cdef Py_ssize_t k, lanes = self.build.lanes
        cdef double cells = 0
        cdef Block block
        for k in range(index * lanes, (index + 1) * lanes):
            if self.ready[k, 0] != NO_PAIR:
                block = self.block(k)
                cells += block.x.length * block.y.length
        return cells

    cdef void step(self, Py_ssize_t index, int worker, Pulse* pulse) noexcept nogil:
        cdef Block blocks[MOST_LANES]
        cdef Py_ssize_t rows[MOST_LANES]
        cdef Py_ssize_t k, column, first = index * self.build.lanes
        cdef int count = 0
        for k in range(first, first + self.build.lanes):
            if self.ready[k, 0] == NO_PAIR:
                break
            blocks[count], column = self.block(k), self.ready[k, 2]
            rows[count] = self.first_row[self.ready[k, 0]] + self.ready[k, 1]
            # Its neighbours belong to earlier steps, which other threads have already begun.
            while ck_load(&self.done[rows[count]]) < column or (
                not blocks[count].at_top and ck_load(&self.done[rows[count] - 1]) <= column
            ):
                if pulse.tell(pulse):
                    return
                sched_yield()
            count += 1
        self.build.blocks(
            &self.model, blocks, count, self.size, &self.borders[0], &self.scratch[worker, 0]
        )
        for k in range(count):
            if isnan(blocks[k].value) or isnan(self.sums[rows[k]]):
                self.sums[rows[k]] = NAN
            else:
                self.sums[rows[k]] = add(self.sums[rows[k]], blocks[k].value)
            ck_fetch_add(&self.done[rows[k]], 1)
