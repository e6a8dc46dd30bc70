"""The engines that run a model on one build of the lanes for automata."""

import numpy as np

from cpython.pycapsule cimport PyCapsule_GetPointer

from convkern._core.automata.model cimport WIDEST, Build, Model
from convkern._core.engine cimport Engine
from convkern._core.task cimport Task

STRIP = <int>WIDEST


cdef class Lanes(Engine):
    """`capsule` is a build's `BUILD`, and `logs` are all the weights of the model."""

    cdef const Build* build
    cdef Model model
    cdef list arrays

    def __init__(self, str name, capsule, codes, logs):
        self.build = <const Build*>PyCapsule_GetPointer(capsule, b"convkern.automata")
        Engine.__init__(self, name, self.build.lanes)
        self.arrays = []
        self.model.codes = <const int*>self.hold(codes, np.int32)
        cdef void* weights = self.hold(np.empty(2 * len(logs)), np.float64)
        self.build.convert(<const double*>self.hold(logs, np.float64), len(logs), weights)
        self.model.weights = weights

    cdef void* hold(self, array, dtype) except? NULL:
        """Return the address of an array, which is then kept as long as the engine."""
        array = np.ascontiguousarray(array, dtype)
        self.arrays.append(array)
        return <void*><size_t>array.ctypes.data

    def scratch_size(self, rows, count, longest_x, longest_y):
        return self.build.task_bytes(&self.model, longest_x) // 8 + 16

    cdef void task(self, Task* task, double[::1] scratch) noexcept nogil:
        self.build.task(&self.model, task, &scratch[0])


cdef class PairLanes(Lanes):
    """`logs` are the gauge's emissions, then the nested program's weights, shares and last weights.

    The batch's offsets must hold the background that the gauge has divided out.
    """

    def __init__(self, str name, capsule, codes, logs, program, gauge):
        Lanes.__init__(self, name, capsule, codes, logs)
        self.omits_offsets, self.model.growth = True, gauge.growth
        self.model.letters, self.model.depth = program.letters, len(program.last) - 1
        self.model.states, self.model.effort = len(program.slots), program.effort
        self.model.steps = <const int*>self.hold(program.steps, np.int32)
        self.model.slots = <const Py_ssize_t*>self.hold(program.slots, np.intp)
        self.model.tables = <const Py_ssize_t*>self.hold(program.tables, np.intp)
        self.model.bounds = <const Py_ssize_t*>self.hold(program.bounds, np.intp)
        self.model.sources = <const Py_ssize_t*>self.hold(program.sources, np.intp)
        self.model.arcs_at = len(program.emissions)
        self.model.last_at = len(logs) - len(program.last)
        self.model.shares_at = self.model.last_at - len(program.last)

        known, profiles = {}, np.full(len(program.slots), -1)
        for s in np.flatnonzero(~gauge.bare):
            (di, dj), table = program.steps[s], program.tables[s]
            if (di, dj, table) not in known:
                known[di, dj, table] = self.model.profile_size
                self.model.profile_size += (di * program.letters + 1) * (WIDEST if dj else 1)
            profiles[s] = known[di, dj, table]
        self.model.profiles = <const Py_ssize_t*>self.hold(profiles, np.intp)


cdef class SubsequenceLanes(Lanes):
    """`logs` are a table over `letters` codes, which may be none, and then powers of the decay.

    The table is divided by the decay, and the powers run from -STRIP to STRIP.
    """

    def __init__(self, str name, capsule, codes, logs, letters, k, bint both_strands):
        Lanes.__init__(self, name, capsule, codes, logs)
        self.model.letters, self.model.profile_size = letters, max(1, letters) * WIDEST
        self.model.k, self.model.depth, self.model.effort = k, k - 1, max(1, k / 8.0)
        self.model.powers_at = letters**2 + WIDEST
        self.model.log_decay = logs[self.model.powers_at + 1]
        self.model.strands_end = len(codes) * both_strands
