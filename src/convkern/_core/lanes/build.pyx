"""One build of the lanes. It holds only functions, since types would differ between builds."""

from cpython.pycapsule cimport PyCapsule_New
from libc.math cimport INFINITY, M_LN2, M_LOG2E, NAN, ceil, exp, expm1, fabs, frexp, log, log2
from libc.string cimport memcpy, memset

from convkern._core.lanes.model cimport *
from convkern._core.lanes.vec cimport *
from convkern._core.task cimport Span, Task, beat

include "strip.pxi"
include "soft_edit.pxi"
include "pair_hmm.pxi"
include "local_alignment.pxi"
include "warp.pxi"
include "weights.pxi"
include "sweep.pxi"
include "local_tilted.pxi"
include "across.pxi"
include "within.pxi"

cdef Build build = Build(LANES, task_bytes, run_task, block_bytes, border_reals, run_blocks)

BUILD = PyCapsule_New(&build, b"convkern.lanes", NULL)
LANE_COUNT = <int>LANES
