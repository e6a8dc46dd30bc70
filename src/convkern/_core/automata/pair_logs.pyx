"""Any pair-HMM in log space. A state s takes di letters of x and dj of y, and adds

    eₛ(xᵢ,yⱼ)·Σₜ T(t,s)·Fₜ(i-di,j-dj)

to the F(i,j) of its slot. Slot 0 is the start, with F₀(0,0) = 1, and K = Σₜ last(t)·Fₜ(n,m).
"""

from libc.math cimport INFINITY, exp, log

from convkern._core.logspace.base cimport Recurrence, add, recenter
from convkern._core.task cimport Pulse, Span, beat


cdef class PairAutomaton(Recurrence):
    """`program` is a `program.Program`, whose weights are logarithms."""

    cdef const int[::1] codes
    cdef const int[:, ::1] steps
    cdef const Py_ssize_t[::1] slots, tables, bounds, sources
    cdef const double[::1] emissions, weights, last
    cdef Py_ssize_t letters
    cdef double effort

    def __init__(self, codes, program):
        Recurrence.__init__(self, 2 * len(program.last))
        self.codes, self.steps, self.letters = codes, program.steps, program.letters
        self.slots, self.tables, self.emissions = program.slots, program.tables, program.emissions
        self.bounds, self.sources = program.bounds, program.sources
        self.weights, self.last, self.effort = program.weights, program.last, program.effort

    cdef double sweep(self, Span x, Span y, double[::1] rows, Pulse* pulse) noexcept nogil:
        cdef Py_ssize_t count = self.last.shape[0], width = count * (y.length + 1)
        cdef Py_ssize_t i, j, s, cell = 0, before, slot, entry
        cdef int di, dj
        cdef double emission, total = -INFINITY, level = 0

        rows[:] = -INFINITY
        for i in range(x.length + 1):
            for j in range(y.length + 1):
                cell = i % 2 * width + j * count
                for slot in range(count):
                    rows[cell + slot] = -INFINITY if i or j or slot else 0
                for s in range(self.slots.shape[0]):
                    di, dj = self.steps[s, 0], self.steps[s, 1]
                    if i < di or j < dj:
                        continue
                    entry = self.codes[x.start + i - 1] if di else 0
                    if dj:
                        entry = entry * self.letters + self.codes[y.start + j - 1]
                    emission = self.emissions[self.tables[s] + entry]
                    if emission > -INFINITY:
                        before = (i - di) % 2 * width + (j - dj) * count
                        slot = cell + self.slots[s]
                        rows[slot] = add(rows[slot], emission + self.inflow(s, &rows[before]))
                if beat(pulse, self.effort):
                    return 0
            level += recenter(rows, i)
        for slot in range(count):
            total = add(total, rows[cell + slot] + self.last[slot])
        return level + total

    cdef inline double inflow(self, Py_ssize_t s, const double* F) noexcept nogil:
        """Return log Σₜ T(t,s)·Fₜ."""
        cdef Py_ssize_t arc
        cdef double top = -INFINITY, total = 0
        for arc in range(self.bounds[s], self.bounds[s + 1]):
            top = max(top, self.weights[arc] + F[self.sources[arc]])
        if top == -INFINITY:
            return top
        for arc in range(self.bounds[s], self.bounds[s + 1]):
            total += exp(self.weights[arc] + F[self.sources[arc]] - top)
        return top + log(total)
