"""The engine that runs a plan on one build of the lanes."""

from cpython.pycapsule cimport PyCapsule_GetPointer

from convkern._core.lanes.model cimport LOCAL_ALIGNMENT, PAIR_HMM, SOFT_EDIT, WARP
from convkern._core.task cimport Task

KINDS = {
    "soft edit": SOFT_EDIT, "pair hmm": PAIR_HMM, "local alignment": LOCAL_ALIGNMENT, "warp": WARP
}


cdef void* address(array) except? NULL:
    """The plan, which the engine keeps, holds the array for as long as its address is used."""
    return NULL if array is None else <void*><size_t>array.ctypes.data


cdef class Lanes(Engine):
    """`capsule` is a build's `BUILD`, and `plan` a `plan.Plan`."""

    def __init__(self, str name, capsule, plan):
        self.build = <const Build*>PyCapsule_GetPointer(capsule, b"convkern.lanes")
        Engine.__init__(self, name, self.build.lanes, plan.kind in ("soft edit", "pair hmm"))
        self.plan = plan
        self.model = Model(
            kind=KINDS[plan.kind],
            height=plan.height,
            floor=plan.floor,
            slack=plan.slack,
            headroom=plan.headroom,
            growth=plan.growth,
            codes=<const int*>address(plan.codes),
            table=address(plan.table),
            letters=0 if plan.table is None else len(plan.table) - 1,
            plain_letters=plan.plain_letters,
            match=plan.match,
            mismatch=plan.mismatch,
            open=plan.open,
            extend=plan.extend,
            points=<const double*>address(plan.points),
            center=<const double*>address(plan.center),
            coefficients=<const double*>address(plan.coefficients),
            channels=0 if plan.points is None else plan.points.shape[1],
            terms=0 if plan.coefficients is None else len(plan.coefficients),
            scale=plan.scale,
            stretch=plan.stretch,
            middle=plan.middle,
            gaussian=plan.gaussian,
            band=plan.band,
        )

    def scratch_size(self, rows, count, longest_x, longest_y):
        return self.build.task_bytes(&self.model, rows, count) // 8 + 16

    cdef void task(self, Task* task, double[::1] scratch) noexcept nogil:
        self.build.task(&self.model, task, &scratch[0])
